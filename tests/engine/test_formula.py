import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quizapp.engine.formula import FormulaError, parse
from quizapp.engine.functions import FUNCTIONS
from tests.engine.sketches import seeded

VALUES = {"x": np.array([1.0, 2.0, 6.0]), "n": 3.0, "tail": "upper"}


def value(source):
    return parse(source, FUNCTIONS)(VALUES)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("sum((x - mean(x))**2) / (n - 1)", 7),
        ("sum(x > 1)", 2),
        ("1 if tail == 'upper' else -1", 1),
        ("1 < n <= 3 and not n == 2", True),
        ("max(x) - min(4, n)", 3),
        ("round(2.675, 2)", 2.68),
        ("round(-2.5)", -3),
        ("round(1234, -2)", 1200),
        ("ceil(0.1 * 3 / 0.3)", 1),
        ("sd([1, 2, 6])", math.sqrt(7)),
    ],
)
def test_formulas_have_their_usual_meaning(source, expected):
    assert value(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        "__import__('os')",
        "x.shape",
        "x[0]",
        "(lambda: 1)()",
        "[v for v in x]",
        "f'{n}'",
        "'%s' % n",
        "sqrt(x=1)",
        "sqrt(*x)",
        "sqrt(1, 2)",
        "(n := 1)",
        "n in x",
        "None",
        "1j",
        "1e999",
        "1 +",
        "-" * 400 + "1",
        "1+" * 400 + "1",
    ],
)
def test_nothing_outside_the_whitelist_can_be_read(source):
    with pytest.raises(FormulaError):
        parse(source, FUNCTIONS)


@pytest.mark.parametrize(
    "source",
    ["9**9**9", "1/0", "x/0", "log(x - 2)", "(-8)**0.5", "tail * 9", "1e200*1e200", "sum(n)"],
)
def test_a_formula_with_no_finite_value_is_refused(source):
    with pytest.raises(FormulaError):
        value(source)


trees = st.recursive(
    st.integers(1, 9).map(lambda n: (str(n), float(n))),
    lambda parts: st.one_of(
        st.tuples(parts, parts).map(lambda p: (f"({p[0][0]} + {p[1][0]})", p[0][1] + p[1][1])),
        st.tuples(parts, parts).map(lambda p: (f"({p[0][0]} * {p[1][0]})", p[0][1] * p[1][1])),
        st.tuples(parts, parts).map(lambda p: (f"({p[0][0]} / {p[1][0]})", p[0][1] / p[1][1])),
        parts.map(lambda p: (f"sqrt({p[0]})", math.sqrt(p[1]))),
    ),
    max_leaves=12,
)


@seeded
@given(trees)
def test_any_arithmetic_agrees_with_python(tree):
    source, expected = tree
    assert value(source) == expected
