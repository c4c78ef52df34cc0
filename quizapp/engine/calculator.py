"""A statistical calculator: a region's probability, or the region that has a probability."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from quizapp.engine import answers, chart, typed
from quizapp.engine.chart import Axis, Point, Series, Style
from quizapp.engine.effort import Allowance
from quizapp.engine.rounding import Precision, show
from quizapp.errors import QuizappError
from quizapp.inference.families import Binomial, ChiSquare, Distribution, Normal, StudentT

LEAST_PROBABILITY = 1e-12
_POINTS = 120
_DIGITS = Precision(6, significant=True)


class Misentered(QuizappError):
    def __init__(self, message: str, field: str) -> None:
        super().__init__(message)
        self.field = field


class Region(StrEnum):
    LEFT = auto()
    RIGHT = auto()
    OUTSIDE = auto()
    BETWEEN = auto()


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str
    usual: str
    least: float
    most: float
    whole: bool = False


@dataclass(frozen=True)
class Family:
    title: str
    make: type[Distribution]
    parameters: tuple[Parameter, ...]


_DF = Parameter("df", "Degrees of freedom", "10", 1, 1e6)
FAMILIES = {
    "normal": Family(
        "Normal",
        Normal,
        (
            Parameter("mean", "Mean", "0", -1e9, 1e9),
            Parameter("sd", "Standard deviation", "1", 1e-6, 1e9),
        ),
    ),
    "t": Family("t", StudentT, (_DF,)),
    "chi-square": Family("χ²", ChiSquare, (_DF,)),
    "binomial": Family(
        "Binomial",
        Binomial,
        (
            Parameter("n", "Trials, n", "20", 1, 1e6, whole=True),
            Parameter("p", "Chance of success, p", "0.5", 1e-9, 1 - 1e-9),
        ),
    ),
}


@dataclass(frozen=True)
class Event:
    """The variable falls in one of these closed intervals."""

    distribution: Distribution
    spans: Sequence[tuple[float, float]]

    @property
    def probability(self) -> float:
        return min(sum(self.distribution.between(*span) for span in self.spans), 1.0)

    def __str__(self) -> str:
        return f"P({' or '.join(map(self._worded, self.spans))}) = {_shown(self.probability)}"

    def _worded(self, span: tuple[float, float]) -> str:
        (low, high), letter = span, self.distribution.letter
        if low == high:
            return f"{letter} = {_shown(low)}"
        if low == -math.inf:
            return f"{letter} ≤ {_shown(high)}"
        if high == math.inf:
            return f"{letter} ≥ {_shown(low)}"
        return f"{_shown(low)} ≤ {letter} ≤ {_shown(high)}"


@dataclass(frozen=True)
class Calculation:
    event: Event
    related: Sequence[Event] = ()


def calculate(family: Family, form: Mapping[str, str]) -> Calculation:
    """Reads the parameters, `have` (a value or a probability), `region`, `number` and `other`."""
    distribution = family.make(*(parameter(each, form) for each in family.parameters))
    if form.get("region") not in tuple(Region):
        raise Misentered("Choose a region.", "region")
    region, number = Region(form["region"]), _read(form, "number")
    if form.get("have") == "probability":
        return _with_probability(distribution, region, number)

    if region in (Region.LEFT, Region.RIGHT):
        exactly = [Event(distribution, [(number, number)])] if distribution.discrete else []
        return Calculation(_event(distribution, region, number, number), exactly)
    if form.get("other", "").strip():
        other = _read(form, "other")
    elif distribution.symmetric:
        other = 2 * distribution.quantile(0.5) - number
    else:
        raise Misentered("This distribution is not symmetric, so give both ends.", "other")
    return Calculation(_event(distribution, region, *sorted((number, other))))


def parameter(which: Parameter, form: Mapping[str, str]) -> float:
    value = _read({which.name: which.usual, **form}, which.name)
    if not which.least <= value <= which.most or (which.whole and not value.is_integer()):
        kind = "a whole number " * which.whole
        limits = f"from {show(which.least)} to {show(which.most)}"
        raise Misentered(f"This must be {kind}{limits}.", which.name)
    return value


def picture(event: Event) -> str:
    """The distribution as SVG, with the event shaded."""
    distribution = event.distribution
    low, high = distribution.quantile(0.0005), distribution.quantile(0.9995)
    quartile, median = distribution.quantile(0.75), distribution.quantile(0.5)
    if distribution.symmetric:  # heavy tails would squeeze the hump to a line
        high = min(high, median + 9 * (quartile - median))
        low = 2 * median - high
    elif distribution.discrete:
        low, high = max(low - 1, 0), high + 1
    elif low < high / 10:
        low = 0

    def outline(start: float, end: float) -> list[Point]:
        start, end = max(start, low), min(end, high)
        if distribution.discrete:
            start, end = math.ceil(start), math.floor(end)
        if start > end:
            return []
        xs = np.linspace(start, end, _POINTS)
        xs = np.unique(xs.round()) if distribution.discrete else xs.clip(min=first)
        return [(x, distribution.density(x)) for x in xs.tolist()]

    first = low + (high - low) / _POINTS / 2  # χ² with one degree of freedom has no height at 0
    whole, shaded = outline(low, high), [outline(*span) for span in event.spans]
    if distribution.discrete and high - low < _POINTS:
        series = [
            Series(Style.BARS, [chart.bar(x - 0.4, x + 0.4, y) for x, y in points], "", colour)
            for points, colour in ((whole, 4), ([p for part in shaded for p in part], 1))
        ]
    else:
        areas = [[(part[0][0], 0), *part, (part[-1][0], 0)] for part in shaded if part]
        series = [Series(Style.AREA, areas, "", 1), Series(Style.LINE, [whole], "", 0)]

    edge = 0.5 * distribution.discrete
    step = 1 if distribution.discrete and high - low < 8 else None
    across = Axis(distribution.letter, (low - edge, high + edge), step)
    top = 1.08 * max(y for _, y in whole)
    up = Axis("Probability" if distribution.discrete else "Density", (0, top))
    return chart.svg(across, up, series, f"The distribution, shaded to show {event}.")


def _with_probability(distribution: Distribution, region: Region, chance: float) -> Calculation:
    """A count's region is the largest whose tails hold no more than their share."""
    if not LEAST_PROBABILITY <= chance <= 1 - LEAST_PROBABILITY:
        advice = f" If you mean a percentage, type {show(chance)}%." * (1 < chance < 100)
        raise Misentered(f"A probability must be above 0 and below 1.{advice}", "number")
    tail = {Region.OUTSIDE: chance / 2, Region.BETWEEN: (1 - chance) / 2}.get(region, chance)
    low, high = distribution.cutoffs(tail)
    if region is Region.LEFT:
        high = low
    elif region is Region.RIGHT:
        low = high
    if not distribution.discrete:
        return Calculation(_event(distribution, region, low, high))

    inward = {Region.LEFT: (1, 1), Region.RIGHT: (-1, -1)}.get(region, (1, -1))
    further = _event(distribution, region, low + inward[0], high + inward[1])
    if region is Region.BETWEEN:
        return Calculation(further)
    return Calculation(_event(distribution, region, low, high), [further])


def _event(distribution: Distribution, region: Region, low: float, high: float) -> Event:
    left, right = (-math.inf, low), (high, math.inf)
    spans = {
        Region.LEFT: [left],
        Region.RIGHT: [right],
        Region.OUTSIDE: [left, right],
        Region.BETWEEN: [(low, high)],
    }
    return Event(distribution, spans[region])


def _read(form: Mapping[str, str], field: str) -> float:
    text = form.get(field, "")
    try:
        if not text.strip() or len(text) > answers.MAX_LENGTH:
            raise typed.Unreadable(typed.NOT_A_NUMBER)
        with Allowance("read this number"):
            return answers.number(typed.normalised(text)).value
    except QuizappError as error:
        raise Misentered(str(error), field) from None


def _shown(value: float) -> str:
    """Six significant figures, and at least four decimal places."""
    rounded = round(value, max(_DIGITS.places(value), 4))
    return show(rounded).replace("-", "−")
