"""The statistic −2 log λ in five models, and its exact upper tail under the null hypothesis.

Wilks' theorem approximates that tail by χ² with one degree of freedom. Every test is two-sided.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from quizapp.inference.distributions import chi2_cdf, chi2_sf, t_sf
from quizapp.inference.proportions import count_probabilities
from quizapp.inference.simulation import STANDARDISED, Population, Values, bernoulli

BERNOULLI_P0 = 0.3


@dataclass(frozen=True)
class RatioTest:
    null: Population
    statistic: Callable[[Values], Values]  # of each column
    size: Callable[[float, int], float]  # P(statistic ≥ cutoff), given a positive cutoff and n


def _unknown_sigma_size(cutoff: float, n: int) -> float:
    """The statistic is n log(1 + t²/(n − 1))."""
    return 2 * t_sf(math.sqrt((n - 1) * math.expm1(cutoff / n)), n - 1)


def _exponential_statistic(x: Values) -> Values:
    mean: Values = x.mean(axis=0)
    return 2 * len(x) * (mean - 1 - np.log(mean))


def _exponential_size(cutoff: float, n: int) -> float:
    """Lambert's W gives the two means that reach the cutoff, and 2n x̄ is χ² on 2n degrees."""
    argument = -math.exp(-1 - cutoff / (2 * n))
    low, high = (-float(special.lambertw(argument, branch).real) for branch in (0, -1))
    return chi2_cdf(2 * n * low, 2 * n) + chi2_sf(2 * n * high, 2 * n)


def _count_statistic(k: Values, n: int) -> Values:
    expected = n * BERNOULLI_P0
    half = special.rel_entr(k, expected) + special.rel_entr(n - k, n - expected)
    return np.maximum(2 * half, 0).astype(float)  # rounding can leave it a hair below 0


def _bernoulli_size(cutoff: float, n: int) -> float:
    rejected = _count_statistic(np.arange(n + 1, dtype=np.float64), n) >= cutoff
    return float(count_probabilities(n, BERNOULLI_P0)[rejected].sum())


KNOWN_SIGMA = RatioTest(  # μ = 0, with σ = 1
    STANDARDISED["normal"],
    lambda x: len(x) * x.mean(axis=0) ** 2,
    lambda cutoff, _: chi2_sf(cutoff, 1),
)
UNKNOWN_SIGMA = RatioTest(  # μ = 0
    STANDARDISED["normal"],
    lambda x: len(x) * np.log1p(x.mean(axis=0) ** 2 / x.var(axis=0)),
    _unknown_sigma_size,
)
EXPONENTIAL = RatioTest(  # the rate is 1
    lambda rng, shape: rng.standard_exponential(shape), _exponential_statistic, _exponential_size
)
BERNOULLI = RatioTest(
    bernoulli(BERNOULLI_P0), lambda x: _count_statistic(x.sum(axis=0), len(x)), _bernoulli_size
)
UNIFORM = RatioTest(  # on (0, θ) with θ = 1. The theorem fails: it is χ² on two degrees at every n.
    lambda rng, shape: rng.random(shape),
    lambda x: -2 * len(x) * np.log(x.max(axis=0)),
    lambda cutoff, _: chi2_sf(cutoff, 2),
)
