"""The random functions that draw a variant's givens.

With `n`, each draws a sample of that size. With a list for a parameter, one value for each.
"""

from typing import Any

import numpy as np
from numpy.random import Generator

from quizapp.engine.effort import spend
from quizapp.engine.formula import Data, Value

MAX_SAMPLE = 5000
LIST_WORK = 20  # operations for each value of a new list, and what its formula then does to it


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


def poisson(rng: Generator, mean: float, n: float | None = None) -> Value:
    """A Poisson count."""
    return _floats(rng.poisson(mean, _size(n)))


def geometric(rng: Generator, p: float, n: float | None = None) -> Value:
    """The number of trials up to and including the first success."""
    return _floats(rng.geometric(p, _size(n)))


def exponential(rng: Generator, rate: float, n: float | None = None) -> Value:
    """Exponential with this rate, so with mean 1/rate."""
    return _floats(rng.exponential(1 / rate, _size(n)))


def gamma(rng: Generator, shape: float, rate: float, n: float | None = None) -> Value:
    """Gamma with this shape and rate, so with mean shape/rate."""
    return _floats(rng.gamma(shape, 1 / rate, _size(n)))


def multinomial(rng: Generator, trials: float, weights: Data) -> Value:
    """The count in each category, whose probabilities are in proportion to `weights`."""
    return _floats(rng.multinomial(_whole(trials), weights / np.sum(weights)))


def shuffled(rng: Generator, x: Data) -> Value:
    """The values of a list, in a random order."""
    return rng.permutation(np.atleast_1d(x))


def _whole(number: float) -> int:
    if number != int(number):
        raise ValueError(f"{number} is not a whole number")
    return int(number)


def _size(n: float | None) -> int | None:
    if n is not None and not 1 <= n <= MAX_SAMPLE:
        raise ValueError(f"a sample has 1 to {MAX_SAMPLE} values")
    if n is None:
        return None
    spend(n * LIST_WORK)
    return _whole(n)


def _floats(drawn: Any) -> Value:
    return drawn.astype(float) if isinstance(drawn, np.ndarray) else float(drawn)
