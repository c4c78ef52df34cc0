"""The values that a step takes along the honest routes through a problem.

A student may carry each earlier result unrounded, rounded as its box says, or to more digits,
may use printed tables, and may mix all of these. So a step has a set of values, not one.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise, product

import numpy as np

from quizapp.engine.formula import UNDEFINED, Values
from quizapp.engine.problem import Kind, Method, Problem, Slip, Step
from quizapp.engine.rounding import nearest

# An honest answer is within half a unit of its route. The rest is room for the routes that keep
# more than MORE_DIGITS further digits, which are not listed.
TOLERANCE = 0.6
MORE_DIGITS = 3

ENDS = 2  # follow only the lowest and highest value of each step: quick, and bounds the rest
EVERY = 2000
MAX_WORK = 100_000  # arithmetic operations for one formula; past it the routes are thinned evenly


def tolerance(step: Step, value: float) -> float:
    """How far an answer may be from a route's value. An answer on the very edge is inside."""
    if step.kind is not Kind.NUMBER:
        return 1e-9
    return TOLERANCE * step.precision.unit(value) * (1 + 1e-6)


def span(step: Step, values: Collection[float]) -> tuple[float, float]:
    """The lowest and highest answer that any of these values would let pass."""
    low, high = min(values), max(values)
    return low - tolerance(step, low), high + tolerance(step, high)


def carried(step: Step, results: Collection[float], most: int) -> list[float]:
    """Up to `most` of the values that a student with these results may use in later steps."""
    values = set(_thinned(sorted(results), most))
    if step.kind is Kind.NUMBER:
        for result in tuple(values):
            places = step.precision.places(result)
            for kept in range(places, places + MORE_DIGITS + 1):
                values.update(nearest(result, kept))
    return _thinned(sorted(value for value in values if value in step.range), most)


class Routes:
    """Evaluates the steps of one variant, following up to `most` values of each."""

    def __init__(self, problem: Problem, values: Values, most: int) -> None:
        self._steps = problem.steps
        self._values = dict(values)
        self._most = most
        self._held: dict[str, Sequence[float]] = {}
        self._results: dict[str, set[float]] = {}

    def hold(self, name: str, values: Iterable[float]) -> None:
        """Carry these values of a step into later steps, in place of its own results."""
        self._held[name] = sorted(values)

    def held(self, name: str) -> Sequence[float]:
        if name not in self._held:
            step = self._steps[name]
            self._held[name] = carried(step, self.results(step), self._most)
        return self._held[name]

    def results(self, step: Step) -> set[float]:
        """The unrounded values of a step, by every valid method."""
        if step.name not in self._results:
            self._results[step.name] = self.by(step, step.methods, {})
        return self._results[step.name]

    def mistaken(self, slip: Slip) -> tuple[set[float], dict[str, Sequence[float]]]:
        """The results with one formula swapped, and what the unasked steps held on the way."""
        path = [self._steps[name] for name in slip.path]
        changed: dict[str, Sequence[float]] = {}
        results = self.by(path[0], [slip.method], changed)
        for before, step in pairwise(path):
            changed[before.name] = carried(before, results, self._most)
            results = self.by(step, step.methods[:1], changed)
        return results, changed

    @np.errstate(all="ignore")
    def by(
        self, step: Step, methods: Iterable[Method], changed: Mapping[str, Sequence[float]]
    ) -> set[float]:
        """The results of these methods. A route on which one has no value is left out."""
        values, results = self._values, set()
        for method in methods:
            inputs = [changed[n] if n in changed else self.held(n) for n in method.inputs]
            for numbers in product(*_affordable(inputs, method)):
                values.update(zip(method.inputs, numbers, strict=True))
                for reading in method.readings:
                    try:
                        result = float(reading.evaluate(values))
                    except UNDEFINED:
                        continue
                    if math.isfinite(result):
                        results.add(result)
        if step.precision.significant and len(results) > 1:
            results.discard(0.0)  # a table's 0.0000 has no significant figure
        return results


def _affordable(inputs: list[Sequence[float]], method: Method) -> list[Sequence[float]]:
    limit = max(MAX_WORK // (method.formula.cost * len(method.readings)), ENDS ** len(inputs))
    while math.prod(map(len, inputs)) > limit:
        longest = max(range(len(inputs)), key=lambda i: len(inputs[i]))
        inputs[longest] = _thinned(inputs[longest], max(ENDS, len(inputs[longest]) * 2 // 3))
    return inputs


def _thinned(ordered: Sequence[float], most: int) -> list[float]:
    """At most `most` of the values, spread evenly, both ends among them."""
    if len(ordered) <= most:
        return list(ordered)
    if most == ENDS:
        return [ordered[0], ordered[-1]]
    gap = (ordered[-1] - ordered[0]) / (most - 1)
    kept = [ordered[0]]
    for value in ordered[1:-1]:
        if value - kept[-1] > gap and len(kept) < most - 1:
            kept.append(value)
    return [*kept, ordered[-1]]
