"""The simulated learners behind the comparison of orders."""

from benchmarks import learner_model
from benchmarks.learners import ORDERS, study
from quizapp.course.practice.skills import problems_in


def test_a_learner_who_knows_everything_needs_two_goes_at_each_unless_repeated(monkeypatch):
    for name, value in {"KNOWN_AT_FIRST": 1, "SLIPS": 0, "MISCONCEIVES": 0}.items():
        monkeypatch.setattr(learner_model, name, value)
    problems = problems_in(["likelihood"])
    guided, at_random, unmastered = (
        study(learner_model.WORLDS[0], problems, order, "seed").problems
        for order in ORDERS.values()
    )
    assert guided == unmastered == 2 * len(problems) < at_random
