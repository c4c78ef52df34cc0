from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from quizapp.engine import simulated
from quizapp.engine.marking import mark
from quizapp.engine.marks import Marking
from quizapp.engine.solution import work_out
from quizapp.engine.variant import draw, supply
from tests.engine.sketches import SALARIES, built_in, marked, one_step, seeded, sketch, verdicts

WALD = {"estimate": 1.847, "se": 1, "theta0": 0, "alpha": 0.05}

SAMPLE_SIZE = sketch("""
[steps.z]
ask = "z"
formula = "normal_quantile(0.995)"
places = 3
[steps.n]
ask = "n"
kind = "whole"
formula = "ceil((z / 0.02)**2 * 0.25)"
""")

INTERVAL = sketch("""
[mistakes.swapped_limits]
title = "Limits swapped"
explanation = "This is what you get if you swap the limits."
[given]
xbar = 250
s = "round(uniform(0.3, 3), 1)"
n = 60
[steps.margin]
formula = "t_quantile(0.975, n - 1) * s / sqrt(n)"
mistakes.z_for_t = "normal_quantile(0.975) * s / sqrt(n)"
mistakes.swapped_limits = "-t_quantile(0.975, n - 1) * s / sqrt(n)"
[steps.lower]
ask = "Lower limit"
formula = "xbar - margin"
places = 2
[steps.upper]
ask = "Upper limit"
formula = "xbar + margin"
places = 2
""")

SE_THEN_Z = sketch("""
[steps.se]
ask = "SE"
formula = "1.5"
places = 2
range = "(0, inf)"
[steps.z]
ask = "z"
formula = "(3 - 0) / se"
places = 2
""")


def y(problem, text):
    return marked(problem, y=text).steps["y"]


# Honest routes


@pytest.mark.parametrize("p", ["0.0647", "0.0643", "0.0644", "0.0648", "0.06475"])
def test_software_a_rounded_statistic_and_a_printed_table_all_pass(p):
    assert marked("wald-p-value", WALD, w="1.85", p=p, reject="no").score == 1


def test_a_value_in_the_gap_between_honest_routes_fails():
    steep = {
        "estimate": 0.504,
        "se": 1,
        "theta0": 0,
        "alpha": 0.05,
    }  # p is 0.6143, or 0.6171 at 0.5
    assert marked("wald-p-value", steep, w="0.50", p="0.6157").steps["p"].verdict == "wrong"


@pytest.mark.parametrize(("n", "verdict"), [("4147", "correct"), ("4148", "correct"),
                                            ("4146", "wrong"), ("4149", "wrong")])  # fmt: skip
def test_a_sample_size_accepts_only_the_routes_own_values(n, verdict):
    assert marked(SAMPLE_SIZE, z="2.576", n=n).steps["n"].verdict == verdict


@pytest.mark.parametrize("z", [1.64, 1.645, 1.65])
def test_either_row_of_a_table_passes_where_the_area_lies_midway(z):
    given = {"mu0": 100, "sigma": 60, "n": 4, "alpha": 0.05}
    assert marked("z-cutoff", given, z=str(z), c=f"{100 + z * 30:.2f}").score == 1


@pytest.mark.parametrize(("text", "verdict"), [("4.1e-18", "correct"), ("4.12×10^-18", "correct"),
                                               ("0", "wrong"), ("1e-9", "wrong")])  # fmt: skip
def test_significant_figures_hold_for_a_tiny_key(text, verdict):
    assert y(one_step("4.1e-18", "figures = 2"), text).verdict == verdict


def test_the_midpoint_of_two_table_rows_passes():
    assert y(one_step("normal_quantile(0.995)", "places = 3"), "2.575").verdict == "correct"


def test_a_tables_zero_never_passes_where_figures_are_asked():
    assert y(one_step("normal_sf(5)", "figures = 2"), "0").verdict == "wrong"


def test_zero_passes_for_a_key_that_is_zero_but_for_binary_noise():
    assert y(one_step("0.3 - 0.1 - 0.2", "places = 2"), "0").verdict == "correct"


@seeded
@given(st.integers(-(10**7), 10**7), st.integers(0, 5), st.sampled_from([-1, 1]))
def test_the_edge_of_the_tolerance_passes_on_both_sides(units, places, side):
    problem = one_step(f"{units}e-{places}", f"places = {places}")
    assert y(problem, f"{10 * units + 6 * side}e-{places + 1}").verdict == "correct"
    assert y(problem, f"{units + side}e-{places}").verdict == "wrong"


