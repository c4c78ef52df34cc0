"""A student cannot soon meet every variant of a problem, and then copy from past work."""

import pytest

from quizapp.course.answering.met import as_met, is_among
from quizapp.engine import bank
from quizapp.engine.problem import Kind
from quizapp.engine.variant import draw
from tests.engine.sketches import built_in


def distinct(id, draws):
    """How many of the draws practice would count as new."""
    met = []
    for seed in range(draws):
        variant = draw(built_in(id), seed)
        if not is_among(variant, met):
            met.append(as_met(variant))
    return len(met)


@pytest.mark.parametrize("id", bank.entries())
def test_a_problem_has_many_variants(id):
    # Drawn numbers seldom repeat, and are slower to screen, so a short look at them will do.
    if any(step.kind is Kind.NUMBER for step in built_in(id).asked):
        assert distinct(id, draws=30) >= 27
    else:
        assert distinct(id, draws=200) >= 120


if __name__ == "__main__":
    for id in bank.entries():
        print(distinct(id, draws=200), id)
