"""Log-likelihoods of independent samples, and the estimates that need a numerical search.

Logarithms are natural, constants are included, and 0 log 0 is 0, so boundaries have a value.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import special

Sample = NDArray[np.float64]

# From here on the textbook forms subtract huge, nearly equal terms, so Stirling's series is used.
_LARGE = 1e5


def bernoulli_loglik(k: float, n: float, p: float) -> float:
    """Of one sequence of n trials with k successes, so with no binomial coefficient."""
    return float(special.xlogy(k, p) + special.xlog1py(n - k, -p))


def binomial_loglik(x: Sample, trials: float, p: float) -> float:
    """Of counts of successes, each out of `trials`."""
    if trials > _LARGE:  # a binomial is two Poisson counts, given their total
        both = _log_poisson(x, trials * p) + _log_poisson(trials - x, trials * (1 - p))
        return float((both - _log_poisson(np.array([trials]), trials)).sum())
    ways = math.lgamma(trials + 1) - special.gammaln(x + 1) - special.gammaln(trials - x + 1)
    return float(ways.sum()) + bernoulli_loglik(float(x.sum()), trials * len(x), p)


def poisson_loglik(x: Sample, mean: float) -> float:
    """Of Poisson counts."""
    if mean > _LARGE:
        return float(_log_poisson(x, mean).sum())
    return float(special.xlogy(x.sum(), mean) - len(x) * mean - special.gammaln(x + 1).sum())


def normal_loglik(x: Sample, mean: float, variance: float) -> float:
    """Of a normal sample. The last argument is the variance, not the standard deviation."""
    squares = float(((x - mean) ** 2).sum())
    return -len(x) / 2 * math.log(math.tau * variance) - squares / (2 * variance)


def gamma_loglik(x: Sample, shape: float, rate: float) -> float:
    """Of a gamma sample, with a rate, not a scale. Shape 1 gives the exponential."""
    if shape > _LARGE:
        return float((_log_poisson(np.full(len(x), shape - 1), rate * x) + math.log(rate)).sum())
    constant = len(x) * (shape * math.log(rate) - math.lgamma(shape))
    return float(constant + special.xlogy(shape - 1, x).sum() - rate * x.sum())


def gamma_shape_mle(x: Sample) -> float:
    """The MLE of a gamma shape when the rate is unknown too. The rate's is this over the mean."""
    ratio = x / x.mean()
    gap = float((ratio - 1 - np.log(ratio)).mean())  # log of the mean, less the mean of the logs
    if not 0 < gap < math.inf:
        raise ValueError("the values must be positive, and not all equal")

    # Newton's method on log(a) − ψ(a) = gap. The left side is convex and above 1/(2a),
    # so from this start the steps rise to the root without passing it.
    shape = 1 / (2 * gap)
    if shape > _LARGE:
        return shape + 1 / 6
    for _ in range(100):
        step = (math.log(shape) - float(special.psi(shape)) - gap) / _excess_information(shape)
        shape += step
        if step < 1e-13 * shape:
            break
    return shape


def gamma_shape_se(shape: float, n: float) -> float:
    """The standard error of that estimate, from the inverse of the Fisher information."""
    return 1 / math.sqrt(n * _excess_information(shape))


def gamma_rate_se(shape: float, rate: float, n: float) -> float:
    """The standard error of a gamma rate's MLE, when the shape is estimated too."""
    return rate * math.sqrt(1 / (n * shape) + (gamma_shape_se(shape, n) / shape) ** 2)


def _excess_information(shape: float) -> float:
    """ψ′(a) − 1/a: one observation's information on the shape, once the rate is allowed for."""
    if shape > _LARGE:
        return 1 / (2 * shape**2) + 1 / (6 * shape**3)
    return float(special.zeta(2, shape)) - 1 / shape


@np.errstate(all="ignore")
def _log_poisson(k: Sample, mean: float | Sample) -> Sample:
    """log P(X = k), accurate however large the count."""
    deviance = k * np.log1p((k - mean) / mean) - (k - mean)
    stirling = -deviance - np.log(math.tau * k) / 2 - 1 / (12 * k)
    return np.where(k > 1000, stirling, special.xlogy(k, mean) - mean - special.gammaln(k + 1))
