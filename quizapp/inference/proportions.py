"""Confidence intervals for a proportion, and how often they really cover it.

A method gives the interval for every count from 0 to n at once. Nothing is clipped to [0, 1].
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import special

from quizapp.inference.distributions import normal_quantile

Values = NDArray[np.float64]
Method = Callable[[int, float], tuple[Values, Values]]


def wald_intervals(n: int, level: float) -> tuple[Values, Values]:
    """The lower and upper limits of p̂ ± z √(p̂(1 − p̂)/n)."""
    estimate = np.arange(n + 1) / n
    margin = normal_quantile((1 + level) / 2) * np.sqrt(estimate * (1 - estimate) / n)
    return estimate - margin, estimate + margin


def wilson_intervals(n: int, level: float) -> tuple[Values, Values]:
    """The lower and upper limits of the p that a score test would not reject."""
    k, z = np.arange(n + 1), normal_quantile((1 + level) / 2)
    centre = (k + z * z / 2) / (n + z * z)
    margin = z * np.sqrt(k * (n - k) / n + z * z / 4) / (n + z * z)
    return centre - margin, centre + margin


def count_probabilities(n: int, p: float | Values) -> Values:
    """P(X = k) for each k from 0 to n, with a row for each p if there are several. 0 < p < 1."""
    k = np.arange(n + 1)
    ways = math.lgamma(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)
    logs = ways + np.multiply.outer(np.log(p), k) + np.multiply.outer(np.log1p(-p), n - k)
    probabilities: Values = np.exp(logs)
    return probabilities


def coverage(method: Method, n: int, level: float, p: Values) -> Values:
    """For each p, the exact probability that the interval holds it."""
    lower, upper = method(n, level)
    holds = (lower <= p[:, None]) & (p[:, None] <= upper)
    covered: Values = (count_probabilities(n, p) * holds).sum(axis=1)
    return covered


def expected_width(method: Method, n: int, level: float, p: float) -> float:
    """The interval's exact mean width."""
    lower, upper = method(n, level)
    return float(count_probabilities(n, p) @ (upper - lower))
