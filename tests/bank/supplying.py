"""Solves a built-in problem on a reference case's numbers."""

from quizapp.engine.problem import ProblemError
from quizapp.engine.variant import supply, undecided
from tests.engine.sketches import built_in

TAILS = {"two.sided": "two", "less": "lower", "greater": "upper"}


def solved(id, given, **fields):
    """Each expected field as the value of the step or given that it names.

    All are None if the problem refuses the givens.
    """
    problem = built_in(id)
    chance = set(undecided(problem, given)) - {step.order for step in problem.asked}
    assert not chance, f"{id} would draw {chance}"
    try:
        values = supply(problem, given).values
    except ProblemError:
        return dict.fromkeys(fields)
    return {field: values[name] for field, name in fields.items()}
