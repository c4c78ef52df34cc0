import ast
import math
import re

import pytest
from scipy import stats

from quizapp.engine import typeset
from quizapp.engine.rounding import Precision
from quizapp.engine.solution import work_out
from quizapp.engine.variant import draw, supply
from tests.engine.sketches import SALARIES, built_in, one_step, sketch

CALCULATOR = vars(math) | {
    "t_sf": stats.t.sf,
    "normal_sf": stats.norm.sf,
    "normal_quantile": stats.norm.ppf,
}


@pytest.mark.parametrize("id", ["t-test", "normal-mle", "z-cutoff", "wald-p-value", "bernoulli-se"])
def test_each_line_adds_up_from_the_numbers_printed_on_it(id):
    lines = [
        line.working_text.split("\n")[0]
        for s in range(30)
        for line in work_out(draw(built_in(id), s))
    ]
    sums = [line.split(" ≈ ")[0].split(" = ") for line in lines if " = " in line]
    checked = [(numbers, result) for *_, numbers, result in sums if "..." not in numbers]
    assert len(checked) >= 60
    for numbers, result in checked:
        last_digit = 10.0 ** -len(result.partition(".")[2])
        assert eval(numbers, CALCULATOR) == pytest.approx(float(result), abs=0.501 * last_digit)


def test_a_short_sum_is_written_out_with_the_students_data():
    first = work_out(supply(built_in("t-test"), SALARIES))[0]
    assert first.working_text == "xbar = sum(x) / n = (60 + 55 + 65 + 50 + 70) / 5 = 60"


@pytest.mark.parametrize(
    ("key", "precision", "shown"),
    [
        ("2.675", "places = 2", "2.68"),
        ("2.67496", "places = 2", "2.67"),
        ("0.3 - 0.1 - 0.2", "places = 2", "0.00"),
        ("4.1e-18", "figures = 2", "4.1e-18"),
        ("0.00003", "figures = 2", "0.000030"),
        ("9.996", "figures = 3", "10.0"),
        ("12345", "figures = 3", "12300"),
    ],
)
def test_an_answer_is_shown_as_a_teacher_would_round_it(key, precision, shown):
    [line] = work_out(draw(one_step(key, precision), 0))
    assert line.answer == shown
    assert not re.search(r"-0\.0+\b", line.working_text)


def test_more_digits_are_carried_where_two_would_change_the_last_digit_of_an_answer():
    problem = sketch("""
        steps.a = { formula = "1 / 3" }
        steps.b = { ask = "b", formula = "a * 3000000", places = 0 }
    """)
    assert work_out(draw(problem, 0))[1].answer == "1000000"


def test_only_the_branch_taken_is_shown():
    [line] = work_out(draw(one_step("2 + 3 if 1 < 2 else 7", "places = 0"), 0))
    assert line.working_text == "y = 2 + 3 = 5"


@pytest.mark.parametrize(
    ("source", "latex"),
    [
        ("a - (b - c)", "a-(b-c)"),
        ("a - -b", "a-(-b)"),
        ("(a + b) * c", "(a+b)c"),
        ("(-a + b) * c", "(-a+b)c"),
        ("a * -b", "a(-b)"),
        ("2 * 3", r"2\times3"),
        ("2 * (1 / 2)", r"2\times\frac{1}{2}"),
        ("(-a)**2", "{(-a)}^{2}"),
        ("-a**2", "-{a}^{2}"),
        ("(a / b)**2", r"{\left(\frac{a}{b}\right)}^{2}"),
        ("(xbar - mu0) / p_hat", r"\frac{\bar{x}-\mu_{0}}{\hat{p}}"),
        ("sum(x) * y", r"\left(\sum{x}\right)y"),
    ],
)
def test_typesetting_keeps_just_the_brackets_that_matter(source, latex):
    assert typeset.latex(ast.parse(source, mode="eval").body, {}).replace(" ", "") == latex


def test_precision_is_stated_in_words():
    assert [str(Precision(1)), str(Precision(3, True))] == [
        "1 decimal place",
        "3 significant figures",
    ]


def test_only_the_outermost_sum_is_written_out():
    [line] = work_out(
        draw(one_step("sum([1, 2] * 1 - sum([3, 4] * max([1, 0])))", "places = 0"), 0)
    )
    assert line.working_text.split(" = ")[2:] == ["1 * 1 - 7 + (2 * 1 - 7)", "-11"]
