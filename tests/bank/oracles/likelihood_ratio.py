"""Likelihood ratio tests and practical significance, from scipy's densities and statsmodels."""

import numpy as np
from scipy import optimize, stats
from statsmodels.stats.proportion import proportions_ztest
from statsmodels.stats.weightstats import CompareMeans, DescrStatsW

_ALTERNATIVES = {"two": "two-sided", "upper": "greater", "lower": "less"}


def _argmax(loglik, low, high):
    """Where the numerical derivative crosses zero."""
    return optimize.brentq(lambda u: loglik(u + 1e-5) - loglik(u - 1e-5), low, high, xtol=1e-10)


def _wilks(w, alpha):
    p = stats.chi2.sf(w, 1)
    return {"w": w, "lam": np.exp(-w / 2), "p": p, "reject": p <= alpha}


def _g_test(k, n, theta0):
    expected = [n * theta0, n * (1 - theta0)]
    return stats.power_divergence([k, n - k], expected, lambda_="log-likelihood").statistic


def lrt_known_sigma(x, sigma, mu0, c, **_):
    mean, _sd = stats.norm.fit(x, fscale=sigma)
    lam = np.prod(stats.norm.pdf(x, mu0, sigma) / stats.norm.pdf(x, mean, sigma))
    alpha = stats.chi2.sf(-2 * np.log(c), 1)
    key = {"xbar": mean, "lam": lam}
    return key | {"cutoff": stats.norm.isf(alpha / 2), "alpha": alpha, "reject": lam <= c}


def _normal_ratio(x, mu0, tail):
    mean, sd = stats.norm.fit(x)
    allowed = {"two": mu0, "upper": min(mean, mu0), "lower": max(mean, mu0)}[tail]
    _mean, sd0 = stats.norm.fit(x, floc=allowed)
    lam = np.prod(stats.norm.pdf(x, allowed, sd0) / stats.norm.pdf(x, mean, sd))
    return {"xbar": mean, "var_hat": sd**2, "var0": sd0**2, "lam": lam}


def lrt_unknown_sigma(x, mu0, alpha, tail, **_):
    test = stats.ttest_1samp(x, mu0, alternative=_ALTERNATIVES[tail])
    # The cutoff is the ratio at a null mean that the t test only just rejects.
    low, high = test.confidence_interval(1 - alpha)
    c = _normal_ratio(x, high if tail == "lower" else low, tail)["lam"]
    key = {"t": test.statistic, "c": c, "reject": test.pvalue <= alpha}
    return _normal_ratio(x, mu0, tail) | key


def lrt_bernoulli(k, n, theta0, alpha, **_):
    trials = np.arange(n) < k

    def loglik(theta):
        return stats.bernoulli.logpmf(trials, theta).sum()

    best = _argmax(loglik, 0.01, 0.99)
    key = {"theta_hat": best, "l1": loglik(best), "l0": loglik(theta0)}
    return key | _wilks(_g_test(k, n, theta0), alpha)


def lrt_poisson(x, theta0, alpha, **_):
    def loglik(theta):
        return stats.poisson.logpmf(x, theta).sum()

    best = _argmax(loglik, 0.1, 20)
    c = optimize.brentq(lambda lam: stats.chi2.sf(-2 * np.log(lam), 1) - alpha, 1e-6, 1)
    return {"theta_hat": best, "c": c} | _wilks(2 * (loglik(best) - loglik(theta0)), alpha)


def lrt_exponential(x, theta0, alpha, **_):
    def statistic(sample):
        fitted = stats.expon.fit(sample, floc=0)
        return 2 * (stats.expon.nnlf((0, 1 / theta0), sample) - stats.expon.nnlf(fitted, sample))

    key = {"xbar": np.mean(x), "critical": stats.chi2.isf(alpha, 1)}
    return key | {"rule": lambda m: statistic(x * m / np.mean(x))} | _wilks(statistic(x), alpha)


def three_tests(k, n, theta0, alpha, **_):
    found = {
        "wald": proportions_ztest(k, n, theta0)[0] ** 2,
        "score": stats.chisquare([k, n - k], [n * theta0, n * (1 - theta0)]).statistic,
        "lr": _g_test(k, n, theta0),
    }
    rejecting = " ".join(name for name, q in found.items() if stats.chi2.sf(q, 1) <= alpha)
    verdicts = {"": "none", "wald lr": "not_score", "score lr": "not_wald", "wald score lr": "all"}
    return found | {"theta_hat": k / n, "verdict": verdicts.get(rejecting, rejecting)}


def practical_significance(estimate, s, n, delta, **_):
    control = s * stats.zscore(np.arange(n), ddof=1)
    groups = CompareMeans(DescrStatsW(control + estimate), DescrStatsW(control))
    _z, p = groups.ztest_ind(usevar="unequal")
    lower, upper = groups.zconfint_diff(usevar="unequal")

    def differs(alternative):
        return groups.ztest_ind(alternative, "unequal", value=delta)[1] <= 0.025

    if p <= 0.05:
        verdict = "important" if differs("larger") else "unsettled"
        verdict = "trivial" if differs("smaller") else verdict
    else:
        verdict = "nothing" if differs("smaller") else "inconclusive"
    key = {"se": groups.std_meandiff_separatevar, "p": p, "reject": p <= 0.05}
    return key | {"lower": lower, "upper": upper, "verdict": verdict}
