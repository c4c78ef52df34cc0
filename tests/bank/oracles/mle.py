"""Maximum likelihood, by numerical maximisation and differentiation of scipy's densities."""

from itertools import count

import numpy as np
from scipy import optimize, special, stats


def _slope(f, at):
    """The derivative, from a five-point stencil. `f` must work on each value of an array."""
    values = f(np.multiply.outer(at, [0.998, 0.999, 1.001, 1.002]))
    return values @ [1, -8, 8, -1] / (0.012 * at)


def _summed(log_density):
    """The log-likelihood, at one value of the parameter or at each of an array."""
    return lambda at: log_density(np.asarray(at)[..., None]).sum(axis=-1)


def _peak(loglik, low, high):
    """The maximiser, and the standard error that the curvature there gives."""
    best = optimize.brentq(lambda at: _slope(loglik, at), low, high, rtol=1e-10)
    return best, (-_slope(lambda at: _slope(loglik, at), best)) ** -0.5


def _fit(loglik, low, high, name, se="se"):
    best, error = _peak(loglik, low, high)
    return {name: best, se: error, "loglik": loglik(best)}


def bernoulli_mle(n, k, bound, **_):
    loglik = _summed(lambda p: stats.bernoulli.logpmf([1, 0], p) * [k, n - k])
    key = _fit(loglik, 0.001, 0.99, "p_hat")
    allowed = [p for p in (bound, key["p_hat"]) if p >= bound]
    return key | {"restricted": max(allowed, key=loglik)}


def binomial_mle(x, m, **_):
    key = _fit(_summed(lambda p: stats.binom.logpmf(x, m, p)), 0.01, 0.99, "p_hat")
    return key | {"c": np.log(special.comb(m, x)).sum()}


def normal_mean_mle(x, sigma, mu0, **_):
    loglik = _summed(lambda mu: stats.norm.logpdf(x, mu, sigma))
    key = _fit(loglik, min(x), max(x), "mu_hat")
    return key | {"drop": key["loglik"] - loglik(mu0)}


def poisson_mle(x, t, **_):
    r_hat, se_r = _peak(_summed(lambda r: stats.poisson.logpmf(x, r * t)), 1 / t, max(x) / t)
    key = _fit(_summed(lambda mean: stats.poisson.logpmf(x, mean)), 1, max(x), "lam_hat")
    return key | {"r_hat": r_hat, "se_r": se_r}


def _rate_and_scale(x, shape):
    by_scale = _summed(lambda scale: stats.gamma.logpdf(x, shape, scale=scale))
    low, high = x.mean() / shape / 2, x.mean() / shape * 3
    by_rate = _fit(lambda rate: by_scale(1 / rate), 1 / high, 1 / low, "lam_hat", "se_lam")
    return by_rate | _fit(by_scale, low, high, "theta_hat", "se_theta")


def exponential_mle(x, **_):
    return _rate_and_scale(x, 1)


def gamma_rate_mle(x, k, target, **_):
    key = _rate_and_scale(x, k)
    variance = len(x) * key["se_lam"] ** 2
    return key | {"needed": next(n for n in count(1) if variance / n <= target**2 * (1 + 1e-8))}


def geometric_mle(n, S, start, r, **_):
    x = np.append(np.full(int(n) - 1, start), S - (n - 1) * start)  # one sample with this total
    key = _fit(_summed(lambda p: stats.geom.logpmf(x - start + 1, p)), 0.02, 0.9, "p_hat")
    return key | {"beyond": stats.geom.sf(r, key["p_hat"], loc=start - 1)}


def gamma_mle(x, **_):
    shape, _, scale = stats.gamma.fit(x, floc=0)
    loglik = stats.gamma.logpdf(x, shape, scale=scale).sum()
    return {"alpha_hat": shape, "lam_hat": 1 / scale, "loglik": loglik}