@pytest.mark.parametrize(("key", "text"), [("2.675", "2.67"), ("2.675", "2.675"), ("2.675", "2.68"),
                                           ("0.4362", "0.44"), ("0.4362", "0.436"),
                                           ("0.4362", "0.4362"), ("2.5", "2.5")])  # fmt: skip
def test_ties_extra_digits_and_dropped_zeros_pass(key, text):
    assert y(one_step(key, "places = 2"), text).verdict == "correct"


def test_a_whole_number_must_be_exact():
    df = one_step("1500 - 1", "kind = 'whole'")
    assert [y(df, t).verdict for t in ("1499.0", "1500", "1499.5")] == [
        "correct",
        "wrong",
        "unreadable",
    ]


def t_test_routes(x, mu0):
    """Every mix of roundings, worked with scipy.stats: (xbar, s, t, p) unrounded."""

    def asked(value):
        return {value, *(round(value, places) for places in range(2, 7))}

    n, found = len(x), []
    for xbar, s in product(asked(np.mean(x)), asked(np.std(x, ddof=1))):
        se = s / np.sqrt(n)
        found += [(xbar, s, (xbar - mu0) / e) for e in {se, float(f"{se:.4g}"), float(f"{se:.5g}")}]
    routes = np.array([(xbar, s, kept) for xbar, s, t in found for kept in asked(t)])
    return np.column_stack([routes, 2 * stats.t.sf(abs(routes[:, 2]), n - 1)])


@pytest.mark.parametrize("seed", range(12))
def test_every_route_through_a_t_test_passes_and_nothing_a_unit_from_them_does(seed):
    variant = draw(built_in("t-test"), seed)
    routes = t_test_routes(variant.given["x"], variant.given["mu0"])

    for p in {f"{value:.4f}" for value in routes[:, 3]}:
        assert mark(variant, {"p": p}).steps["p"].verdict == "correct", p

    tabled = 2 * np.round(routes[:, 3] / 2, 4)
    honest = np.concatenate([routes[:, 3], tabled])
    for p in np.arange(max(honest.min() - 3e-4, 0), honest.max() + 3e-4, 1e-4):
        if np.abs(honest - p).min() > 1.1e-4:
            assert mark(variant, {"p": f"{p:.5f}"}).steps["p"].verdict == "wrong", p


# Precision


def test_a_right_answer_with_too_few_digits_is_named_as_that():
    result = y(one_step("0.4362", "places = 3"), "0.44")
    assert (result.verdict, result.mistake) == ("wrong", "rounded_too_coarsely")


@pytest.mark.parametrize(
    ("w", "text", "verdict"),
    [
        (3.5, "<0.001", "correct"),
        (3.5, "p < .0005", "correct"),
        (3.5, "<0.0001", "wrong"),
        (4, "<0.00001", "wrong"),
        (50, "<1e-30", "correct"),
        (2.5, "<0.001", "wrong"),
        (3.5, "<0.05", "unreadable"),
        (2.5, "<0.05", "unreadable"),
    ],
)
def test_a_bound_passes_only_if_it_is_tight_and_true(w, text, verdict):
    marking = marked("wald-p-value", WALD | {"estimate": w}, w=str(w), p=text)
    assert marking.steps["p"].verdict == verdict


def test_a_decision_may_rest_on_a_bound():
    assert marked("wald-p-value", WALD | {"estimate": 4}, w="4", p="<0.001", reject="y").score == 1


# Named mistakes


def test_half_the_p_value_is_named_as_one_tail():
    result = marked("wald-p-value", WALD, w="1.85", p="0.0324").steps["p"]
    assert (result.verdict, result.mistake) == ("wrong", "one_tail")
    assert result.reason.startswith("This is what you get if")


def test_the_divisor_n_is_named_and_carried_through_the_whole_test():
    marking = marked("t-test", SALARIES, xbar="60", s="7.07", t="1.58", p="0.189", reject="no")
    assert marking.steps["s"].mistake == "divided_by_n"
    assert list(verdicts(marking).values()) == ["correct", "wrong", *["follows"] * 3]
    assert marking.score == 0.8


def test_a_mistake_in_an_unasked_step_is_named_where_it_shows():
    assert marked("t-test", SALARIES, s="7.91", t="0.63").steps["t"].mistake == "sd_for_se"


def test_two_mistakes_in_a_row_are_both_named():
    steps = marked("t-test", SALARIES, xbar="60", s="7.07", t="1.58", p="0.0946").steps
    assert (steps["s"].mistake, steps["p"].mistake) == ("divided_by_n", "one_tail")


