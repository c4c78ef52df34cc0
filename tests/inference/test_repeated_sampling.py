"""Coverage, sizes and simulated statistics, against scipy.stats and statsmodels."""

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats
from statsmodels.stats.proportion import proportion_confint

from quizapp.inference import proportions, wilks
from quizapp.inference.simulation import STANDARDISED, samples, t_test_p_values

METHODS = {"normal": proportions.wald_intervals, "wilson": proportions.wilson_intervals}
TESTS = {
    "known": wilks.KNOWN_SIGMA,
    "unknown": wilks.UNKNOWN_SIGMA,
    "exponential": wilks.EXPONENTIAL,
    "bernoulli": wilks.BERNOULLI,
    "uniform": wilks.UNIFORM,
}
FITS = {  # the null distribution's log density, and the fitted one's
    "known": lambda x: (stats.norm.logpdf(x), stats.norm.logpdf(x, x.mean())),
    "unknown": lambda x: (
        stats.norm.logpdf(x, *stats.norm.fit(x, floc=0)),
        stats.norm.logpdf(x, *stats.norm.fit(x)),
    ),
    "exponential": lambda x: (stats.expon.logpdf(x), stats.expon.logpdf(x, scale=x.mean())),
    "bernoulli": lambda x: (stats.bernoulli.logpmf(x, 0.3), stats.bernoulli.logpmf(x, x.mean())),
    "uniform": lambda x: (stats.uniform.logpdf(x), stats.uniform.logpdf(x, scale=x.max())),
}


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(("n", "level"), [(5, 0.8), (20, 0.95), (200, 0.99)])
def test_coverage_adds_up_the_counts_whose_intervals_hold_p(name, n, level):
    k, grid = np.arange(n + 1), np.array([0.01, 0.1, 0.37, 0.5, 0.99])
    lower, upper = proportion_confint(k, n, 1 - level, name)
    assert np.clip(METHODS[name](n, level), 0, 1) == approx(np.array([lower, upper]), abs=1e-12)
    expected = [stats.binom.pmf(k[(lower <= p) & (p <= upper)], n, p).sum() for p in grid]
    assert proportions.coverage(METHODS[name], n, level, grid) == approx(expected)


def test_expected_width_weights_each_count_by_its_probability():
    lower, upper = proportion_confint(np.arange(21), 20, 0.05, "wilson")
    expected = stats.binom.pmf(np.arange(21), 20, 0.1) @ (upper - lower)
    assert proportions.expected_width(METHODS["wilson"], 20, 0.95, 0.1) == approx(expected)


@pytest.mark.parametrize(
    ("name", "law"),
    [
        ("normal", stats.norm()),
        ("laplace", stats.laplace(scale=0.5**0.5)),
        ("uniform", stats.uniform(-(3**0.5), 12**0.5)),
        ("exponential", stats.expon(-1)),
    ],
)
def test_populations_are_standardised_and_a_larger_sample_extends_a_smaller(name, law):
    assert law.stats() == approx((0, 1))
    x = samples(STANDARDISED[name], 10, 2000, seed=1)
    assert stats.kstest(x.ravel(), law.cdf).pvalue > 0.001
    assert (samples(STANDARDISED[name], 11, 2000, seed=1)[:10] == x).all()


def test_p_values_are_those_of_the_t_test():
    x = samples(STANDARDISED["normal"], 7, 50, seed=1)
    assert t_test_p_values(x, 0.4) == approx(stats.ttest_1samp(x, 0.4).pvalue)


@pytest.mark.parametrize("name", TESTS)
@pytest.mark.parametrize("n", [2, 10])
def test_the_statistic_is_twice_the_gain_in_log_likelihood(name, n):
    x = samples(TESTS[name].null, n, 20, seed=1)
    expected = [2 * (fitted - null).sum() for null, fitted in map(FITS[name], x.T)]
    assert TESTS[name].statistic(x) == approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", TESTS)
@pytest.mark.parametrize(("n", "cutoff"), [(2, 1.64), (5, 3.84), (20, 6.63)])
def test_the_exact_size_is_the_share_of_samples_rejected(name, n, cutoff):
    test, count = TESTS[name], 100_000
    rejected = int((test.statistic(samples(test.null, n, count, seed=2)) >= cutoff).sum())
    assert stats.binomtest(rejected, count, test.size(cutoff, n)).pvalue > 0.001


@pytest.mark.parametrize("n", [2, 100])
def test_continuous_sizes_agree_with_the_f_and_gamma_distributions(n):
    def excess(mean):
        return 2 * n * (mean - 1 - np.log(mean)) - 3.84

    low, high = optimize.brentq(excess, 1e-9, 1), optimize.brentq(excess, 1, 50)
    mean = stats.gamma(n, scale=1 / n)
    assert wilks.EXPONENTIAL.size(3.84, n) == approx(mean.cdf(low) + mean.sf(high))
    f = (n - 1) * (np.exp(3.84 / n) - 1)
    assert wilks.UNKNOWN_SIGMA.size(3.84, n) == approx(stats.f.sf(f, 1, n - 1))
