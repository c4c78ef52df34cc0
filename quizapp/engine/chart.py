"""Draws a chart as self-contained SVG, for a page, a printed paper or an export alike.

Text and axes take the surrounding text's colour. Series differ by dash or depth as well as hue.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from html import escape

from quizapp.engine.rounding import show, tidy

WIDTH, PLOT_HEIGHT, FONT = 440, 230, 14
_CHARACTER = FONT * 0.56  # about the width of one, in common sans-serif fonts

_COLOURS = ("#2f7fd1", "#d9701a", "#2a9d6f", "#b05fc0", "#8a8f98")  # clear on white and on black
_DASHES = ("none", "8 4", "2 3", "9 3 2 3", "4 4")
_DEPTHS = (0.25, 0.6, 0.4, 0.75, 0.15)

Point = tuple[float, float]
Limits = tuple[float, float]


class Style(Enum):
    LINE = auto()
    AREA = auto()
    DOTS = auto()
    BARS = auto()


@dataclass(frozen=True)
class Series:
    style: Style
    paths: Sequence[Sequence[Point]]  # each a line, an outline or some dots
    label: str
    colour: int


@dataclass(frozen=True)
class Axis:
    label: str
    limits: Limits
    step: float | None = None

    def ticks(self, about: int) -> list[float]:
        low, high = self.limits
        rough = (high - low) / about
        step = self.step
        if not step or not 1 <= (high - low) / step <= 30:
            magnitude = 10.0 ** math.floor(math.log10(rough))
            step = next(m * magnitude for m in (1, 2, 5, 10) if m * magnitude >= rough * 0.8)
        first, last = math.ceil(tidy(low / step)), math.floor(tidy(high / step))
        return [tidy(index * step) for index in range(first, last + 1)]


def svg(x: Axis, y: Axis, series: Sequence[Series], description: str) -> str:
    x_ticks, y_ticks = x.ticks(6), y.ticks(5)
    left = round(FONT + 16 + _CHARACTER * max((len(show(tick)) for tick in y_ticks), default=0))
    width, top = WIDTH - left - 16, 10
    bottom = top + PLOT_HEIGHT

    def across(value: float) -> float:
        return width * (value - x.limits[0]) / (x.limits[1] - x.limits[0])

    def down(value: float) -> float:
        share = (y.limits[1] - value) / (y.limits[1] - y.limits[0])
        return PLOT_HEIGHT * min(max(share, -50), 50)

    grid = [f"M{left + across(tick):.1f} {top}V{bottom}" for tick in x_ticks]
    grid += [f"M{left} {top + down(tick):.1f}h{width}" for tick in y_ticks]
    room = width / max(len(x_ticks), 1)
    every = math.ceil((_CHARACTER * max((len(show(t)) for t in x_ticks), default=0) + 6) / room)
    plotted = (
        _drawn(each, [[(across(a), down(b)) for a, b in path] for path in each.paths])
        for each in series
    )
    legend = list(_legend(series, bottom + 62))
    height = legend[-1][0] + 10 if legend else bottom + 46

    return "".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" role="img" '
            f'aria-label="{escape(description)}" font-family="sans-serif" font-size="{FONT}" '
            'fill="currentColor">',
            f'<path d="{"".join(grid)}" stroke="currentColor" stroke-opacity="0.15"/>',
            # A nested svg clips what it holds, and unlike a clip path it needs no id.
            f'<svg x="{left}" y="{top}" width="{width}" height="{PLOT_HEIGHT}">',
            *plotted,
            f'</svg><path d="M{left} {top}V{bottom}h{width}" fill="none" stroke="currentColor"/>',
            *(_text(left + across(t), bottom + 18, _tick(t), "middle") for t in x_ticks[::every]),
            *(_text(left - 6, top + down(t) + FONT / 3, _tick(t), "end") for t in y_ticks),
            _text(left + width / 2, bottom + 38, x.label, "middle"),
            f'<g transform="rotate(-90)">{_text(-top - PLOT_HEIGHT / 2, FONT, y.label, "middle")}',
            "</g>",
            *(entry for _, entry in legend),
            "</svg>",
        ]
    )


def bar(left: float, right: float, height: float) -> list[Point]:
    return [(left, 0), (left, height), (right, height), (right, 0)]


def _drawn(series: Series, paths: Sequence[Sequence[Point]]) -> str:
    index = series.colour % len(_COLOURS)
    colour = _COLOURS[index]
    if series.style is Style.DOTS:
        dots = "".join(f"M{a:.1f} {b:.1f}h0" for path in paths for a, b in path)
        return f'<path d="{dots}" stroke="{colour}" stroke-width="7" stroke-linecap="round"/>'

    outline = "".join("M" + " ".join(f"{a:.1f} {b:.1f}" for a, b in p) for p in paths if p)
    paint = {
        Style.LINE: f'fill="none" stroke="{colour}" stroke-width="2" '
        f'stroke-dasharray="{_DASHES[index]}"',
        Style.AREA: f'fill="{colour}" fill-opacity="{_DEPTHS[index]}"',
        Style.BARS: f'fill="{colour}" fill-opacity="{_DEPTHS[index]}" stroke="{colour}"',
    }
    return f'<path d="{outline}" {paint[series.style]}/>'


def _legend(series: Sequence[Series], y: int) -> Iterator[tuple[int, str]]:
    """Each labelled series' sample and name, with its baseline, flowing like words."""
    x = 8.0
    for each in series:
        if not each.label:
            continue
        width = 46 + _CHARACTER * len(each.label)
        if x > 8 and x + width - 14 > WIDTH:
            x, y = 8.0, y + FONT + 6
        box = [(x, y), (x, y - 10), (x + 26, y - 10), (x + 26, y), (x, y)]
        samples = {Style.LINE: [(x, y - 5), (x + 26, y - 5)], Style.DOTS: [(x + 13, y - 5)]}
        sample = _drawn(each, [samples.get(each.style, box)])
        yield y, sample + _text(x + 32, y, each.label, "start")
        x += width


def _tick(value: float) -> str:
    return show(value).replace("-", "−")


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'