def test_neither_is_named_if_two_mistakes_fit():
    problem = one_step("1", "places = 2", "mistakes.one_tail = '2'", "mistakes.z_for_t = '2.001'")
    assert (y(problem, "2.00").verdict, y(problem, "2.00").mistake) == ("wrong", None)


def test_a_mistake_is_ignored_where_it_does_not_apply():
    problem = one_step("1", "places = 2", "mistakes.one_tail = {formula = '2', when = 'y > 5'}")
    assert y(problem, "2").mistake is None


@pytest.mark.parametrize("places", [2, 3])
def test_the_shortcut_with_a_rounded_mean_is_named(places):
    x = np.array([70.1, 72.4, 68.9, 71.3, 69.2, 73.0, 70.8])
    shortcut = np.mean(x**2) - round(x.mean(), places) ** 2
    steps = marked("normal-mle", {"x": list(x)}, mu_hat="70.81", var_hat=f"{shortcut:.2f}").steps
    assert steps["var_hat"].mistake == "shortcut_rounded_early"


def test_a_textbooks_tiny_variance_may_round_to_zero():
    variant = supply(built_in("normal-mle"), {"x": [2.57, 2.599, 2.591, 2.605]})
    printed = {line.name: line.answer for line in work_out(variant)}
    assert printed == {"mu_hat": "2.59", "ss": "", "var_hat": "0.00", "loglik": "11.62"}
    assert mark(variant, printed).score == 1


def test_swapped_limits_are_named_and_cost_one_step():
    marking = marked(INTERVAL, {"s": 3.1}, lower="250.80", upper="249.20")
    assert marking.steps["lower"].mistake == "swapped_limits"
    assert verdicts(marking) == {"lower": "wrong", "upper": "follows"}


def test_the_lower_limit_does_not_pass_as_the_upper():
    assert marked(INTERVAL, {"s": 3.1}, lower="249.20", upper="249.20").steps["upper"].credit == 0


@pytest.mark.parametrize("seed", range(20))
def test_no_interval_is_issued_in_which_z_would_pass_for_t(seed):
    variant = draw(INTERVAL, seed)
    lower = 250 - 1.96 * variant.given["s"] / np.sqrt(60)
    assert mark(variant, {"lower": f"{lower:.2f}"}).steps["lower"].credit == 0


# Follow-through


def test_a_step_done_rightly_on_a_wrong_value_follows():
    marking = marked(SE_THEN_Z, se="2", z="1.5")
    assert verdicts(marking) == {"se": "wrong", "z": "follows"}
    assert marking.steps["z"].credit == 1


def test_follow_through_allows_for_digits_kept_in_the_calculator():
    assert marked(SE_THEN_Z, se="0.12", z=f"{3 / 0.1234:.2f}").steps["z"].verdict == "follows"


@pytest.mark.parametrize("variance_term", [62.5 * 4 / (2 * 62.5), 5 / 2])
def test_forms_that_part_after_an_error_are_both_followed(variance_term):
    loglik = -5 / 2 * np.log(2 * np.pi * 62.5) - variance_term
    x = {"x": SALARIES["x"]}
    marking = marked("normal-mle", x, mu_hat="60", var_hat="62.5", loglik=f"{loglik:.2f}")
    assert marking.steps["loglik"].verdict == "follows"


def test_an_impossible_value_is_not_carried():
    assert verdicts(marked(SE_THEN_Z, se="-2", z="-1.5")) == {"se": "unreadable", "z": "wrong"}


def test_numbers_that_cannot_tell_right_from_wrong_earn_nothing():
    assert marked("t-test", SALARIES, xbar="55", s="1", t="0", p="1", reject="no").score == 0


def test_a_memorised_answer_is_capped_at_a_quarter():
    marking = marked("wald-p-value", WALD | {"estimate": 2.3}, w="2", p="0.0455", reject="yes")
    assert (marking.score, marking.capped) == (0.25, True)


def test_a_named_first_error_is_not_capped():
    marking = marked("wald-p-value", WALD, w="-1.85", p="0.0643", reject="no")
    assert marking.score == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("answers", "credit"),
    [
        ({"reject": "no"}, 0),  # a right guess
        ({"w": "1.85", "reject": "no"}, 1),  # by the critical value
        ({"w": "1.85", "p": "0.0324", "reject": "yes"}, 1),  # from a named mistake
        ({"w": "1.85", "p": "0.0324", "reject": "no"}, 0),  # against the student's own p-value
        ({"w": "1.85", "p": "0.011", "reject": "yes"}, 0),  # from an invented p-value
        ({"w": "1.85", "p": "0.011", "reject": "no"}, 0),  # against an invented p-value
        ({"w": "1.85", "p": "0.4", "reject": "no"}, 1),  # the statistic supports it
        ({"w": "0.3", "p": "0.5", "reject": "no"}, 0),
        ({"w": "1.85", "p": "0.0647", "reject": "yes"}, 0),
    ],
)
def test_a_decision_needs_sound_working_that_agrees_with_it(answers, credit):
    assert marked("wald-p-value", WALD, **answers).steps["reject"].credit == credit


