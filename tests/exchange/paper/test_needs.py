import ast

import pytest

from quizapp.engine import bank, printed_tables
from quizapp.engine.rewriting import value_of
from quizapp.engine.rounding import show, tidy
from quizapp.engine.variant import draw
from quizapp.exchange.paper import needs


def said_of(id):
    return " ".join(needs.obstacles([(bank.load(id), {})]))


@pytest.mark.parametrize(
    ("id", "need"),
    [
        ("t-test", "t probabilities"),
        ("gamma-mle", "a numerical maximum"),
        ("two-means-interval", "data values to key in"),
        ("welch-interval", "says that it needs software"),
    ],
)
def test_a_problem_that_paper_cannot_carry_is_named(id, need):
    assert need in said_of(id)


@pytest.mark.parametrize(("id", "tables"), [("bernoulli-se", False), ("error-probability", True)])
def test_tables_and_a_calculator_are_no_obstacle(id, tables):
    assert (said_of(id), needs.uses_tables(bank.load(id))) == ("", tables)


@pytest.mark.parametrize("id", ["critical-values", "lrt-unknown-sigma", "t-interval"])
def test_the_t_table_holds_the_critical_values_that_problems_ask_for(id):
    problem, table = bank.load(id), printed_tables.t()
    trees = (step.methods[0].formula.tree for step in problem.steps.values() if step.methods)
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    lookups = [call.args for call in calls if call.func.id == "t_quantile"]
    assert lookups
    for seed in range(25):
        values = draw(problem, seed).values
        for area, df in ([value_of(each, values) for each in args] for args in lookups):
            assert show(tidy(min(area, 1 - area))) in table.columns
            assert show(df) in table.rows
