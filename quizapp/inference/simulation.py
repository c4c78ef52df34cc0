"""Repeated sampling, with a row for each observation and a column for each sample.

With the same seed and number of samples, a larger n adds rows and leaves the others as they were.
"""

import math
from collections.abc import Callable, Mapping

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import special

Values = NDArray[np.float64]
Population = Callable[[Generator, tuple[int, int]], Values]

STANDARDISED: Mapping[str, Population] = {  # each has mean 0 and standard deviation 1
    "normal": lambda rng, shape: rng.standard_normal(shape),
    "laplace": lambda rng, shape: rng.laplace(0, math.sqrt(0.5), shape),
    "uniform": lambda rng, shape: rng.uniform(-math.sqrt(3), math.sqrt(3), shape),
    "exponential": lambda rng, shape: rng.standard_exponential(shape) - 1,
}


def bernoulli(p: float) -> Population:
    """Trials that are 1 with probability p, and otherwise 0."""
    return lambda rng, shape: (rng.random(shape) < p).astype(np.float64)


def samples(population: Population, n: int, count: int, seed: int) -> Values:
    """`count` independent samples of size n."""
    return population(np.random.default_rng(seed), (n, count))


def t_test_p_values(x: Values, mu0: float) -> Values:
    """Each sample's two-sided p-value in the one-sample t test."""
    n = len(x)
    t = (x.mean(axis=0) - mu0) / (x.std(axis=0, ddof=1) / math.sqrt(n))
    p: Values = 2 * special.stdtr(n - 1, -np.abs(t))
    return p
