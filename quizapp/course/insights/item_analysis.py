"""Classical statistics of a set's marks: difficulty, discrimination and reliability."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from statistics import correlation, fmean, median, quantiles, variance

MIN_STUDENTS = 10  # with fewer, a correlation says next to nothing
STEADY_STUDENTS = 50  # with fewer, one has a 95% margin of more than about 0.25
BANDS = 10


class Unknown(StrEnum):
    """Why a statistic has no value."""

    TOO_FEW = auto()
    ONE_PROBLEM = auto()
    ALL_ALIKE = auto()
    REST_ALIKE = auto()


@dataclass(frozen=True)
class Distribution:
    counts: Sequence[int]  # in equal bands of 0 to 100%; the last includes 100% and anything above
    mean: float
    median: float
    quartiles: tuple[float, float] | None  # lower and upper, interpolated as by R's default

    @property
    def students(self) -> int:
        return sum(self.counts)


def distribution(percents: Sequence[float]) -> Distribution | None:
    if not percents:
        return None
    counts = [0] * BANDS
    for percent in percents:
        counts[min(int(percent * BANDS // 100), BANDS - 1)] += 1
    quartiles = None
    if len(percents) >= MIN_STUDENTS:
        lower, _, upper = quantiles(percents, method="inclusive")
        quartiles = lower, upper
    return Distribution(counts, fmean(percents), median(percents), quartiles)


def item_rest_correlation(marks: Sequence[int], totals: Sequence[int]) -> float | Unknown:
    """Pearson's, between students' marks on an item and their totals without it.

    Marks are whole numbers, so that having no variance is exact.
    """
    rest = [total - mark for mark, total in zip(marks, totals, strict=True)]
    if len(marks) < MIN_STUDENTS:
        return Unknown.TOO_FEW
    if len(set(marks)) == 1:
        return Unknown.ALL_ALIKE
    if len(set(rest)) == 1:
        return Unknown.REST_ALIKE
    return correlation(marks, rest)


def cronbach_alpha(papers: Sequence[Sequence[int]]) -> float | Unknown:
    """From each student's marks on the same parts. It is unstandardised, and may be negative."""
    if len(papers) < MIN_STUDENTS:
        return Unknown.TOO_FEW
    parts = list(zip(*papers, strict=True))
    if len(parts) < 2:
        return Unknown.ONE_PROBLEM
    of_totals = variance(map(sum, papers))
    if not of_totals:
        return Unknown.ALL_ALIKE
    return len(parts) / (len(parts) - 1) * (1 - sum(map(variance, parts)) / of_totals)
