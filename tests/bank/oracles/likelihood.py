"""Likelihoods from scipy's densities, with their maxima and derivatives found numerically."""

import numpy as np
import pytest
from scipy import optimize, stats


def _slope(function, at):
    step = 1e-5 * at
    return (function(at + step) - function(at - step)) / (2 * step)


def _maximiser(function, low=1e-3, high=100):
    return optimize.brentq(lambda at: _slope(function, at), low, high)


def _tiny(value):
    """Compared by its figures, however close to zero it is."""
    return pytest.approx(value, rel=1e-6, abs=0)


def bernoulli_likelihood(x, p1, p2, **_):
    first, second = (stats.bernoulli.pmf(x, p).prod() for p in (p1, p2))
    return {
        "lik1": _tiny(first),
        "loglik1": stats.bernoulli.logpmf(x, p1).sum(),
        "loglik2": stats.bernoulli.logpmf(x, p2).sum(),
        "favoured": "first" if first > second else "second",
    }


def gamma_likelihood(n, total, logs, alpha1, lam1, alpha2, lam2, **_):
    def sample(least):
        return np.append(np.full(int(n) - 1, (total - least) / (n - 1)), least)

    # Any sample with these two sums has the same likelihood.
    x = sample(optimize.brentq(lambda least: np.log(sample(least)).sum() - logs, 1e-12, total / n))
    first = stats.gamma.pdf(x, alpha1, scale=1 / lam1).prod()
    second = stats.gamma.pdf(x, alpha2, scale=1 / lam2).prod()
    return {
        "loglik1": np.log(first),
        "lik1": _tiny(first),
        "loglik2": np.log(second),
        "ratio": first / second,
    }


def shared_rate_gammas(alpha, x, lam0, **_):
    def loglik(rate):
        return stats.gamma.logpdf(x, alpha, scale=1 / rate).sum()

    rates = [0.5, 1, 2]
    a, b, c = np.linalg.solve([[np.log(r), -r, 1] for r in rates], [loglik(r) for r in rates])
    return {"A": a, "B": b, "C": c, "loglik": loglik(lam0), "lam_hat": _maximiser(loglik)}


def dependent_exponentials(first, second, lam0, **_):
    def log_density(lam, x1, x2):
        """Factorised the other way: the total is gamma, and the first time is uniform within it."""
        return stats.gamma.logpdf(x2, 2, scale=1 / lam) + stats.uniform.logpdf(x1, 0, x2)

    _, scale = stats.expon.fit(np.append(first, second - first), floc=0)
    return {
        "density": lambda **point: np.exp(log_density(**point)),
        "lam_hat": 1 / scale,
        "loglik": log_density(lam0, first, second).sum(),
    }


def read_log_likelihood(team, grid, place_a, reach_a, top_a, place_b, reach_b, top_b, **_):
    def fitted(place, reach, top):
        """The parabola through the three points that can be read from the grid."""
        across, up = [place - reach, place, place + reach], [top - 2, top, top - 2]
        curve = np.polynomial.Polynomial.fit(across, up, 2)
        peak = max(grid, key=curve)
        return peak, (-curve.deriv(2)(peak)) ** -0.5

    fits = {"a": fitted(place_a, reach_a, top_a), "b": fitted(place_b, reach_b, top_b)}
    theta_hat, se = fits[team]
    return {"theta_hat": theta_hat, "se": se, "precise": min(fits, key=lambda each: fits[each][1])}


def derive_mle(model, k, c, v, **_):
    log_density = {
        "call": lambda x, theta: stats.expon.logpdf(x, loc=c, scale=1 / theta),
        "shocks": lambda x, theta: stats.gamma.logpdf(x, k, scale=1 / theta),
        "ferry": lambda x, theta: stats.gamma.logpdf(x, k, loc=c, scale=1 / theta),
        "bulbs": lambda x, theta: stats.gamma.logpdf(x, k, scale=theta),
        "decays": lambda x, theta: stats.poisson.logpmf(x, k * theta),
        "star": lambda x, theta: stats.poisson.logpmf(x, k * theta + c),
        "seeds": lambda x, theta: stats.binom.logpmf(x, k, theta),
        "yields": lambda x, theta: stats.norm.logpdf(x, c + k * theta, np.sqrt(v)),
        "survey": lambda x, theta: stats.nbinom.logpmf(x - k, k, theta),
    }[model]
    highest = 0.999 if model in ("seeds", "survey") else 100

    def loglik(n, total):
        x = (total + np.arange(n)) // n  # whole numbers with this total
        return lambda theta: log_density(x, theta).sum()

    return {
        "score": lambda n, S, theta: _slope(loglik(n, S), theta),
        "theta_hat": lambda n, S: _maximiser(loglik(n, S), high=highest),
    }
