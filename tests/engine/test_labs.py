"""What the labs print, against independent values, and how they read their settings."""

import itertools
import math
import re
import tracemalloc
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from statsmodels.stats.power import NormalIndPower, TTestPower

from quizapp.engine.labs import LABS
from quizapp.engine.labs.lab import SAMPLES

each_lab = pytest.mark.parametrize("lab", LABS.values(), ids=LABS)


def run(lab_id, **values):
    chosen, faults = LABS[lab_id].read({name: str(value) for name, value in values.items()})
    assert not faults
    return LABS[lab_id].run(**chosen)


def row(outcome, heading):
    cells = outcome.rows[heading]
    return [float(cell.strip("±%").replace("−", "-").replace(",", "")) for cell in cells]


def by_chance(percent):
    """Within 3.5 standard errors of a simulated percentage."""
    return approx(percent, abs=3.5 * math.sqrt(percent * (100 - percent) / SAMPLES))


def test_the_likelihood_is_that_of_the_successes_shown():
    outcome = run("likelihood", n=200, p=0.3)
    first, k = row(outcome, "Successes")
    assert first == row(run("likelihood", n=50, p=0.3), "Successes")[1]
    assert stats.binomtest(int(k), 200, 0.3).pvalue > 0.001
    assert row(outcome, "Maximum likelihood estimate") == [first / 50, k / 200]
    se = stats.binom.std(200, k / 200) / 200
    assert row(outcome, "Standard error")[1] == approx(se, abs=5e-4)
    ratio = stats.binom.pmf(k, 200, 0.3) / stats.binom.pmf(k, 200, k / 200)
    assert row(outcome, "Likelihood at the true p ÷ its maximum")[1] == approx(ratio, abs=5e-4)


def test_a_maximum_on_the_boundary_has_no_standard_error():
    outcomes = (run("likelihood", n=4, p=0.05, draw=draw) for draw in range(1, 20))
    outcome = next(each for each in outcomes if each.rows["Successes"][1] == "0")
    assert outcome.rows["Standard error"] == ["none", "none"]
    assert "boundary" in outcome.summary and "parabola" not in outcome.figures[1].svg


@pytest.mark.parametrize(
    ("population", "law"),
    [
        ("normal", stats.norm()),
        ("laplace", stats.laplace(scale=0.5**0.5)),
        ("uniform", stats.uniform(-(3**0.5), 12**0.5)),
        ("exponential", stats.expon(-1)),
    ],
)
def test_estimators_have_their_exact_bias_and_spread(population, law):
    rank = stats.beta(13, 13)  # the middle of 25 uniform values
    grid = law.ppf(rank.ppf([(i + 0.5) / 20_000 for i in range(20_000)]))
    outcome = run("sampling", population=population, n=25)
    assert row(outcome, "Standard deviation") == approx([0.2, grid.std(), 1], rel=0.07)
    assert row(outcome, "Mean squared error") == approx([0.04, (grid**2).mean(), 1], rel=0.14)
    assert row(outcome, "Average error")[:2] == approx([0, grid.mean()], abs=0.02)


def test_walds_interval_covers_too_rarely():
    outcome = run("coverage", n=20, p=0.1, level=95)
    wald = stats.binom.cdf(6, 20, 0.1) - stats.binom.pmf(
        0, 20, 0.1
    )  # 1 to 6, whose limit is 0.0992
    wilson = stats.binom.cdf(4, 20, 0.1)
    assert row(outcome, "Exact coverage") == approx([100 * wald, 100 * wilson], abs=0.05)


@pytest.mark.parametrize(("method", "column"), [("wald", 0), ("wilson", 1)])
def test_the_intervals_drawn_are_those_counted(method, column):
    outcome = run("coverage", method=method, n=20, p=0.02)
    counts = row(outcome, "Of the 50 drawn, those that hold p")
    assert counts[0] < 30 < counts[1]
    dots = re.search(r'd="([^"]*h0)"', outcome.figures[0].svg)[1]
    assert dots.count("h0") == 2 * (50 - counts[column])


