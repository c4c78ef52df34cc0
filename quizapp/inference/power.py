"""Power and sample size of one-sample z and t tests.

`tail` is 'upper', 'lower' or 'two'. Two-sided power counts both tails.
`effect` is (true mean − null mean) / σ, and `shift` is that times √n.
"""

import math
from bisect import bisect_left
from collections.abc import Callable

from quizapp.inference.distributions import (
    noncentral_t_sf,
    normal_quantile,
    normal_sf,
    t_quantile,
)

MAX_SAMPLE_SIZE = 2**30

_SIGNS = {"upper": (1,), "lower": (-1,), "two": (1, -1)}


def z_power(shift: float, alpha: float, tail: str) -> float:
    """The power of a z or Wald test when the truth is `shift` standard errors above the null."""
    signs = _signs(tail)
    critical = -normal_quantile(alpha / len(signs))
    return sum(normal_sf(critical - sign * shift) for sign in signs)


def t_power(shift: float, df: float, alpha: float, tail: str) -> float:
    """The power of a t test with noncentrality `shift`. `tail` is 'upper', 'lower' or 'two'."""
    signs = _signs(tail)
    critical = -t_quantile(alpha / len(signs), df)
    return sum(noncentral_t_sf(critical, df, sign * shift) for sign in signs)


def z_sample_size(effect: float, alpha: float, power: float, tail: str) -> float:
    """The least n at which a z test has this power against a mean `effect` σ above the null."""
    return _least(1, lambda n: z_power(effect * math.sqrt(n), alpha, tail) >= power)


def t_sample_size(effect: float, alpha: float, power: float, tail: str) -> float:
    """The least n at which a t test has this power against a mean `effect` σ above the null."""
    return _least(2, lambda n: t_power(effect * math.sqrt(n), n - 1, alpha, tail) >= power)


def _signs(tail: str) -> tuple[int, ...]:
    if tail not in _SIGNS:
        raise ValueError("the tail must be 'upper', 'lower' or 'two'")
    return _SIGNS[tail]


def _least(start: int, is_enough: Callable[[int], bool]) -> float:
    low = high = start
    while not is_enough(high):
        if high >= MAX_SAMPLE_SIZE:
            raise ValueError("no sample size gives that power")
        low, high = high + 1, 2 * high
    return float(low + bisect_left(range(low, high), True, key=is_enough))
