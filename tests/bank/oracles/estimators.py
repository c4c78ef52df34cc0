"""Properties of estimators, by numerical integration, simulation, search and statsmodels."""

from functools import cache

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.polynomial.hermite_e import hermegauss
from scipy import integrate, linalg, optimize, stats

# Gauss-Hermite quadrature: `_WEIGHTS @ f(_NODES)` is E f(Z) for a standard normal Z.
_NODES, _WEIGHTS = hermegauss(8)
_WEIGHTS /= _WEIGHTS.sum()


def _errors(estimates, chances, truth):
    """The moments of an estimator that takes these values with these probabilities."""
    expected = np.average(estimates, weights=chances)
    return {
        "expected": expected,
        "bias": expected - truth,
        "variance": np.average((estimates - expected) ** 2, weights=chances),
        "mse": np.average((estimates - truth) ** 2, weights=chances),
    }


def _on_grid(density, low, high):
    """A continuous distribution as values and probabilities, by Gauss-Legendre quadrature."""
    nodes, weights = _legendre()
    values = low + (high - low) * (nodes + 1) / 2
    return values, weights * density(values)


@cache
def _legendre():
    return np.polynomial.legendre.leggauss(300)


def sample_mean_moments(x, p, n, **_):
    total = np.polynomial.polynomial.polypow(p, int(n))  # the n-fold convolution
    mean = _errors(x[0] + np.arange(len(total)) / n, total, 0)
    return {
        "mu": mean["expected"],
        "variance": _errors(x, p, 0)["variance"],
        "var_mean": mean["variance"],
        "se": np.sqrt(mean["variance"]),
    }


def shrinkage_mse(n, sigma, w, m, mu, **_):
    means = mu + _NODES * sigma / np.sqrt(n)
    shrunk, plain = _errors(m + w * (means - m), _WEIGHTS, mu), _errors(means, _WEIGHTS, mu)
    better = "shrunk" if shrunk["mse"] < plain["mse"] else "plain"
    return shrunk | {"mse_mean": plain["mse"], "better": better}


def weighted_mse(n1, n2, sigma, d, w, **_):
    mu = 50  # any value would do
    good, cheap = np.meshgrid(mu + _NODES * sigma / n1**0.5, mu + d + _NODES * sigma / n2**0.5)

    def errors(weight):
        return _errors(weight * good + (1 - weight) * cheap, np.outer(_WEIGHTS, _WEIGHTS), mu)

    return errors(w) | {"best": optimize.minimize_scalar(lambda each: errors(each)["mse"]).x}


def mse_formulas(model, a, k, v, **_):
    def distribution(n, theta):
        if model == "uniform":
            longest, chances = _on_grid(stats.beta(n, 1, scale=theta).pdf, 0, theta)
            return (n + a) / (n + k) * longest, chances
        totals, chances = total(n, theta)
        return (totals + a) / (n + k), chances

    def total(n, theta):
        counts = np.arange(150)
        if model == "bernoulli":
            return counts, stats.binom.pmf(counts, n, theta)
        if model == "poisson":
            return counts, stats.poisson.pmf(counts, n * theta)
        if model == "normal":
            return n * theta + np.sqrt(n * v) * _NODES, _WEIGHTS
        return _on_grid(stats.gamma(n, scale=theta).pdf, 0, 100 * theta)

    def answer(name):
        return lambda n, theta: _errors(*distribution(n, theta), theta)[name]

    return {name: answer(name) for name in ("expected", "bias", "variance", "mse")}


@cache
def _simulated_variance_mle(n):
    """The MLE in each of many standard normal samples."""
    return np.random.default_rng(n).standard_normal((200_000, n)).var(axis=1)


def variance_mle_bias(n, sigma, reported, **_):
    estimates = sigma**2 * _simulated_variance_mle(int(n))
    errors = estimates - sigma**2
    sample = stats.zscore(np.arange(n)) * np.sqrt(reported)  # its MLE is the one reported

    def mean_of(values):
        return pytest.approx(values.mean(), abs=4 * values.std() / np.sqrt(len(values)))

    return {
        "expected": mean_of(estimates),
        "bias": mean_of(errors),
        "mse": mean_of(errors**2),
        "corrected": stats.tvar(sample),
    }


