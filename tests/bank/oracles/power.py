"""Cutoffs, size and power from scipy and statsmodels, each chance confirmed by simulated tests."""

import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import normal_power, ttest_power

RUNS = 20_000
ALTERNATIVES = {"upper": "larger", "lower": "smaller", "two": "two-sided"}
NOISE = np.random.default_rng(46).standard_normal((RUNS, 100))
NOISE_MEANS = NOISE.cumsum(axis=1) / np.arange(1, 101)
NOISE_SQUARES = (NOISE**2).cumsum(axis=1)


def _confirmed(chance, happened):
    """The exact chance, once simulated runs agree with it to within 4.5 standard errors."""
    error = math.sqrt(chance * (1 - chance) / RUNS)
    assert happened.mean() == pytest.approx(chance, abs=4.5 * error + 1 / RUNS)
    return float(chance)


def _means(mu, sigma, n):
    """The means of simulated normal samples."""
    return mu + sigma * NOISE_MEANS[:, int(n) - 1]


def _t_statistics(effect, n):
    n = int(n)
    variances = (NOISE_SQUARES[:, n - 1] - n * _means(0, 1, n) ** 2) / (n - 1)
    return _means(effect, 1, n) / np.sqrt(variances / n)


def _critical(distribution, alpha, tail, *df):
    if tail == "lower":
        return distribution.ppf(alpha, *df)
    return distribution.isf(alpha / 2 if tail == "two" else alpha, *df)


def _rejects(statistic, critical, tail):
    if tail == "lower":
        return statistic < critical
    return (abs(statistic) if tail == "two" else statistic) > critical


def _z_power(effect, n, alpha, tail):
    statistics = _means(effect, 1, n) * math.sqrt(n)
    rejected = _rejects(statistics, _critical(stats.norm, alpha, tail), tail)
    return _confirmed(normal_power(effect, n, alpha, ALTERNATIVES[tail]), rejected)


def _exact_t_power(effect, n, alpha, tail):
    if tail == "two":  # T² is noncentral F, which avoids scipy's nan in the far tail of t
        return stats.ncf.sf(stats.f.isf(alpha, 1, n - 1), 1, n - 1, n * effect**2)
    return ttest_power(effect, n, alpha, alternative=ALTERNATIVES[tail])


def _t_power(effect, n, alpha, tail):
    rejected = _rejects(_t_statistics(effect, n), _critical(stats.t, alpha, tail, n - 1), tail)
    return _confirmed(_exact_t_power(effect, n, alpha, tail), rejected)


def _least_for_z(effect, alpha, target, tail):
    sizes = np.arange(1, 500)
    return int(sizes[normal_power(effect, sizes, alpha, ALTERNATIVES[tail]) >= target][0])


def rejection_regions(mu0, sigma, n, alpha, xbar, **_):
    null, means = stats.norm(mu0, sigma / math.sqrt(n)), _means(mu0, sigma, n)
    c, (low, high) = null.ppf(alpha), null.interval(1 - alpha)
    _confirmed(alpha, means < c)
    _confirmed(alpha, (means < low) | (means > high))
    one, two = null.cdf(xbar) <= alpha, 2 * min(null.cdf(xbar), null.sf(xbar)) <= alpha
    return {
        "z_one": stats.norm.ppf(alpha),
        "z_two": stats.halfnorm.isf(alpha),
        "c": c,
        "c_lower": low,
        "c_upper": high,
        "verdict": "both" if one and two else "lower" if one else "two" if two else "neither",
    }


def critical_values(n, k, alpha, alpha_chi, tail, t_obs, **_):
    df = int(n) - 1
    t_crit, v_crit = _critical(stats.t, alpha, tail, df), stats.chi2.ppf(alpha_chi, df)
    q_crit = stats.chi2.isf(alpha_chi, k)
    _confirmed(alpha, _rejects(_t_statistics(0, n), t_crit, tail))
    _confirmed(alpha_chi, NOISE_SQUARES[:, df] - n * _means(0, 1, n) ** 2 < v_crit)
    _confirmed(alpha_chi, NOISE_SQUARES[:, int(k) - 1] > q_crit)
    p = {
        "upper": stats.t.sf(t_obs, df),
        "lower": stats.t.cdf(t_obs, df),
        "two": stats.f.sf(t_obs**2, 1, df),
    }[tail]
    return {"df": df, "t_crit": t_crit, "reject": p <= alpha, "v_crit": v_crit, "q_crit": q_crit}


def error_types(nulls, effects, alpha, power, **_):
    """By z tests with this size and power, and Bayes' rule."""
    cutoff = stats.norm.isf(alpha)
    shift = cutoff + stats.norm.ppf(power)
    alarm = _confirmed(alpha, NOISE[:, 0] > cutoff)
    miss = _confirmed(stats.norm.cdf(cutoff, shift), NOISE[:, 1] + shift <= cutoff)
    odds = nulls / effects * alarm / (1 - miss)
    return {
        "alarms": stats.binom.mean(nulls, alarm),
        "misses": stats.binom.mean(effects, miss),
        "wrong_share": odds / (1 + odds),
    }


