"""The reference solver against scipy.stats, statsmodels and seeded simulation."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.power import NormalIndPower, TTestPower
from statsmodels.tools.numdiff import approx_hess

from quizapp.inference import counts, distributions, likelihood, power

ALTERNATIVES = {"two": "two-sided", "upper": "larger", "lower": "smaller"}

# fmt: off
SAME_AS_SCIPY = [
    ("normal_pdf", (1.2, 3, 2), stats.norm.pdf), ("normal_cdf", (-9,), stats.norm.cdf),
    ("normal_sf", (9,), stats.norm.sf), ("normal_quantile", (1e-9,), stats.norm.ppf),
    ("t_pdf", (1.2, 4.5), stats.t.pdf), ("t_cdf", (-30, 9), stats.t.cdf),
    ("t_sf", (30, 9), stats.t.sf), ("t_quantile", (0.975, 4.5), stats.t.ppf),
    ("noncentral_t_sf", (2.8, 4, 2.2), stats.nct.sf),
    ("noncentral_t_sf", (3.5, 49, -5.66), stats.nct.sf),
    ("noncentral_t_sf", (2, 200, 60), stats.nct.sf),
    ("chi2_pdf", (3, 5), stats.chi2.pdf), ("chi2_cdf", (3, 5), stats.chi2.cdf),
    ("chi2_sf", (200, 5), stats.chi2.sf), ("chi2_sf", (-1e-15, 1), stats.chi2.sf),
    ("chi2_quantile", (0.005, 7), stats.chi2.ppf),
    ("chi2_upper_quantile", (1e-30, 9), stats.chi2.isf),
    ("gamma_pdf", (3, 2.5, 4), lambda x, a, rate: stats.gamma.pdf(x, a, scale=1 / rate)),
    ("binomial_pmf", (0, 9, 0), stats.binom.pmf), ("binomial_pmf", (4, 90, 0.1), stats.binom.pmf),
    *(("binomial_cdf", (k, 20, 0.3), stats.binom.cdf) for k in (-1, 0, 7, 20, 21)),
    *(("binomial_at_least", (k, 20, 0.3), lambda k, *rest: stats.binom.sf(k - 1, *rest))
      for k in (0, 7, 20, 21)),
    ("poisson_pmf", (4, 2.5), stats.poisson.pmf),
]
# fmt: on


@pytest.mark.parametrize(("name", "arguments", "oracle"), SAME_AS_SCIPY)
def test_a_distribution_agrees_with_scipy_stats(name, arguments, oracle):
    assert getattr(distributions, name)(*arguments) == approx(
        oracle(*arguments), rel=1e-8, abs=1e-17
    )


def test_log_likelihoods_are_sums_of_log_densities():
    x = np.array([1.0, 4, 2, 7])
    assert likelihood.bernoulli_loglik(1, 3, 0.2) == approx(np.log(0.2 * 0.8 * 0.8))
    assert likelihood.bernoulli_loglik(0, 3, 0) == 0
    assert likelihood.binomial_loglik(x, 7, 0.4) == approx(stats.binom.logpmf(x, 7, 0.4).sum())
    assert likelihood.poisson_loglik(x, 3) == approx(stats.poisson.logpmf(x, 3).sum())
    assert likelihood.normal_loglik(x, 3, 4) == approx(stats.norm.logpdf(x, 3, 2).sum())
    assert likelihood.gamma_loglik(x, 2.5, 4) == approx(stats.gamma.logpdf(x, 2.5, 0, 0.25).sum())


@pytest.mark.parametrize("true_shape", [0.1, 1, 7, 500])
def test_the_gamma_fit_matches_scipy_and_a_numerical_hessian(true_shape):
    x = np.random.default_rng(1).gamma(true_shape, 2, 50)
    shape, _, scale = stats.gamma.fit(x, floc=0)
    hessian = approx_hess(
        [shape, 1 / scale], lambda p: -stats.gamma.logpdf(x, p[0], 0, 1 / p[1]).sum()
    )
    ours = likelihood.gamma_shape_se(shape, 50), likelihood.gamma_rate_se(shape, 1 / scale, 50)
    assert likelihood.gamma_shape_mle(x) == approx(shape, rel=1e-8)
    assert ours == approx(np.sqrt(np.diag(np.linalg.inv(hessian))), rel=2e-3)


@pytest.mark.parametrize(("n", "p"), [(10, 0.3), (11, 0.5), (40, 0.85), (3, 0.5), (9, 0.1)])
def test_exact_binomial_p_values_and_cutoffs_match_binomtest(n, p):
    def rejected(alternative):
        return [k for k in range(n + 1) if stats.binomtest(k, n, p, alternative).pvalue <= 0.05]

    for k in range(n + 1):
        assert counts.binomial_two_sided(k, n, p) == approx(stats.binomtest(k, n, p).pvalue)
    assert counts.binomial_upper_cutoff(n, p, 0.05) == min(rejected("greater"), default=n + 1)
    assert counts.binomial_lower_cutoff(n, p, 0.05) == max(rejected("less"), default=-1)


def test_a_cutoff_whose_size_is_exactly_the_level_is_allowed():
    assert counts.binomial_upper_cutoff(3, 0.1, 0.001) == 3
    assert counts.binomial_lower_cutoff(3, 0.9, 0.001) == 0


def test_expected_counts_match_scipy():
    table = np.array([[12.0, 7, 3], [5, 11, 9]])
    expected = stats.contingency.expected_freq(table).ravel()
    assert counts.expected_counts(table.ravel(), 3) == approx(expected)


@pytest.mark.parametrize(("tail", "effect"), [("two", 0.3), ("upper", 0.8), ("lower", -0.2)])
def test_sample_sizes_match_statsmodels(tail, effect):
    wanted = {"alpha": 0.05, "power": 0.9, "alternative": ALTERNATIVES[tail]}
    by_t = TTestPower().solve_power(effect, **wanted)
    by_z = NormalIndPower().solve_power(effect, ratio=0, **wanted)
    assert power.t_sample_size(effect, 0.05, 0.9, tail) == np.ceil(by_t)
    assert power.z_sample_size(effect, 0.05, 0.9, tail) == np.ceil(by_z)


@pytest.mark.parametrize("effect", [0, 1])
def test_the_size_and_power_of_a_t_test_match_a_simulation(effect):
    samples = np.random.default_rng(2).normal(effect, 1, (40_000, 5))
    rejected = np.mean(stats.ttest_1samp(samples, 0, axis=1).pvalue <= 0.05)
    assert power.t_power(effect * 5**0.5, 4, 0.05, "two") == approx(rejected, abs=0.008)


def test_no_sample_size_detects_an_effect_on_the_wrong_side():
    with pytest.raises(ValueError, match="no sample size"):
        power.z_sample_size(-1, 0.05, 0.8, "upper")
