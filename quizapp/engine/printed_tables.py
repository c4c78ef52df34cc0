"""Statistical tables, laid out as in the back of a textbook."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from quizapp.engine.rounding import Precision, show
from quizapp.inference import distributions as d

MAX_TRIALS = 100

_CHI_SQUARE_AREAS = (0.995, 0.99, 0.975, 0.95, 0.9, 0.1, 0.05, 0.025, 0.01, 0.005, 0.001)
_T_AREAS = (0.1, 0.05, 0.025, 0.02, 0.0125, 0.01, 0.005, 0.0025, 0.001, 0.0005)
_CHANCES = (0.05, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9, 0.95)
_DF = (*range(1, 31), 40, 50, 60, 70, 80, 90, 100, 120)

Headings = Mapping[str, float]


@dataclass(frozen=True)
class Table:
    caption: str
    corner: str
    columns: Sequence[str]
    rows: Mapping[str, Sequence[str]]


@cache
def normal() -> Table:
    return _table(
        "P(Z ≤ z), where z is the row plus the column. For a negative z, take the entry for "
        "its absolute value from 1.",
        "z",
        {f"{tenths / 10:.1f}": tenths / 10 for tenths in range(36)},
        {f".0{hundredths}": hundredths / 100 for hundredths in range(10)},
        lambda row, column: d.normal_cdf(row + column),
        places=4,
    )


@cache
def t() -> Table:
    return _table(
        "The t with the column's area to its right. The last row is the standard normal.",
        "df",
        {**_headings(_DF), "∞": float("inf")},
        _headings(_T_AREAS),
        lambda df, area: -d.t_quantile(area, df),
        places=3,
    )


@cache
def chi_square() -> Table:
    return _table(
        "The χ² with the column's area to its right.",
        "df",
        _headings(_DF),
        _headings(_CHI_SQUARE_AREAS),
        lambda df, area: d.chi2_upper_quantile(area, df),
        places=3,
    )


def binomial(n: int) -> Table:
    return _table(
        f"P(X ≤ k) in {n} trials, each with the column's chance of success.",
        "k",
        _headings(range(n + 1)),
        _headings(_CHANCES),
        lambda k, p: d.binomial_cdf(k, n, p),
        places=4,
    )


def _headings(values: Sequence[float]) -> Headings:
    return {show(value): value for value in values}


def _table(
    caption: str,
    corner: str,
    rows: Headings,
    columns: Headings,
    entry: Callable[[float, float], float],
    places: int,
) -> Table:
    printed = Precision(places).show
    cells = {
        heading: [printed(entry(row, column)) for column in columns.values()]
        for heading, row in rows.items()
    }
    return Table(caption, corner, list(columns), cells)