def test_size(mu0, mu1, sigma, n, c, tail, **_):
    se, gap = sigma / math.sqrt(n), abs(c - mu0)
    area = stats.norm.sf if tail == "upper" else stats.norm.cdf
    null = np.linspace(mu0, mu0 + 10 * (mu1 - mu0), 50)
    size = _confirmed(area(c, null, se).max(), _rejects(_means(mu0, sigma, n), c, tail))
    either_side = abs(_means(mu0, sigma, n) - mu0) > gap
    return {
        "size": size,
        "inside": _confirmed(area(c, mu1, se), _rejects(_means(mu1, sigma, n), c, tail)),
        "levels": ["none", "one", "two", "all"][sum(size <= each for each in (0.01, 0.05, 0.1))],
        "size_two": _confirmed(stats.halfnorm.sf(gap, scale=se), either_side),
    }


def binomial_cutoff(n, p0, p1, alpha, tail, **_):
    counts = np.arange(int(n) + 1)[:: -1 if tail == "upper" else 1]  # the most extreme first
    sizes, powers = (stats.binom.pmf(counts, n, p).cumsum() for p in (p0, p1))
    last = np.flatnonzero(sizes <= alpha)[-1]

    def rejected(p):
        return np.isin(np.random.default_rng(49).binomial(int(n), p, RUNS), counts[: last + 1])

    return {
        "c": int(counts[last]),
        "size": _confirmed(sizes[last], rejected(p0)),
        "wider": sizes[last + 1],
        "power": _confirmed(powers[last], rejected(p1)),
    }


def one_sided_power(mu0, mu1, mu2, sigma, n, alpha, tail, **_):
    return {
        "z": _critical(stats.norm, alpha, tail),
        "c": _critical(stats.norm, alpha, tail, mu0, sigma / math.sqrt(n)),
        "power": _z_power((mu1 - mu0) / sigma, n, alpha, tail),
        "miss": 1 - _z_power((mu2 - mu0) / sigma, n, alpha, tail),
    }


def two_sided_power(mu0, mu1, mu2, sigma, n, alpha, **_):
    effect = (mu1 - mu0) / sigma
    return {
        "z": stats.halfnorm.isf(alpha),
        "below": _z_power(effect, n, alpha / 2, "lower"),
        "above": _z_power(effect, n, alpha / 2, "upper"),
        "power": _z_power(effect, n, alpha, "two"),
        "power2": _z_power((mu2 - mu0) / sigma, n, alpha, "two"),
    }


def t_power(mu0, mu1, sigma, n, alpha, tail, **_):
    effect = (mu1 - mu0) / sigma
    return {
        "t_crit": _critical(stats.t, alpha, tail, n - 1),
        "delta": stats.norm.ppf(stats.norm.cdf(mu1, mu0, sigma / math.sqrt(n))),
        "power": _t_power(effect, n, alpha, tail),
        "power_z": _z_power(effect, n, alpha, tail),
    }


def wald_power(theta0, theta1, se, m, alpha, tail, **_):
    """A study m times as large is taken as the average of m independent studies."""
    d = stats.norm.ppf(stats.norm.cdf(theta1, theta0, se))
    power2 = _z_power(d, m, alpha, tail)
    return {
        "d": d,
        "power": _z_power(d, 1, alpha, tail),
        "se2": float(np.linalg.norm(np.full(int(m), se / m))),
        "power2": power2,
        "enough": power2 >= 0.8,
    }


def z_sample_size(mu0, mu1, sigma, alpha, target, tail, **_):
    effect = (mu1 - mu0) / sigma
    n = _least_for_z(effect, alpha, target, tail)
    return {
        "z": abs(_critical(stats.norm, alpha, tail)),
        "q": stats.norm.ppf(target),
        "n": n,
        "power": _z_power(effect, n, alpha, tail),
        "n_half": _least_for_z(effect / 2, alpha, target, tail),
    }


def t_sample_size(mu0, mu1, sigma, alpha, target, tail, **_):
    effect = (mu1 - mu0) / sigma
    n_z = _least_for_z(effect, alpha, target, tail)
    n = next(n for n in range(n_z - 1, 100) if _exact_t_power(effect, n, alpha, tail) >= target)
    return {
        "n_z": n_z,
        "power_start": _t_power(effect, n_z, alpha, tail),
        "n": n,
        "power": _t_power(effect, n, alpha, tail),
    }


def power_curves(mu0, mu1, sigma, n_low, n_mid, n_high, a_mid, tail, **_):
    sizes = {"low": n_low, "mid": n_mid, "high": n_high}
    misses = {id: 1 - _z_power((mu1 - mu0) / sigma, n, a_mid, tail) for id, n in sizes.items()}
    return {"least": next((id for id, miss in misses.items() if miss <= 0.2), "none")}
