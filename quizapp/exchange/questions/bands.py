"""The numbers that pass at a step, and those that each mistake gives, as ranges for an LMS."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from itertools import pairwise

import numpy as np

from quizapp.engine.catalogue import TOO_COARSE
from quizapp.engine.formula import Data
from quizapp.engine.marks import Mistake
from quizapp.engine.problem import Kind, Step
from quizapp.engine.rounding import nearest, show
from quizapp.engine.routes import ENDS, EVERY, Routes, span, tolerance
from quizapp.engine.variant import Variant

MOST_BANDS = 40  # that pass at one step; past it the narrowest gaps are closed
_EXACT = Context(prec=700)  # holds any float to any number of places


@dataclass(frozen=True)
class Band:
    """Both ends are inside."""

    low: Decimal
    high: Decimal

    def __contains__(self, value: Decimal) -> bool:
        return self.low <= value <= self.high


@dataclass(frozen=True)
class Wrong:
    mistake: Mistake
    typical: Decimal  # as a student who made it would type it
    bands: tuple[Band, ...]


@dataclass(frozen=True)
class Numbers:
    key: Decimal  # rounded as asked
    places: int  # the most decimal places that an honest answer needs
    passing: tuple[Band, ...]
    wrong: tuple[Wrong, ...]  # they count only where nothing passes, and the first that fits


class Tolerances:
    """Of one variant, whose steps share their routes. Use it within an allowance."""

    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self.ends = Routes(variant.problem, variant.values, ENDS)
        self._every = Routes(variant.problem, variant.values, EVERY)

    def of(self, step: Step) -> Numbers:
        key = self._variant.values[step.name]
        honest = {key, *self.ends.results(step), *self._every.results(step)}
        # As in marking: where routes had to be left out, a gap between the others proves nothing.
        has_false_gaps = not self._every.thinned.isdisjoint({step.name, *step.upstream})
        passing = _bands(step, honest, 1 if has_false_gaps else MOST_BANDS)
        wrong = (w for w in self._wrong(step) if not any(w.typical in band for band in passing))
        places = step.precision.places(_least_size(np.fromiter(honest, float)))
        return Numbers(_typed(step, key), places, passing, tuple(wrong))

    def _wrong(self, step: Step) -> Iterator[Wrong]:
        values, mistakes = self._variant.values, self._variant.problem.mistakes
        routes = self._every if step.kind is Kind.WHOLE else self.ends
        for slip in step.slips:
            if slip.applies(values) and (found := sorted(routes.mistaken(slip).results)):
                typical = _typed(step, found[len(found) // 2])
                yield Wrong(mistakes[slip.mistake], typical, _bands(step, found, 1))

        key = values[step.name]
        places = step.precision.places(key) if step.kind is Kind.NUMBER else 0
        coarse = {value for kept in range(places)[-3:] for value in nearest(key, kept) if value}
        for value in map(Decimal, map(show, sorted(coarse))):
            yield Wrong(mistakes[TOO_COARSE], value, (Band(value, value),))

        for slip in step.shortcuts:
            if found := sorted(self._every.mistaken(slip).results):
                worst = _typed(step, max(found[0], found[-1], key=lambda value: abs(value - key)))
                yield Wrong(mistakes[slip.mistake], worst, _bands(step, found, MOST_BANDS)[:8])


def _typed(step: Step, value: float) -> Decimal:
    return Decimal(step.precision.show(value))


def _bands(step: Step, values: Collection[float], most: int) -> tuple[Band, ...]:
    """What may be a rounding of any of the values. Whole numbers are never run together."""
    if step.kind is Kind.WHOLE:
        return tuple(Band(whole, whole) for whole in map(Decimal, sorted({*map(round, values)})))
    if most == 1:
        return (_band(step, min(values), max(values)),)

    ordered = np.sort(np.fromiter(values, float))
    # No tolerance is narrower than this, so closer neighbours need no second look.
    narrowest = tolerance(step, _least_size(ordered))
    gaps = []
    for index in np.flatnonzero(np.diff(ordered) > 2 * narrowest).tolist():
        below, above = ordered[index : index + 2].tolist()
        if (width := above - below - (tolerance(step, below) + tolerance(step, above))) > 0:
            gaps.append((width, index + 1))
    cuts = [0, *sorted(index for _, index in sorted(gaps, reverse=True)[: most - 1]), len(ordered)]
    ends = (ordered[[start, end - 1]].tolist() for start, end in pairwise(cuts))
    return tuple(_band(step, lowest, highest) for lowest, highest in ends)


def _least_size(values: Data) -> float:
    """Of those that are not 0, if there are any."""
    sizes = np.abs(values[values != 0])
    return float(sizes.min()) if len(sizes) else 0.0


def _band(step: Step, lowest: float, highest: float) -> Band:
    if step.precision.significant and lowest == highest == 0:  # 0 matches only itself
        return Band(Decimal(0), Decimal(0))

    def outwards(edge: float, value: float, rounding: str) -> Decimal:
        unit = Decimal(1).scaleb(-step.precision.places(value) - 3)
        return Decimal(edge).quantize(unit, rounding, _EXACT)

    low, high = span(step, (lowest, highest))
    return Band(outwards(low, lowest, ROUND_FLOOR), outwards(high, highest, ROUND_CEILING))
