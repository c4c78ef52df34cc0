"""The random functions that draw a variant's givens. With `n`, each draws a sample of that size."""

from typing import Any

import numpy as np
from numpy.random import Generator

from quizapp.engine.formula import Value

MAX_SAMPLE = 5000


def choice(rng: Generator, *options: Value) -> Value:
    """One of the arguments, or one value of a single list, all equally likely."""
    if len(options) == 1 and isinstance(values := options[0], np.ndarray):
        return float(values[rng.integers(len(values))])
    return options[rng.integers(len(options))]


def integer(rng: Generator, low: float, high: float, n: float | None = None) -> Value:
    """A whole number from `low` to `high`, both included."""
    return _floats(rng.integers(_whole(low), _whole(high), _size(n), endpoint=True))


def uniform(rng: Generator, low: float, high: float, n: float | None = None) -> Value:
    """Uniform between `low` and `high`."""
    return _floats(rng.uniform(low, high, _size(n)))


def normal(rng: Generator, mean: float, sd: float, n: float | None = None) -> Value:
    """Normal with this mean and standard deviation."""
    return _floats(rng.normal(mean, sd, _size(n)))


def binomial(rng: Generator, trials: float, p: float, n: float | None = None) -> Value:
    """The number of successes in `trials` trials."""
    return _floats(rng.binomial(_whole(trials), p, _size(n)))


def _whole(number: float) -> int:
    if number != int(number):
        raise ValueError(f"{number} is not a whole number")
    return int(number)


def _size(n: float | None) -> int | None:
    if n is not None and not 1 <= n <= MAX_SAMPLE:
        raise ValueError(f"a sample has 1 to {MAX_SAMPLE} values")
    return None if n is None else _whole(n)


def _floats(drawn: Any) -> Value:
    return drawn.astype(float) if isinstance(drawn, np.ndarray) else float(drawn)
