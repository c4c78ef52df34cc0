"""The standard tests, from scipy.stats and statsmodels."""

import numpy as np
from scipy import optimize, stats
from statsmodels.stats.proportion import proportions_ztest
from statsmodels.stats.weightstats import CompareMeans, DescrStatsW

SCIPY = {"upper": "greater", "lower": "less", "two": "two-sided"}
STATSMODELS = {"upper": "larger", "lower": "smaller", "two": "two-sided"}


def _decided(p, alpha):
    return {"p": p, "reject": p <= alpha}


def _sample_with(mean, sd, n):
    return mean + sd * stats.zscore(np.arange(n), ddof=1)


def z_test(x, sigma, mu0, alpha, tail, **_):
    sample = DescrStatsW(_sample_with(np.mean(x), sigma, len(x)))
    z, p = sample.ztest_mean(mu0, STATSMODELS[tail])
    return {"xbar": sample.mean, "se": sample.std_mean, "z": z} | _decided(p, alpha)


def t_test_summaries(xbar, s, n, mu0, alpha, tail, **_):
    x = _sample_with(xbar, s, n)
    test = stats.ttest_1samp(x, mu0, alternative=SCIPY[tail])
    return {"se": stats.sem(x), "t": test.statistic} | _decided(test.pvalue, alpha)


def two_means_wald(xbar1, s1, n1, xbar2, s2, n2, delta0, alpha, tail, **_):
    both = CompareMeans.from_data(_sample_with(xbar1, s1, n1), _sample_with(xbar2, s2, n2))
    w, p = both.ztest_ind(STATSMODELS[tail], usevar="unequal", value=delta0)
    return {"se": both.std_meandiff_separatevar, "w": w} | _decided(p, alpha)


def two_sample_t_test(x, y, delta0, alpha, tail, **_):
    test = stats.ttest_ind(x - delta0, y, equal_var=False, alternative=SCIPY[tail])
    key = {"diff": np.mean(x) - np.mean(y), "v1": stats.sem(x) ** 2, "v2": stats.sem(y) ** 2}
    return key | {"t": test.statistic, "df": test.df} | _decided(test.pvalue, alpha)


def pooled_t_test(x, y, delta0, alpha, tail, **_):
    test = stats.ttest_ind(x - delta0, y, alternative=SCIPY[tail])
    residuals = np.concatenate([x - np.mean(x), y - np.mean(y)])
    return {
        "diff": np.mean(x) - np.mean(y),
        "pooled": np.var(residuals, ddof=2),
        "se": CompareMeans.from_data(x, y).std_meandiff_pooledvar,
        "t": test.statistic,
    } | _decided(test.pvalue, alpha)


def paired_t_test(x, y, delta0, alpha, tail, **_):
    test = stats.ttest_rel(x - delta0, y, alternative=SCIPY[tail])
    key = {"dbar": np.mean(x - y), "s_d": stats.tstd(x - y), "t": test.statistic}
    return key | _decided(test.pvalue, alpha)


def proportion_test(k, n, theta0, alpha, tail, **_):
    w, p_w = proportions_ztest(k, n, theta0, STATSMODELS[tail])
    z, p = proportions_ztest(k, n, theta0, STATSMODELS[tail], prop_var=theta0)
    estimate = stats.binomtest(int(k), int(n)).statistic
    return {"theta_hat": estimate, "w": w, "p_w": p_w, "z": z} | _decided(p, alpha)


def two_proportions(k1, n1, k2, n2, alpha, tail, **_):
    z, p = proportions_ztest([k1, k2], [n1, n2], alternative=STATSMODELS[tail])
    first, second = np.arange(n1) < k1, np.arange(n2) < k2
    diff, pooled = first.mean() - second.mean(), np.concatenate([first, second]).mean()
    return {"diff": diff, "pooled": pooled, "se": diff / z, "z": z} | _decided(p, alpha)


def exact_binomial(k, n, theta0, alpha, tail, **_):
    p = {each: stats.binomtest(int(k), int(n), theta0, SCIPY[each]).pvalue for each in SCIPY}
    return {
        "point": stats.binom.pmf(k, n, theta0),
        "p_doubled": min(1.0, 2 * p["upper"], 2 * p["lower"]),
        "p_two": p["two"],
    } | _decided(p[tail], alpha)


def goodness_of_fit(counts, probs, alpha, **_):
    expected = stats.multinomial(int(counts.sum()), probs).mean()
    test = stats.chisquare(counts, expected)
    return {
        "expected": expected[0],
        "term": stats.chisquare(counts[:1], expected[:1], sum_check=False).statistic,
        "statistic": test.statistic,
        "df": _degrees_of_freedom(test),
    } | _decided(test.pvalue, alpha)


def fit_estimated_parameter(counts, alpha, **_):
    values, trials = np.arange(len(counts)), len(counts) - 1

    def slope(theta):
        above, below = (stats.binom.logpmf(values, trials, theta + h) for h in (1e-6, -1e-6))
        return counts @ (above - below)

    theta = optimize.brentq(slope, 0.05, 0.95)
    expected = counts.sum() * stats.binom.pmf(values, trials, theta)
    test = stats.chisquare(counts, expected.round(2), ddof=1, sum_check=False)
    return {
        "theta_hat": theta,
        "expected": expected[0],
        "statistic": test.statistic,
        "df": _degrees_of_freedom(test),
    } | _decided(test.pvalue, alpha)


def independence_test(counts, columns, corrected, alpha, **_):
    test = stats.chi2_contingency(counts.reshape(-1, int(columns)), correction=corrected)
    key = {"expected": test.expected_freq[0, 0], "statistic": test.statistic, "df": test.dof}
    return key | _decided(test.pvalue, alpha)


def _degrees_of_freedom(test):
    """Those that scipy used, which it does not report."""
    return 1 + int(np.argmin(abs(stats.chi2.sf(test.statistic, np.arange(1, 20)) - test.pvalue)))
