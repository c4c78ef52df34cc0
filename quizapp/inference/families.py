"""Four distributions as objects with one interface, for code that treats them alike."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from dataclasses import dataclass

from quizapp.inference import counts
from quizapp.inference import distributions as d


class Distribution(ABC):
    discrete = False
    symmetric = False

    @property
    def letter(self) -> str:
        """What a variable with this distribution is usually called."""
        return "X"

    @abstractmethod
    def density(self, x: float) -> float:
        """The density or, for a count, the probability of x."""

    @abstractmethod
    def at_most(self, x: float) -> float: ...

    @abstractmethod
    def at_least(self, x: float) -> float: ...

    @abstractmethod
    def quantile(self, p: float) -> float:
        """The least x with P(X ≤ x) ≥ p."""

    def cutoffs(self, tail: float) -> tuple[float, float]:
        """The ends of the largest lower and upper tails that each hold at most `tail`."""
        low = self.quantile(tail)
        return low, 2 * self.quantile(0.5) - low

    def between(self, low: float, high: float) -> float:
        """P(low ≤ X ≤ high), from the nearer tail, so that a small area keeps its digits."""
        if low == -math.inf:
            return self.at_most(high)
        if high == math.inf:
            return self.at_least(low)
        if self.discrete:
            low, high = math.ceil(low), math.floor(high)
        if low > self.quantile(0.5):
            return max(self.at_least(low) - self.at_least(high + self.discrete), 0.0)
        return max(self.at_most(high) - self.at_most(low - self.discrete), 0.0)


@dataclass(frozen=True)
class Normal(Distribution):
    mean: float = 0
    sd: float = 1
    symmetric = True

    @property
    def letter(self) -> str:
        return "Z" if (self.mean, self.sd) == (0, 1) else "X"

    def density(self, x: float) -> float:
        return d.normal_pdf(x, self.mean, self.sd)

    def at_most(self, x: float) -> float:
        return d.normal_cdf((x - self.mean) / self.sd)

    def at_least(self, x: float) -> float:
        return d.normal_sf((x - self.mean) / self.sd)

    def quantile(self, p: float) -> float:
        return self.mean + self.sd * d.normal_quantile(p)


@dataclass(frozen=True)
class StudentT(Distribution):
    df: float
    symmetric = True

    @property
    def letter(self) -> str:
        return "T"

    def density(self, x: float) -> float:
        return d.t_pdf(x, self.df)

    def at_most(self, x: float) -> float:
        return d.t_cdf(x, self.df)

    def at_least(self, x: float) -> float:
        return d.t_sf(x, self.df)

    def quantile(self, p: float) -> float:
        return 0.0 if p == 0.5 else d.t_quantile(p, self.df)


@dataclass(frozen=True)
class ChiSquare(Distribution):
    df: float

    def density(self, x: float) -> float:
        return d.chi2_pdf(x, self.df)

    def at_most(self, x: float) -> float:
        return d.chi2_cdf(x, self.df)

    def at_least(self, x: float) -> float:
        return d.chi2_sf(x, self.df)

    def quantile(self, p: float) -> float:
        return d.chi2_quantile(p, self.df)

    def cutoffs(self, tail: float) -> tuple[float, float]:
        return self.quantile(tail), d.chi2_upper_quantile(tail, self.df)


@dataclass(frozen=True)
class Binomial(Distribution):
    n: float
    p: float
    discrete = True

    def density(self, x: float) -> float:
        return d.binomial_pmf(x, self.n, self.p)

    def at_most(self, x: float) -> float:
        return d.binomial_cdf(x, self.n, self.p)

    def at_least(self, x: float) -> float:
        return d.binomial_at_least(x, self.n, self.p)

    def quantile(self, p: float) -> float:
        return float(bisect_left(range(int(self.n)), True, key=lambda k: self.at_most(k) >= p))

    def cutoffs(self, tail: float) -> tuple[float, float]:
        arguments = self.n, self.p, tail
        return counts.binomial_lower_cutoff(*arguments), counts.binomial_upper_cutoff(*arguments)