# Unreadable answers


def test_a_probability_may_be_typed_as_a_percentage_but_not_as_a_bare_one():
    power = one_step("0.82", "places = 2", "range = '[0, 1]'")
    assert [y(power, text).verdict for text in ("82%", ".82")] == ["correct", "correct"]
    assert y(power, "82").verdict == "unreadable"
    assert "82%" in y(power, "82").reason


def test_a_range_message_names_a_cause_and_is_the_same_whatever_the_key():
    [reason] = {
        marked("wald-p-value", WALD | {"estimate": w}, p="1.94").steps["p"].reason
        for w in (0.5, 2.17)
    }
    assert "wrong tail" in reason


def test_an_unreadable_answer_scores_as_a_blank():
    answers = {"xbar": "60", "t": "1.41", "p": "0.2302", "reject": "no"}
    assert marked("t-test", SALARIES, s="sd(x)", **answers).score == 0.8
    assert marked("t-test", SALARIES, **answers).score == 0.8


# Any answers at all


@seeded
@given(st.integers(0, 50), st.lists(st.floats().map(str) | st.text(max_size=8), min_size=5))
def test_anything_typed_gets_a_score_that_can_be_stored(seed, texts):
    variant = draw(built_in("t-test"), seed)
    marking = mark(variant, dict(zip(variant.key_json(), texts, strict=False)))
    assert 0 <= marking.score <= 1
    assert Marking.from_json(marking.to_json()) == marking


@seeded
@given(st.sampled_from(["t-test", "normal-mle", "z-cutoff", "bernoulli-se"]), st.integers(0, 10**9))
def test_after_one_slip_every_later_number_is_right_or_follows(id, seed):
    variant = draw(built_in(id), seed)
    steps = mark(variant, simulated.careless(variant, Random(seed))).steps
    numbers = [result.verdict for name, result in steps.items() if name != "reject"]
    assert numbers.count("wrong") <= 1


def test_each_form_of_an_unasked_step_is_followed_where_they_part():
    problem = sketch("""
        steps.a = { ask = "a", formula = "1", places = 1 }
        steps.b = { formula = "a", alternatives = ["a**2", "a**3"] }
        steps.c = { ask = "c", formula = "10 * b", places = 1 }
    """)
    for c in ("30", "90", "270"):
        assert marked(problem, a="3.0", c=c).steps["c"].verdict == "follows"


def test_a_rounding_that_only_the_exact_mean_leads_to_passes():
    problem = sketch("""
        given.x = "[24.6, 21.7, 20.6, 24.4, 23.1, 23.4, 24, 26.4]"
        steps.m = { formula = "mean(x)" }
        steps.ss = { formula = "sum((x - m)**2)" }
        steps.s = { formula = "sqrt(ss / (count(x) - 1))" }
        steps.y = { ask = "y", formula = "s**2 / count(x)", figures = 4 }
    """)
    assert y(problem, "0.4014").verdict == "correct"


def test_honest_students_pass_where_the_routes_are_too_many_to_list():
    problem = sketch("""
        given = { a = "uniform(1, 2)", b = "uniform(1, 2)" }
        steps.p = { ask = "p", formula = "a / 3", places = 2 }
        steps.q = { ask = "q", formula = "b / 7", places = 2 }
        steps.r = { ask = "r", formula = "p / q", places = 2 }
        steps.s = { ask = "s", formula = "p * q + r", places = 2 }
        steps.y = { ask = "y", formula = "r * s", places = 5 }
    """)
    for seed in range(40):
        variant = draw(problem, seed)
        last = simulated.honest(variant, Random(seed))["y"]
        assert mark(variant, {"y": last}).steps["y"].verdict == "correct"


def test_a_written_answer_waits_for_staff():
    problem = sketch('steps.y = { ask = "Explain.", kind = "written", why = "A model answer." }')
    assert [y(problem, text).verdict for text in ("Because " * 100, " ", "x" * 5001)] == [
        "pending",
        "blank",
        "unreadable",
    ]
