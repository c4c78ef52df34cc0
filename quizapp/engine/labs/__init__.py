"""The labs: experiments whose settings a student moves, each in a module of its own."""

from quizapp.engine.labs import coverage, likelihood, likelihood_ratio, p_values, power, sampling
from quizapp.engine.labs.lab import Lab

LABS: dict[str, Lab] = {
    module.LAB.id: module.LAB
    for module in (likelihood, sampling, coverage, power, p_values, likelihood_ratio)
}
