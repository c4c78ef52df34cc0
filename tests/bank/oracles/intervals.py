"""Confidence intervals, from scipy, statsmodels, numerical methods and simulation."""

from functools import cache

import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.stats.proportion import proportion_confint, samplesize_confint_proportion
from statsmodels.stats.weightstats import CompareMeans, DescrStatsW

RUNS = 4000  # of the simulation that `coverage` describes


def z_interval(x, sigma, conf, **_):
    mean = stats.norm(np.mean(x), sigma / np.sqrt(len(x)))
    key = {"xbar": mean.mean(), "critical": _z(conf)}
    return key | _limits(mean.interval(conf))


def t_interval(x, conf, **_):
    test = stats.ttest_1samp(x, 0)
    key = {"xbar": np.mean(x), "s": stats.tstd(x), "critical": _t(conf, test.df)}
    return key | _limits(test.confidence_interval(conf))


def wald_proportion_interval(k, n, conf, **_):
    outcomes = np.arange(n) < k
    key = {"p_hat": outcomes.mean(), "se": stats.sem(outcomes, ddof=0)}
    return key | _limits(proportion_confint(k, n, 1 - conf, method="normal"))


def wilson_interval(k, n, conf, **_):
    outcomes = np.arange(n) < k
    wald, _ = stats.norm.interval(conf, outcomes.mean(), stats.sem(outcomes, ddof=0))
    low, high = proportion_confint(k, n, 1 - conf, method="wilson")
    key = {"p_hat": outcomes.mean(), "wald": wald}
    return key | {"centre": (low + high) / 2} | _limits((low, high))


def mle_interval(model, n, total, conf, **_):
    """The total is sufficient, so its own likelihood is maximised and differentiated."""

    def loglik(rate):
        if model == "poisson":
            return stats.poisson.logpmf(total, n * rate)
        return stats.gamma.logpdf(total, n, scale=1 / rate)

    def nearby(rate, step):
        return loglik(rate + step * np.array([-1, 0, 1]))

    rate = optimize.brentq(lambda r: nearby(r, r * 1e-5) @ [-1, 0, 1], 0.05, 6)
    step = rate * 5e-4
    se = step / np.sqrt(nearby(rate, step) @ [-1, 2, -1])
    limits = np.array(stats.norm.interval(conf, rate, se))
    taus = stats.poisson.pmf(0, limits) if model == "poisson" else stats.expon.mean(0, 1 / limits)
    key = {"lam_hat": rate, "se": se, "tau_lower": min(taus), "tau_upper": max(taus)}
    return key | _limits(limits)


def two_means_interval(x, y, conf, **_):
    means = CompareMeans(DescrStatsW(x), DescrStatsW(y))
    limits = means.zconfint_diff(1 - conf, usevar="unequal")
    key = {"difference": np.mean(limits), "s_x": stats.tstd(x), "s_y": stats.tstd(y)}
    key |= {"se": means.std_meandiff_separatevar, "conclusion": _conclusion(*limits)}
    return key | _limits(limits)


def welch_interval(x, y, conf, **_):
    test = stats.ttest_ind(x, y, equal_var=False)
    limits = test.confidence_interval(conf)
    key = {"difference": np.mean(limits), "v_x": stats.sem(x) ** 2, "v_y": stats.sem(y) ** 2}
    return key | {"df": test.df} | _limits(limits)


def pooled_interval(x, y, conf, **_):
    test = stats.ttest_ind(x, y)
    limits = test.confidence_interval(conf)
    group = np.repeat([0, 1], [len(x), len(y)])
    _, [residual_squares], *_ = np.polyfit(group, np.concatenate([x, y]), 1, full=True)
    key = {"difference": np.mean(limits), "pooled": residual_squares / test.df}
    key |= {"critical": _t(conf, test.df)}
    return key | _limits(limits)


def paired_interval(x, y, conf, **_):
    test = stats.ttest_rel(x, y)
    limits = test.confidence_interval(conf)
    key = {"dbar": np.mean(limits), "s_d": stats.tstd(x - y), "critical": _t(conf, test.df)}
    return key | {"conclusion": _conclusion(*limits)} | _limits(limits)


def variance_interval(x, conf, **_):
    """Under the prior 1/σ², the credible intervals are the classical ones."""
    _, variance, sd = stats.bayes_mvs(x, conf)
    a, b = stats.chi2.interval(conf, len(x) - 1)
    key = {"variance": stats.tvar(x), "a": a, "b": b, "sd_upper": sd.minmax[1]}
    return key | _limits(variance.minmax)


def margin_sample_size(conf, p, m_p, sigma, m_mu, N, **_):
    sizes = np.arange(1, 1000)
    _, margins = stats.norm.interval(conf, 0, sigma / np.sqrt(sizes))
    return {
        "z": _z(conf),
        "n_p": np.ceil(samplesize_confint_proportion(p, m_p, 1 - conf)),
        "n_mu": sizes[margins <= m_mu][0],
        "margin": margins[sizes == N][0],
        "level": stats.halfnorm.cdf(m_mu, scale=sigma / np.sqrt(N)),
    }


def coverage(lows, highs, mu, sigma, n, K, conf, **_):
    """Each simulated figure is allowed four of its own standard errors."""
    means = mu + sigma * _standard_means(int(n))[:, : int(K)]
    below, above = stats.norm.interval(conf, 0, sigma / np.sqrt(n))
    misses = ((means + below > mu) | (means + above < mu)).sum(axis=1)
    clean = np.mean(misses == 0)
    return {
        "misses": sum(not low <= mu <= high for low, high in zip(lows, highs, strict=True)),
        "margin": above,
        "expected": pytest.approx(misses.mean(), abs=4 * stats.sem(misses)),
        "all_cover": pytest.approx(clean, abs=4 * np.sqrt(max(clean, 1 / RUNS) / RUNS)),
    }


def interval_test_duality(L, U, theta0, conf, **_):
    centre = np.mean([L, U])
    se = optimize.brentq(lambda se: stats.norm.interval(conf, centre, se)[1] - U, 0.01, 50)
    w = stats.norm.ppf(stats.norm.cdf(centre, theta0, se))
    p = stats.chi2.sf(w**2, 1)
    key = {"reject": p <= 1 - conf, "theta_hat": centre, "se": se, "p": p}
    return key | {"level": stats.halfnorm.cdf(abs(theta0 - centre), scale=se)}


@cache
def _standard_means(n):
    """The means of 25 standard normal samples of size n, for each run."""
    return np.random.default_rng(n).standard_normal((RUNS, 25, n)).mean(axis=2)


def _z(conf):
    return stats.norm.interval(conf)[1]


def _t(conf, df):
    return stats.t.interval(conf, df)[1]


def _limits(interval):
    return dict(zip(("lower", "upper"), interval, strict=True))


def _conclusion(low, high):
    return "open" if low <= 0 <= high else "greater" if low > 0 else "smaller"
