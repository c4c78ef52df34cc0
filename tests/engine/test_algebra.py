import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from quizapp.engine.display import echo_html
from quizapp.engine.problem import ProblemError
from quizapp.engine.variant import draw
from tests.engine.sketches import marked, seeded, sketch, verdicts

VARIABLES = """
given.k = 3
variables = { n = "integer(2, 30)", S = "uniform(1, 50)", lam = "uniform(0.1, 0.9)" }
"""
MSE = sketch(f"""{VARIABLES}
steps.bias = {{ ask = "b", kind = "formula", formula = "-k * lam / (n + k)", mistakes.reversed_difference = "k * lam / (n + k)" }}
steps.var = {{ ask = "v", kind = "formula", formula = "n / (n + k)**2" }}
steps.mse = {{ ask = "m", kind = "formula", formula = "bias**2 + var", mistakes.sd_for_variance = "bias + var" }}
""")  # noqa: E501


def problem(key, extra=""):
    return sketch(
        f'{VARIABLES}\n[steps.y]\nask = "y"\nkind = "formula"\nformula = "{key}"\n{extra}'
    )


def verdict(key, typed):
    return marked(problem(key), y=typed).steps["y"].verdict


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("n / S", "n/S"),
        ("n / S", "1/(S/n)"),
        ("n / S", "λ̂ = N ÷ s"),
        ("n / S", "n S^-1"),
        ("k * n / S", "3n/S"),
        ("n / S / 3", "0.3333n/S"),
        ("n * lam * (1 - lam)", "nλ(1−λ)"),
        ("n * lam * (1 - lam)", r"n \lambda - n lambda²"),
        ("lam**2 * (1 - lam)", "λ^2(1-λ)"),
        ("n * log(lam) - lam * S", "n ln λ − λS"),
        ("lam**n * exp(-lam * S)", "λ^n * e^(-λS)"),
        ("lam * exp(-S)", "λe^-S"),
        ("lam / sqrt(n)", "sqrt(lam^2/n)"),
        ("0", "n - n"),
    ],
)
def test_any_form_that_is_equal_over_the_domain_passes(key, typed):
    assert verdict(key, typed) == "correct"


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("n / S", "S/n"),
        ("n / S", "(n-1)/S"),
        ("n / S", "1.01n/S"),
        ("lam**n", "0"),
        ("n - S", "abs(n - S)"),
        ("n - S", "sqrt(n - S)^2"),
    ],
)
def test_a_form_that_differs_anywhere_fails(key, typed):
    assert verdict(key, typed) == "wrong"


@pytest.mark.parametrize(
    "typed",
    ["1/2n", "S/n lam", "e^-nS", "e^2n", "ln nS", "n/x", "k n/S", "mean(S)", "(n", "n/0", "9^9^9"],
)
def test_an_ambiguous_or_broken_formula_is_asked_again(typed):
    assert verdict("n / S", typed) == "unreadable"


def test_only_the_steps_own_variables_may_be_used():
    result = marked(problem("n / S", 'variables = ["n", "S"]'), y="lam").steps["y"]
    assert result.reason == "Write this with numbers and n, S alone."


def test_the_key_is_in_the_variables_alone():
    assert draw(MSE, 0).key_json()["mse"] == "(-3*lam/(n + 3))^2 + n/(n + 3)^2"


def test_a_wrong_formula_is_followed_through_and_a_mistake_on_it_is_named():
    earlier = {"bias": "-3λ/(n+3)", "var": "1/n"}
    followed = marked(MSE, **earlier, mse="9λ²/(n+3)² + 1/n")
    assert verdicts(followed) == {"bias": "correct", "var": "wrong", "mse": "follows"}
    assert marked(MSE, **earlier, mse="-3λ/(n+3) + 1/n").steps["mse"].mistake == "sd_for_variance"


def test_zeros_throughout_earn_nothing():
    assert marked(MSE, bias="0", var="0", mse="0").score == 0


def test_the_echo_is_typeset():
    variant = draw(problem("n / S"), 0)
    read_as = marked(variant.problem, y="2λ/(s+0.5)").steps["y"].read_as
    top, bottom = BeautifulSoup(
        echo_html(variant.problem, "y", read_as), "html.parser"
    ).mfrac.children
    assert (top.text, bottom.text) == ("2λ", "S+0.5")


def test_a_mistake_that_equals_the_key_is_refused():
    with pytest.raises(ProblemError, match="would pass"):
        draw(problem("n / S", 'mistakes.scale_for_rate = "1 / (S / n)"'), 0)


@seeded
@given(st.lists(st.sampled_from([*"nSλ()+-*/^2e ", "ln", "sqrt", "0.5", "1e-7", "pi"]), max_size=9))
def test_whatever_is_read_can_be_echoed_and_reads_back_the_same(pieces):
    result = marked(MSE, var="".join(pieces)).steps["var"]
    if result.read_as:
        assert "<math" in echo_html(MSE, "var", result.read_as)
        assert marked(MSE, var=result.read_as).steps["var"] == result
