"""How often Wald's and Wilson's intervals hold a proportion."""

import numpy as np
from numpy.typing import NDArray

from quizapp.engine.chart import Axis, Series, Style
from quizapp.engine.labs import drawing
from quizapp.engine.labs.drawing import BLUE, ORANGE, PURPLE, figure, line, number, percent
from quizapp.engine.labs.lab import Choice, Figure, Lab, Outcome, Slider
from quizapp.inference.proportions import (
    coverage,
    expected_width,
    wald_intervals,
    wilson_intervals,
)
from quizapp.inference.simulation import Values, bernoulli, samples

_INTERVALS = 50
_METHODS = {"Wald": wald_intervals, "Wilson": wilson_intervals}
_GRID = np.arange(1, 400) / 400  # holds each of the slider's stops
_P = Axis("True p", (0, 1))


def run(method: str, n: int, p: float, level: int, draw: int) -> Outcome:
    confidence = level / 100
    curves = {name: coverage(each, n, confidence, _GRID) for name, each in _METHODS.items()}
    exact = {name: float(np.interp(p, _GRID, each)) for name, each in curves.items()}
    wald, wilson = map(percent, exact.values())

    counts = samples(bernoulli(p), n, _INTERVALS, draw).sum(axis=0).astype(int)
    drawn = {name: np.array(each(n, confidence)).T[counts] for name, each in _METHODS.items()}
    shown = method.title()

    return Outcome(
        f"With n = {n} and p = {p}, Wald's {level}% interval holds p in {wald} of all samples, "
        f"and Wilson's in {wilson}.",
        [
            _intervals(shown, drawn[shown], p),
            figure(
                "Exact coverage at every p",
                _P,
                Axis("Coverage (%)", (50 if min(exact.values()) > 0.52 else 0, 101)),
                [
                    drawing.level(level, _P, f"{level}%"),
                    line(drawing.joined(_GRID, 100 * curves["Wald"]), "Wald", ORANGE),
                    line(drawing.joined(_GRID, 100 * curves["Wilson"]), "Wilson", BLUE),
                    Series(Style.DOTS, [[(p, 100 * c) for c in exact.values()]], "Your p", PURPLE),
                ],
                f"Coverage against p, in jagged curves. Averaged over p, Wald's is "
                f"{percent(curves['Wald'].mean())} and Wilson's is "
                f"{percent(curves['Wilson'].mean())}.",
            ),
        ],
        list(_METHODS),
        {
            "Exact coverage": [wald, wilson],
            f"Of the {_INTERVALS} drawn, those that hold p": [
                str(_holding(each, p).sum()) for each in drawn.values()
            ],
            "Expected width": [
                number(expected_width(each, n, confidence, p)) for each in _METHODS.values()
            ],
        },
    )


def _holding(limits: Values, p: float) -> NDArray[np.bool_]:
    return (limits[:, 0] <= p) & (p <= limits[:, 1])


def _intervals(name: str, limits: Values, p: float) -> Figure:
    holding = _holding(limits, p)
    strokes = [[(i, low), (i, high)] for i, (low, high) in enumerate(limits.tolist(), 1)]
    hits = [stroke for stroke, holds in zip(strokes, holding, strict=True) if holds]
    misses = [stroke for stroke, holds in zip(strokes, holding, strict=True) if not holds]
    x = Axis("Sample", (0, _INTERVALS + 1))
    y = Axis("Interval for p", (min(limits.min(), 0) - 0.04, max(limits.max(), p) + 0.04))
    return figure(
        f"{name}'s intervals from {_INTERVALS} samples",
        x,
        y,
        [
            Series(Style.LINE, hits, "Holds p", BLUE),
            Series(Style.LINE, misses, "", ORANGE),
            Series(Style.DOTS, misses, "Misses", ORANGE),  # seen even if it has no width
            drawing.level(p, x, f"True p = {p}"),
        ],
        f"{_INTERVALS} intervals side by side. The true p is inside {len(hits)} and outside "
        f"{len(misses)}.",
    )


LAB = Lab(
    id="coverage",
    title="Coverage of intervals",
    summary="See how often Wald's and Wilson's intervals really hold a proportion.",
    setup="A method's coverage is the probability that its interval holds the true $p$. Here it "
    "is found exactly, by adding the probabilities of the counts whose intervals do.",
    tries=[
        "Draw again a few times. The intervals move and $p$ does not: the confidence level "
        "describes the method, not any one interval.",
        "Move $p$ towards 0. Wald's coverage collapses, because a sample with no successes gives "
        "the interval $[0, 0]$. Show Wilson's intervals for the same samples.",
        "Raise $n$ one step at a time. Coverage jumps about, because counts are whole numbers, so "
        "a larger sample can cover less often. Neither method is exact.",
    ],
    choices=[Choice("method", "Intervals shown", {"wald": "Wald", "wilson": "Wilson"})],
    sliders=[
        Slider("n", "Sample size n", 5, 200, 1, 20),
        Slider("p", "True p", 0.01, 0.99, 0.01, 0.1),
        Slider("level", "Confidence (%)", 80, 99, 1, 95),
    ],
    run=run,
)
