"""Densities, areas and quantiles of the standard distributions.

`cdf` is the area to the left, `sf` the area to the right, and `quantile(p)` has area p to its left.
These call `scipy.special`, which is some thirty times as fast as `scipy.stats` on one value.
"""

import math

from scipy import special
from scipy.special import cython_special  # the same code, without numpy's wrapping


def normal_pdf(x: float, mean: float = 0, sd: float = 1) -> float:
    """The normal density; standard unless a mean and a standard deviation are given."""
    return math.exp(-(((x - mean) / sd) ** 2) / 2) / (sd * math.sqrt(math.tau))


def normal_cdf(z: float) -> float:
    """P(Z ≤ z) for a standard normal Z."""
    return float(special.ndtr(z))


def normal_sf(z: float) -> float:
    """P(Z > z) for a standard normal Z."""
    return float(special.ndtr(-z))


def normal_quantile(p: float) -> float:
    """The z with P(Z ≤ z) = p for a standard normal Z."""
    return float(special.ndtri(p))


def t_pdf(t: float, df: float) -> float:
    """The density of Student's t with `df` degrees of freedom."""
    scale = math.exp(math.lgamma((df + 1) / 2) - math.lgamma(df / 2)) / math.sqrt(df * math.pi)
    return scale * math.pow(1 + t * t / df, -(df + 1) / 2)


def t_cdf(t: float, df: float) -> float:
    """P(T ≤ t) for Student's t with `df` degrees of freedom."""
    return float(cython_special.stdtr(float(df), float(t)))


def t_sf(t: float, df: float) -> float:
    """P(T > t) for Student's t with `df` degrees of freedom."""
    return float(cython_special.stdtr(float(df), -float(t)))


def t_quantile(p: float, df: float) -> float:
    """The t with P(T ≤ t) = p for Student's t with `df` degrees of freedom."""
    return float(special.stdtrit(df, p))


def noncentral_t_sf(t: float, df: float, ncp: float) -> float:
    """P(T > t) for the noncentral t with `df` degrees of freedom and noncentrality `ncp`."""
    area = float(special.nctdtr(df, -ncp, -t))
    # scipy gives nan far out in either tail, where the area is 0 or 1 to double precision.
    return float(ncp > t) if math.isnan(area) and df > 0 and math.isfinite(t + ncp) else area


def chi2_pdf(x: float, df: float) -> float:
    """The density of χ² with `df` degrees of freedom."""
    return gamma_pdf(x, df / 2, 0.5)


def chi2_cdf(x: float, df: float) -> float:
    """P(X ≤ x) for χ² with `df` degrees of freedom."""
    return float(special.chdtr(df, max(x, 0)))


def chi2_sf(x: float, df: float) -> float:
    """P(X > x) for χ² with `df` degrees of freedom."""
    return float(special.chdtrc(df, max(x, 0)))


def chi2_quantile(p: float, df: float) -> float:
    """The x with P(X ≤ x) = p for χ² with `df` degrees of freedom."""
    return 2 * float(special.gammaincinv(df / 2, p))


def chi2_upper_quantile(alpha: float, df: float) -> float:
    """The x with P(X > x) = alpha for χ² with `df` degrees of freedom."""
    return float(special.chdtri(df, alpha))


def gamma_pdf(x: float, shape: float, rate: float) -> float:
    """The gamma density, with a rate, not a scale. Shape 1 gives the exponential."""
    if x < 0:
        return 0.0
    return rate * math.exp(special.xlogy(shape - 1, rate * x) - rate * x - math.lgamma(shape))


def binomial_pmf(k: float, n: float, p: float) -> float:
    """P(X = k) for the number of successes in n trials."""
    if not 0 <= k <= n:
        return 0.0
    ways = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
    return math.exp(ways + special.xlogy(k, p) + special.xlog1py(n - k, -p))


def binomial_cdf(k: float, n: float, p: float) -> float:
    """P(X ≤ k) for the number of successes in n trials."""
    return binomial_at_least(n - math.floor(k), n, 1 - p)


def binomial_at_least(k: float, n: float, p: float) -> float:
    """P(X ≥ k), with k itself included, for the number of successes in n trials."""
    k = math.ceil(k)
    return float(special.betainc(k, n - k + 1, p)) if 0 < k <= n else float(k <= 0)


def poisson_pmf(k: float, mean: float) -> float:
    """P(X = k) for a Poisson count."""
    return math.exp(special.xlogy(k, mean) - mean - math.lgamma(k + 1)) if k >= 0 else 0.0
