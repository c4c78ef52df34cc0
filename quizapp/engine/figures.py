"""Works out a problem's figures from a variant's numbers."""

import math
from collections.abc import Iterator
from html import escape

import numpy as np

from quizapp.engine import chart, prose
from quizapp.engine.chart import Axis, Limits, Point, Series, Style
from quizapp.engine.effort import spend
from quizapp.engine.formula import UNDEFINED, Data, Formula, FormulaError, Values
from quizapp.engine.problem import ABSCISSA, Figure, Layer, ProblemError

POINTS = 120  # along a curve
MAX_BARS = 200
_PLOTTING = 80  # operations for a point

Paths = list[list[Point]]

_STYLES = {"area": Style.AREA, "points": Style.DOTS, "bars": Style.BARS, "histogram": Style.BARS}


def html(figure: Figure, values: Values) -> str:
    """The figure, with its text alternative also where a sighted reader can open it."""
    return (
        f'<figure class="plot">{svg(figure, values)}<details><summary>The figure in words</summary>'
        f"{escape(alternative(figure, values))}</details></figure>"
    )


def alternative(figure: Figure, values: Values) -> str:
    return " ".join(prose.plain(figure.alt, values).split())


@np.errstate(all="ignore")
def svg(figure: Figure, values: Values) -> str:
    try:
        return _svg(figure, values)
    except (FormulaError, ProblemError, *UNDEFINED) as error:
        raise ProblemError(f"figures.{figure.name}: {error}") from None


def _svg(figure: Figure, values: Values) -> str:
    across = _limits(figure.x_range, values)
    layers = [layer for layer in figure.layers if layer.when is None or layer.when.holds(values)]
    paths = {layer: _paths(layer, values, across) for layer in layers if layer.kind != "vertical"}

    up = _limits(figure.y_range, values) if figure.y_range else _fitted(paths)
    for layer in layers:
        if layer.kind == "vertical":
            paths[layer] = [[(x, up[0]), (x, up[1])] for x in _numbers(layer.formulas[0], values)]

    series = [
        Series(
            _STYLES.get(layer.kind, Style.LINE),
            paths[layer],
            prose.plain(layer.label, values),
            layer.colour,
        )
        for layer in layers
    ]
    step = float(_numbers(figure.x_step, values)[0]) if figure.x_step else None
    x = Axis(prose.plain(figure.x_label, values), across, step)
    y = Axis(prose.plain(figure.y_label, values), up)
    return chart.svg(x, y, series, alternative(figure, values))


def _paths(layer: Layer, values: Values, across: Limits) -> Paths:
    first, *_ = layer.formulas
    low = max(across[0], _numbers(layer.start, values)[0]) if layer.start else across[0]
    high = min(across[1], _numbers(layer.end, values)[0]) if layer.end else across[1]

    match layer.kind:
        case "curve" | "area" if low >= high:
            return []
        case "curve" | "area":
            count = math.ceil(POINTS * (high - low) / (across[1] - across[0])) + 1
            curve = list(_traced(first, values, np.linspace(low, high, count).tolist()))
            return [curve if layer.kind == "curve" else [(low, 0), *curve, (high, 0)]]
        case "bars":
            if high - low > MAX_BARS:
                raise ValueError(f"a figure may have at most {MAX_BARS} bars")
            counts = [float(k) for k in range(math.ceil(low), math.floor(high) + 1)]
            return [
                chart.bar(k - 0.4, k + 0.4, height) for k, height in _traced(first, values, counts)
            ]
        case "histogram":
            heights, edges = np.histogram(_numbers(first, values), "sqrt", density=True)
            return [chart.bar(*each) for each in zip(edges, edges[1:], heights, strict=False)]
        case "horizontal":
            return [[(low, y), (high, y)] for y in _numbers(first, values)]

    pairs = zip(*np.broadcast_arrays(*(_numbers(f, values) for f in layer.formulas)), strict=True)
    if layer.kind == "points":
        return [list(pairs)]
    return [[(lower, row), (upper, row)] for row, (lower, upper) in enumerate(pairs, start=1)]


def _traced(formula: Formula, values: Values, xs: list[float]) -> Iterator[Point]:
    """The formula's graph, without the points at which it has no value."""
    spend(len(xs) * (formula.work(values) + _PLOTTING))
    scope = dict(values)
    for x in xs:
        scope[ABSCISSA] = x
        try:
            y = float(formula.evaluate(scope))
        except UNDEFINED:
            continue
        if math.isfinite(y):
            yield x, y


def _numbers(formula: Formula, values: Values) -> Data:
    numbers = np.atleast_1d(np.asarray(formula(values), dtype=float))
    spend(len(numbers) * _PLOTTING)
    return numbers


def _limits(formula: Formula, values: Values) -> Limits:
    low, high = _numbers(formula, values).tolist()
    if not low < high:
        raise ValueError(f"`{formula.source}` must run from low to high")
    return low, high


def _fitted(paths: dict[Layer, Paths]) -> Limits:
    """Limits that hold everything, with a margin except below a baseline of zero."""
    heights = [y for each in paths.values() for path in each for _, y in path]
    if not heights:
        raise ValueError("there is nothing to draw")
    low, high = min(heights), max(heights)
    margin = (high - low) * 0.06 or 1.0
    on_baseline = 0 <= low < margin and not any(layer.kind == "intervals" for layer in paths)
    return 0.0 if on_baseline else low - margin, high + margin
