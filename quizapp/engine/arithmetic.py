"""What a calculator does, on a number or on each value of a data set, and summaries of data."""

import math

import numpy as np

from quizapp.engine.formula import Data
from quizapp.engine.rounding import nearest, tidy

Numbers = float | Data


def sqrt(x: Numbers) -> Numbers:
    """The square root."""
    return np.sqrt(x) if isinstance(x, np.ndarray) else math.sqrt(x)


def log(x: Numbers) -> Numbers:
    """The natural logarithm."""
    return np.log(x) if isinstance(x, np.ndarray) else math.log(x)


def exp(x: Numbers) -> Numbers:
    """e to the power x."""
    return np.exp(x) if isinstance(x, np.ndarray) else math.exp(x)


def absolute(x: Numbers) -> Numbers:
    """The absolute value."""
    return np.abs(x) if isinstance(x, np.ndarray) else abs(x)


def rounded(x: Numbers, places: float = 0) -> Numbers:
    """x rounded to `places` decimal places, which may be negative."""
    if isinstance(x, np.ndarray):
        return np.round(x, int(places)) + 0.0
    return tidy(max(nearest(x, int(places)), key=abs))


def ceil(x: float) -> float:
    """The least whole number at or above x."""
    return float(math.ceil(tidy(x)))


def floor(x: float) -> float:
    """The greatest whole number at or below x."""
    return float(math.floor(tidy(x)))


def least(*values: Numbers) -> float:
    """The smallest of the arguments, or of a data set."""
    return float(min(v.min() if isinstance(v, np.ndarray) else v for v in values))


def greatest(*values: Numbers) -> float:
    """The largest of the arguments, or of a data set."""
    return float(max(v.max() if isinstance(v, np.ndarray) else v for v in values))


def count(x: Data) -> float:
    """The number of values."""
    return float(len(_data(x)))


def total(x: Data) -> float:
    """The sum of the values; of a comparison such as `x > 0`, the number that satisfy it."""
    return float(np.add.reduce(_data(x)))


def mean(x: Data) -> float:
    """The sample mean."""
    return total(x) / len(x)


def sd(x: Data) -> float:
    """The sample standard deviation, with divisor n − 1."""
    return math.sqrt(total((x - mean(x)) ** 2) / (len(x) - 1))


def _data(x: Data) -> Data:
    if not isinstance(x, np.ndarray):
        raise TypeError("it needs a list of numbers")
    return x
