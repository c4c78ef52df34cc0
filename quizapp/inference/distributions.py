"""Areas and quantiles of the standard distributions.

`cdf` is the area to the left, `sf` the area to the right, and `quantile(p)` has area p to its left.
These call `scipy.special`, which is some thirty times as fast as `scipy.stats` on one value.
"""

from scipy import special


def normal_cdf(z: float) -> float:
    """P(Z ≤ z) for a standard normal Z."""
    return float(special.ndtr(z))


def normal_sf(z: float) -> float:
    """P(Z > z) for a standard normal Z."""
    return float(special.ndtr(-z))


def normal_quantile(p: float) -> float:
    """The z with P(Z ≤ z) = p for a standard normal Z."""
    return float(special.ndtri(p))


def t_cdf(t: float, df: float) -> float:
    """P(T ≤ t) for Student's t with `df` degrees of freedom."""
    return float(special.stdtr(df, t))


def t_sf(t: float, df: float) -> float:
    """P(T > t) for Student's t with `df` degrees of freedom."""
    return float(special.stdtr(df, -t))


def t_quantile(p: float, df: float) -> float:
    """The t with P(T ≤ t) = p for Student's t with `df` degrees of freedom."""
    return float(special.stdtrit(df, p))