@cache
def _median_variance():
    """n times the variance of a standard normal median, from its exact density at a huge n."""
    half = 50_000_000
    n = 2 * half - 1

    def density(t):
        return stats.beta.pdf(stats.norm.cdf(t), half, half) * stats.norm.pdf(t)

    return n * _errors(*_on_grid(density, -12 / n**0.5, 12 / n**0.5), 0)["variance"]


def median_efficiency(n, sigma, **_):
    var_mean = _errors(_NODES * sigma / np.sqrt(n), _WEIGHTS, 0)["variance"]
    sizes = np.arange(1, 1000)
    var_median = sigma**2 * _median_variance()
    return {
        "var_mean": var_mean,
        "peak": stats.norm.pdf(0, scale=sigma),
        "var_median": var_median / n,
        "efficiency": var_mean / (var_median / n),
        "needed": sizes[var_median / sizes <= var_mean][0],
    }


def best_weights(x1, x2, x3, sigma1, sigma2, sigma3, **_):
    covariance = np.diag([sigma1, sigma2, sigma3]) ** 2

    def variance(weights):
        return weights @ covariance @ weights

    def spread(free):
        return np.sqrt(covariance) @ [*free, 1 - sum(free)]

    w1, w2 = optimize.least_squares(spread, [0.3, 0.3], method="lm", jac="3-point").x
    fit = sm.GLS([x1, x2, x3], np.ones(3), sigma=covariance).fit(cov_type="fixed scale")
    return {
        "w1": w1,
        "w2": w2,
        "w3": 1 - w1 - w2,
        "mu_hat": fit.params[0],
        "se": fit.bse[0],
        "se_plain": np.sqrt(variance(np.full(3, 1 / 3))),
    }


def error_probability(n, sigma, a, alpha, **_):
    se = np.linalg.norm(np.full(int(n), sigma / n))
    sizes = np.arange(1, 2000)
    chances = stats.halfnorm.sf(a, scale=sigma / np.sqrt(sizes))
    return {
        "se": se,
        "p": 1 - integrate.fixed_quad(stats.norm.pdf, -a, a, (0, se), n=30)[0],
        "critical": stats.halfnorm.isf(alpha),
        "needed": sizes[chances <= alpha][0],
    }


def least_squares(x, y, x0, **_):
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    b0, b1 = fit.params
    return {"b0": b0, "b1": b1, "fitted": fit.predict([1, x0])[0], "rss": fit.ssr}


def _fit_to_data_with(n, xbar, sxx, slope, rss):
    """A regression on data that are built to have these summaries."""
    along, across = linalg.null_space(np.ones((1, int(n)))).T[:2]
    x = xbar + np.sqrt(sxx) * along
    return sm.OLS(slope * x + np.sqrt(rss) * across, sm.add_constant(x)).fit()


def regression_se(n, xbar, sxx, syy, rss, **_):
    fit = _fit_to_data_with(n, xbar, sxx, np.sqrt((syy - rss) / sxx), rss)
    assert fit.centered_tss == pytest.approx(syy)
    se_intercept, se_slope = fit.bse
    return {
        "s": np.sqrt(fit.scale),
        "se_slope": se_slope,
        "se_intercept": se_intercept,
        "r_squared": fit.rsquared,
    }


def slope_test(n, slope, se, null, tail, alpha, **_):
    fit = _fit_to_data_with(n, 0, 1, slope - null, se**2 * (n - 2))
    assert fit.bse[1] == pytest.approx(se)
    side = {"upper": "greater", "lower": "less", "two": "two-sided"}[tail]
    p = stats.linregress(fit.model.exog[:, 1], fit.model.endog, alternative=side).pvalue
    return {"t": fit.tvalues[1], "df": fit.df_resid, "p": p, "reject": p <= alpha}
