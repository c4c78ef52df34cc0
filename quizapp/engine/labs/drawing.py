"""The shapes and numbers that the labs' outcomes share."""

from collections.abc import Callable, Iterable

import numpy as np

from quizapp.engine.chart import Axis, Limits, Point, Series, Style, svg
from quizapp.engine.labs.lab import Figure
from quizapp.engine.rounding import Precision
from quizapp.inference.simulation import Values

BLUE, ORANGE, GREEN, PURPLE, GREY = range(5)  # as `chart` numbers its colours


def figure(caption: str, x: Axis, y: Axis, series: Iterable[Series], description: str) -> Figure:
    """A series with nothing to draw is left out, and so stays out of the legend."""
    return Figure(caption, svg(x, y, [each for each in series if each.paths], description))


def line(points: list[Point], label: str, colour: int) -> Series:
    return Series(Style.LINE, [points], label, colour)


def upright(x: float, y: Axis, label: str) -> Series:
    return line([(x, end) for end in y.limits], label, GREY)


def level(y: float, x: Axis, label: str) -> Series:
    return line([(end, y) for end in x.limits], label, GREY)


def joined(x: Values, y: Values) -> list[Point]:
    return list(zip(x.tolist(), y.tolist(), strict=True))


def curve(function: Callable[[float], float], limits: Limits, points: int = 200) -> list[Point]:
    return [(x, function(x)) for x in np.linspace(*limits, points).tolist()]


def under(function: Callable[[float], float], limits: Limits) -> list[Point]:
    """The outline of the area beneath a curve."""
    return [(limits[0], 0), *curve(function, limits, 100), (limits[1], 0)]


def shares(values: Values, edges: Values) -> Values:
    """The share of all the values in each bin, so that those beyond the edges still count."""
    found: Values = np.histogram(values, edges)[0] / len(values)
    return found


def bars(edges: Values, heights: Values, label: str, colour: int) -> Series:
    boxes = zip(edges[:-1].tolist(), edges[1:].tolist(), heights.tolist(), strict=True)
    outlines = [[(a, 0), (a, top), (b, top), (b, 0)] for a, b, top in boxes if top]
    return Series(Style.BARS, outlines, label, colour)


def number(value: float, places: int = 3) -> str:
    return Precision(places).show(float(value)).replace("-", "−")


def probability(value: float) -> str:
    """To three places, without rounding to certainty."""
    return "below 0.001" if value < 0.001 else "above 0.999" if value > 0.999 else number(value)


def percent(share: float) -> str:
    return f"{number(100 * share, 1)}%"
