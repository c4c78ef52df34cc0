"""Tests on counts: the exact binomial test, and tables of counts."""

from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from quizapp.inference.distributions import binomial_at_least, binomial_cdf, binomial_pmf

MAX_TRIALS = 10**9
_FUZZ = 1 + 1e-7  # probabilities that are equal on paper may differ in their last bits


def binomial_two_sided(k: float, n: float, p: float) -> float:
    """The two-sided exact p-value: the total probability of all counts no likelier than k."""
    if not 0 <= k <= _trials(n):
        raise ValueError("the count must be between 0 and n")
    observed, mode = binomial_pmf(k, n, p) * _FUZZ, min(int((n + 1) * p), int(n))

    # The probabilities rise to the mode and then fall, so the likelier counts are one run.
    first = bisect_left(range(mode + 1), True, key=lambda j: binomial_pmf(j, n, p) > observed)
    if first > mode:
        return 1.0
    rest = range(mode, int(n) + 1)
    after = mode + bisect_left(rest, True, key=lambda j: binomial_pmf(j, n, p) <= observed)
    return binomial_cdf(first - 1, n, p) + binomial_at_least(after, n, p)


def binomial_upper_cutoff(n: float, p: float, alpha: float) -> float:
    """The least c with P(X ≥ c) ≤ alpha. It is n + 1 if no count is that extreme."""
    counts, level = range(_trials(n) + 2), alpha * _FUZZ
    return float(bisect_left(counts, True, key=lambda c: binomial_at_least(c, n, p) <= level))


def binomial_lower_cutoff(n: float, p: float, alpha: float) -> float:
    """The greatest c with P(X ≤ c) ≤ alpha. It is −1 if no count is that extreme."""
    counts, level = range(_trials(n) + 1), alpha * _FUZZ
    return bisect_left(counts, True, key=lambda c: binomial_cdf(c, n, p) > level) - 1.0


def expected_counts(counts: NDArray[np.float64], columns: float) -> NDArray[np.float64]:
    """Row total × column total / grand total, for a table that is listed row by row."""
    table = counts.reshape(-1, int(columns))
    expected: NDArray[np.float64] = np.outer(table.sum(1), table.sum(0)).ravel() / table.sum()
    return expected


def _trials(n: float) -> int:
    if not 0 <= n <= MAX_TRIALS or n != int(n):
        raise ValueError(f"n must be a whole number up to {MAX_TRIALS:,}")
    return int(n)