@pytest.mark.parametrize(("tail", "alternative"), [("upper", "larger"), ("two", "two-sided")])
@pytest.mark.parametrize(("n", "effect", "alpha"), [(5, 1, 0.05), (25, 0.5, 0.01), (90, 0.1, 0.2)])
def test_power_agrees_with_statsmodels(tail, alternative, n, effect, alpha):
    def powers(z_n, t_n):
        z = NormalIndPower().power(effect, z_n, alpha, ratio=0, alternative=alternative)
        return [z, TTestPower().power(effect, t_n, alpha, alternative=alternative)]

    outcome = run("power", tail=tail, n=n, effect=effect, alpha=alpha)
    area = alpha / 2 if tail == "two" else alpha
    cutoffs = [stats.norm.isf(area), stats.t.isf(area, n - 1)]
    assert row(outcome, "Cutoff") == approx(cutoffs, abs=5e-4)
    assert row(outcome, "Power") == approx(powers(n, n), abs=5e-4)
    misses = [1 - each for each in powers(n, n)]
    assert row(outcome, "Type II error probability") == approx(misses, abs=5e-4)
    z_n, t_n = row(outcome, "Least n for power 0.8")
    assert max(powers(z_n - 1, t_n - 1)) < 0.8 <= min(powers(z_n, t_n))


def test_power_is_never_printed_as_certain():
    outcome = run("power", n=100, effect=1)
    assert outcome.rows["Power"] == ["above 0.999"] * 2
    assert outcome.rows["Type II error probability"] == ["below 0.001"] * 2


def test_with_no_effect_there_is_no_type_ii_error():
    outcome = run("power", effect=0)
    assert "Type II" not in f"{outcome.rows}{outcome.figures}"


def test_p_values_are_uniform_under_the_null_and_follow_the_power_otherwise():
    outcome = run("p-values", n=12, effect=0.6, alpha=0.1)
    power = 100 * TTestPower().power(0.6, 12, 0.1)
    assert row(outcome, "Share with p ≤ α, exact") == approx([10, power], abs=0.05)
    assert row(outcome, "Share with p ≤ α, simulated") == [by_chance(10), by_chance(power)]
    assert row(outcome, "Median p-value")[0] == approx(0.5, abs=0.03)


@pytest.mark.parametrize(("model", "df"), [("known-sigma", 1), ("uniform", 2)])
def test_the_ratio_statistic_has_its_known_distribution(model, df):
    outcome = run("likelihood-ratio", model=model, n=30)
    size = 100 * stats.chi2.sf(stats.chi2.isf(0.05, 1), df)
    assert f"It does so in {size:.1f}%" in outcome.summary
    assert row(outcome, "Share beyond the χ² cutoff") == [by_chance(size), 5]
    assert row(outcome, "Mean of the statistic") == [approx(df, rel=0.08), 1]
    quantile = stats.chi2.isf(0.05, df)
    assert row(outcome, "Value with a share α above it") == [approx(quantile, rel=0.1), 3.84]


@each_lab
@pytest.mark.filterwarnings("error")
def test_every_extreme_gives_finite_figures_in_bounded_memory(lab):
    ends = {each.name: (each.low, each.high) for each in lab.sliders}
    ends |= {each.name: each.options for each in lab.choices}
    for values in itertools.product(*ends.values()):
        tracemalloc.start()
        outcome = run(lab.id, **dict(zip(ends, values, strict=True)))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 12e6, values
        assert not re.search(r"\b(nan|inf)", repr(outcome), re.IGNORECASE), values
        assert sum(len(figure.svg) for figure in outcome.figures) < 40_000
        assert all(ElementTree.fromstring(each.svg).get("aria-label") for each in outcome.figures)


@each_lab
def test_a_draw_repeats_and_the_next_differs(lab):
    assert run(lab.id, draw=7) == run(lab.id, draw=7)
    assert (run(lab.id, draw=7) != run(lab.id, draw=8)) == lab.simulates


@each_lab
@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.text() | st.floats().map(str) | st.floats(0, 1).map(str) | st.integers().map(str))
def test_whatever_is_sent_a_setting_stays_in_its_range(lab, text):
    chosen, _ = lab.read({control.name: text for control in lab.controls})
    assert all(each.low <= chosen[each.name] <= each.high for each in lab.sliders)
    assert all(chosen[each.name] in each.options for each in lab.choices)


def test_settings_are_read_as_people_type_them():
    chosen, faults = LABS["power"].read({"tail": " Two", "alpha": "0,1", "effect": ".31"})
    assert (chosen, faults) == ({"tail": "two", "alpha": 0.1, "n": 25, "effect": 0.3}, [])
