import math

import numpy as np
import pytest

from quizapp.engine import bank, functions, routes
from quizapp.engine.effort import Allowance
from quizapp.engine.variant import draw


@pytest.mark.parametrize("id", ["two-means-interval", "least-squares", "wilson-interval"])
def test_arrays_give_the_routes_that_single_numbers_do(id, monkeypatch):
    variant = draw(bank.load(id), 1)

    def results(many):
        monkeypatch.setattr(routes, "_MANY", many)
        every = routes.Routes(variant.problem, variant.values, routes.EVERY)
        for step in variant.problem.asked:
            with Allowance("list the routes"):
                yield np.unique(np.round([*every.results(step)], 9))

    for together, singly in zip([*results(1)], [*results(math.inf)], strict=True):
        assert together == pytest.approx(singly)


@pytest.mark.parametrize("source", ["1 / (1 / a)", "sqrt(a - 1)", "max(a, 1)", "a * x"])
def test_arrays_are_not_used_where_they_would_differ(source):
    formula, values = functions.certain(source), {"x": np.array([1.0, 2.0])}
    assert routes._at_once(formula, values, ["a"], [[0.0, 2.0]]) == []
