"""Tests on counts: the exact binomial test, and tables of counts."""

from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray
from scipy import special

from quizapp.inference.distributions import binomial_at_least, binomial_cdf

MAX_TRIALS = 100_000
_FUZZ = 1 + 1e-7  # probabilities that are equal on paper may differ in their last bits


def binomial_two_sided(k: float, n: float, p: float) -> float:
    """The two-sided exact p-value: the total probability of all counts no likelier than k."""
    counts = np.arange(_trials(n) + 1.0)
    ways = special.gammaln(n + 1) - special.gammaln(counts + 1) - special.gammaln(n - counts + 1)
    chances = np.exp(ways + special.xlogy(counts, p) + special.xlog1py(n - counts, -p))
    if not 0 <= k <= n:
        raise ValueError("the count must be between 0 and n")
    return min(float(chances[chances <= chances[int(k)] * _FUZZ].sum()), 1.0)


def binomial_upper_cutoff(n: float, p: float, alpha: float) -> float:
    """The least c with P(X ≥ c) ≤ alpha. It is n + 1 if no count is that extreme."""
    counts = range(_trials(n) + 2)
    return float(bisect_left(counts, True, key=lambda c: binomial_at_least(c, n, p) <= alpha))


def binomial_lower_cutoff(n: float, p: float, alpha: float) -> float:
    """The greatest c with P(X ≤ c) ≤ alpha. It is −1 if no count is that extreme."""
    counts = range(_trials(n) + 1)
    return bisect_left(counts, True, key=lambda c: binomial_cdf(c, n, p) > alpha) - 1.0


def expected_counts(counts: NDArray[np.float64], columns: float) -> NDArray[np.float64]:
    """Row total × column total / grand total, for a table that is listed row by row."""
    table = counts.reshape(-1, int(columns))
    expected: NDArray[np.float64] = np.outer(table.sum(1), table.sum(0)).ravel() / table.sum()
    return expected


def _trials(n: float) -> int:
    if not 0 <= n <= MAX_TRIALS or n != int(n):
        raise ValueError(f"n must be a whole number up to {MAX_TRIALS:,}")
    return int(n)
