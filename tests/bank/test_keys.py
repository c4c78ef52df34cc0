"""Keys of drawn variants, against independent sources.

An oracle in oracles/ is named after its problem. It takes what the student is shown, and returns
each step's answer: a number (or `pytest.approx`, for a simulation), a bool, the id of an option
that a formula picks, or for a formula answer a function of its variables.
"""

import math

import pytest

from quizapp.engine import bank, choices
from quizapp.engine.problem import Kind
from quizapp.engine.variant import draw
from tests.bank.gathering import functions_in
from tests.engine.sketches import built_in

ORACLES = functions_in("oracles")
VARIANTS = 60


def computed(problem):
    return [step for step in problem.asked if step.methods]


@pytest.mark.parametrize("id", bank.entries())
def test_the_key_agrees_with_an_independent_source(id):
    problem = built_in(id)
    if not computed(problem):
        assert all(step.options for step in problem.asked)
        return

    for seed in range(VARIANTS):
        variant = draw(problem, seed)
        key, expected = variant.key_json(), ORACLES[id.replace("-", "_")](**variant.shown)
        for step in computed(problem):
            ours, theirs, where = key[step.name], expected[step.name], f"{step.name}, seed {seed}"
            if step.kind is Kind.FORMULA:
                point = {name: problem.points[name][seed % 16] for name in step.variables}
                ours, theirs = eval(ours.replace("^", "**"), vars(math) | point), theirs(**point)
            if step.options:
                assert choices.shown(step, variant.shown)[ours] is step.options[theirs], where
            elif isinstance(theirs, float):
                assert ours == pytest.approx(theirs, rel=1e-6, abs=1e-10), where
            else:
                assert ours == theirs, where
