"""What a calculator does, on a number or on each value of a data set, and summaries of data."""

import math

import numpy as np
from scipy import special

from quizapp.engine.effort import spend
from quizapp.engine.formula import Data
from quizapp.engine.rounding import Precision, nearest, tidy
from quizapp.engine.sampling import LIST_WORK, MAX_SAMPLE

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
    return abs(x)  # type: ignore[return-value]


def rounded(x: Numbers, places: float = 0) -> Numbers:
    """x rounded to `places` decimal places, which may be negative."""
    if isinstance(x, np.ndarray):
        return np.round(x, int(places)) + 0.0
    return tidy(max(nearest(x, int(places)), key=abs))


def signif(x: Numbers, figures: float) -> Numbers:
    """x rounded to `figures` significant figures."""
    if isinstance(x, np.ndarray):
        spend(len(x) * 40)
        return np.array([signif(value, figures) for value in x.tolist()])
    return rounded(x, Precision(int(figures), significant=True).places(x))


def log_gamma(x: Numbers) -> Numbers:
    """The natural logarithm of Γ(x). That of k! is `log_gamma(k + 1)`."""
    return special.gammaln(x) if isinstance(x, np.ndarray) else math.lgamma(x)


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
    return float(len(x))


def total(x: Data) -> float:
    """The sum of the values; of a comparison such as `x > 0`, the number that satisfy it."""
    return float(np.add.reduce(x))


def mean(x: Data) -> float:
    """The sample mean."""
    return total(x) / len(x)


def sd(x: Data) -> float:
    """The sample standard deviation, with divisor n − 1."""
    return math.sqrt(total((x - mean(x)) ** 2) / (len(x) - 1))


def median(x: Data) -> float:
    """The sample median."""
    ordered = np.sort(x)
    return float(ordered[(len(x) - 1) // 2] + ordered[len(x) // 2]) / 2


def at(x: Data, place: float) -> float:
    """The value at a place in a list, counting from 1."""
    if not 1 <= place <= len(x):
        raise ValueError(f"the list has no place {place:g}")
    return float(x[int(place) - 1])


def ordered(x: Data) -> Data:
    """The values from smallest to largest."""
    return np.sort(x)


def sequence(first: float, last: float) -> Data:
    """The list first, first + 1, …, last."""
    if not 0 <= last - first < MAX_SAMPLE:
        raise ValueError(f"a list has 1 to {MAX_SAMPLE} values")
    spend((last - first) * LIST_WORK)
    return np.arange(first, last + 0.5)