def uniform_mle(x, **_):
    _, top = stats.uniform.fit(x, floc=0)
    moment = optimize.brentq(lambda theta: stats.uniform.mean(0, theta) - x.mean(), 1, 1000)
    return {
        "theta_hat": top,
        "loglik": stats.uniform.logpdf(x, 0, top).sum(),
        "se": stats.beta.std(len(x), 1, scale=top),  # the law of the largest of n uniforms
        "moment": moment,
        "ruled_out": stats.uniform.pdf(x, 0, moment).min() == 0,
    }


def mle_equivariance(mu_hat, var_hat, c, **_):
    fitted = stats.lognorm(np.sqrt(var_hat), scale=np.exp(mu_hat))
    return {
        "median_hat": fitted.median(),
        "cdf": fitted.cdf(c),
        "odds": np.exp(special.logit(fitted.sf(c))),
        "prediction": fitted.mean(),
    }


_NODES, _WEIGHTS = np.polynomial.laguerre.laggauss(4)  # exact for a quadratic in the log tail area


def _information(family, arguments, theta):
    """The mean square of the score: a sum over counts, or a quadrature over the log tail area."""
    if isinstance(family, stats.rv_discrete):
        x = np.arange(min(family.support(*arguments(theta))[1], 100) + 1)
        weights, log_density = family.pmf(x, *arguments(theta)), family.logpmf
    else:
        x = family.isf(np.exp(-_NODES), *arguments(theta))
        weights, log_density = _WEIGHTS, family.logpdf
    return weights @ _slope(lambda at: log_density(x[:, None], *arguments(at)), theta) ** 2


def fisher_information(model, n, T, b, **_):
    # The likelihood depends on the data only through T, so any sample with that total will do.
    counts = T // n + (np.arange(n) < T % n)
    family, arguments, x, high = {
        "pareto": (stats.pareto, lambda at: (at,), np.full(int(n), np.exp(T / n)), 20),
        "rayleigh": (stats.rayleigh, lambda at: (0, at), np.full(int(n), np.sqrt(T / n)), 20),
        "alleles": (stats.binom, lambda at: (2, at), counts, 0.99),
        "background": (stats.poisson, lambda at: (at + b,), counts, 20),
    }[model]
    log_density = family.logpmf if x is counts else family.logpdf
    best, se = _peak(_summed(lambda at: log_density(x, *arguments(at))), 0.01, high)
    return {
        "information": lambda theta: _information(family, arguments, theta),
        "theta_hat": best,
        "total": n * _information(family, arguments, best),
        "se": se,
    }


def delta_method(model, theta_hat, se, a, **_):
    g = {
        "log_odds": special.logit,
        "half_life": lambda rate: stats.expon.median(scale=1 / rate),
        "no_flaws": lambda rate: stats.poisson.pmf(0, a * rate),
        "cube": lambda edge: 5 * edge**3,
    }[model]
    return {
        "psi_hat": g(theta_hat),
        "derivative": lambda theta: _slope(g, theta),
        "slope": _slope(g, theta_hat),
        "se_psi": se * abs(_slope(g, theta_hat)),
    }


def normal_mle_se(n, mu_hat, var_hat, **_):
    x = mu_hat + np.sqrt(var_hat) * stats.zscore(np.arange(n))  # one sample with these estimates

    by_sd = _summed(lambda sd: stats.norm.logpdf(x, mu_hat, sd))
    sigma_hat, se_sigma = _peak(by_sd, np.ptp(x) / 5, np.ptp(x) / 2)
    by_mean = _summed(lambda mu: stats.norm.logpdf(x, mu, sigma_hat))
    return {
        "se_mu": _peak(by_mean, min(x), max(x))[1],
        "se_var": _peak(lambda v: by_sd(np.sqrt(v)), var_hat / 2, var_hat * 3)[1],
        "sigma_hat": sigma_hat,
        "se_sigma": se_sigma,
    }
