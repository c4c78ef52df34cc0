"""The values that a step takes along the honest routes through a problem.

A student may carry each earlier result unrounded, rounded as its box says, or to more digits,
may use printed tables, and may mix all of these. So a step has a set of values, not one.
"""

import ast
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from quizapp.engine.effort import spend
from quizapp.engine.formula import UNDEFINED, Formula, Values
from quizapp.engine.problem import Kind, Method, Problem, Slip, Step
from quizapp.engine.rounding import WORKING, nearest

# An honest answer is within half a unit of its route. The rest is room for the routes that keep
# four or more further digits, which are not listed.
TOLERANCE = 0.6
_WITH_EDGE = TOLERANCE * (1 + 1e-6)
MAX_ROUTE_WORK = 100_000  # arithmetic operations for one formula; past it the routes are thinned
_SETTING_OUT, _ROUNDING = 100, 40  # operations for a method, and for a value that is carried
_MANY = 100  # routes; from here on it is quicker to work them out as one array
_LOGIC = (ast.Compare, ast.BoolOp, ast.Not, ast.IfExp, ast.List)


@dataclass(frozen=True, slots=True)
class Detail:
    """How many of the routes to follow."""

    most: int  # values of each step
    further_digits: tuple[int, ...]  # the roundings of each value, beyond the stated precision


UNROUNDED = Detail(6, ())
ENDS = Detail(2, (0, 1))  # the lowest and the highest: quick, and the rest lie between or close by
BOUNDS = Detail(2, (0, 1, 2, 3))
EVERY = Detail(2000, (0, 1, 2, 3))

Held = Mapping[str, Sequence[float]]


class Outcome(NamedTuple):
    slip: Slip
    results: set[float]
    changed: Held  # what the unasked steps held on the way


def tolerance(step: Step, value: float) -> float:
    """How far an answer may be from a route's value. An answer on the very edge is inside."""
    if step.kind is not Kind.NUMBER:
        return 1e-9
    precision = step.precision
    places = precision.places(value) if precision.significant else precision.digits
    return _WITH_EDGE * 10.0**-places


def span(step: Step, values: Collection[float]) -> tuple[float, float]:
    """The lowest and highest answer that any of these values would let pass."""
    low, high = min(values), max(values)
    return low - tolerance(step, low), high + tolerance(step, high)


def carried(step: Step, results: Collection[float], detail: Detail) -> Sequence[float]:
    """The values that a student with these results may use in later steps."""
    values = _thinned(sorted(results), detail.most)
    if detail.further_digits and step.kind is Kind.NUMBER:
        if detail is EVERY:
            spend(len(values) * _ROUNDING)
        roundings = set(values)
        for value in values:
            places = step.precision.places(value)
            kept = [places + further for further in detail.further_digits]
            if detail is EVERY:  # a tiny value needs more places before it has any figures
                kept += range(kept[-1] + 1, WORKING.places(value) + 1)
            for each in kept:
                roundings.update(nearest(value, each))
        values = sorted(roundings)
    if values and not (values[0] in step.range and values[-1] in step.range):
        values = [value for value in values if value in step.range]
    return _thinned(values, detail.most)


class Routes:
    """Evaluates the steps of one variant, when they are first needed. Silence numpy around it."""

    def __init__(self, problem: Problem, values: Values, detail: Detail) -> None:
        self._steps = problem.steps
        self._key = values
        self._values = dict(values)
        self._detail = detail
        self._held: dict[str, Sequence[float]] = {}
        self._sources: dict[str, Callable[[], Collection[float]]] = {}
        self._results: dict[str, set[float]] = {}
        self.thinned: set[str] = set()  # steps with too many routes to follow them all

    def hold(self, name: str, values: Iterable[float]) -> None:
        """Carry these values of a step into later steps, in place of its own results."""
        self._held[name] = sorted(values)

    def start_from(self, name: str, source: Callable[[], Collection[float]]) -> None:
        """As `hold`, but for results that are still to be rounded, and found only if needed."""
        self._sources[name] = source
        self._held.pop(name, None)

    def held(self, name: str) -> Sequence[float]:
        if name not in self._held:
            step = self._steps[name]
            results = self._sources[name]() if name in self._sources else self.results(step)
            self._held[name] = carried(step, results, self._detail)
        return self._held[name]

    def results(self, step: Step) -> set[float]:
        """The unrounded values of a step, by every valid method."""
        if step.name not in self._results:
            self._results[step.name] = results = self.by(step, step.methods, {})
            if self._detail is ENDS:  # an extreme may be there: a sum of squares is least at x̄
                results.add(self._key[step.name])
        return self._results[step.name]

    def mistaken(self, slip: Slip) -> Outcome:
        """The results with one formula swapped."""
        changed: dict[str, Sequence[float]] = {}
        tables = self._detail is not UNROUNDED
        results = self.by(self._steps[slip.path[0]], [slip.method], changed, tables)
        for before, name in pairwise(slip.path):
            step = self._steps[name]
            changed[before] = carried(self._steps[before], results, self._detail)
            results = self.by(step, step.methods[:1], changed, tables)
        return Outcome(slip, results, changed)

    def by(
        self, step: Step, methods: Iterable[Method], changed: Held, tables: bool = True
    ) -> set[float]:
        """The results of these methods. A route on which one has no value is left out."""
        values, results = self._values, set()
        for method in methods:
            names, readings = method.inputs, method.readings if tables else method.readings[:1]
            inputs = []
            for name in names:
                inputs.append(changed[name] if name in changed else self.held(name))
            work = readings[0].work(values)
            if self._detail is EVERY or len(inputs) > 3:
                count, inputs = math.prod(map(len, inputs)), _affordable(inputs, method, work)
                if count > min(math.prod(map(len, inputs)), EVERY.most // 2):
                    self.thinned.add(step.name)
            routes = math.prod(map(len, inputs))
            spend(_SETTING_OUT + work * len(readings) * routes)
            if routes >= _MANY and (found := _at_once(method.formula, values, names, inputs)):
                results.update(found)
                continue
            for numbers in product(*inputs):
                index = 0  # quicker than enumerate or zip, in the hottest loop
                for name in names:
                    values[name] = numbers[index]
                    index += 1  # noqa: SIM113
                for reading in readings:
                    try:
                        result = float(reading.evaluate(values))
                    except UNDEFINED:
                        continue
                    if math.isfinite(result):
                        results.add(result)
        if step.precision.significant and len(results) > 1:
            results.discard(0.0)  # a table's 0.0000 has no significant figure
        return results


def _at_once(
    formula: Formula, values: Values, names: Sequence[str], inputs: Sequence[Sequence[float]]
) -> list[float]:
    """Every route's result, or none unless arrays are sure to give what single numbers would."""
    has_logic = any(isinstance(node, _LOGIC) for node in ast.walk(formula.tree))
    has_data = any(isinstance(values.get(name), np.ndarray) for name in formula.names)
    if has_logic or has_data or not formula.calls <= {"sqrt", "abs"}:
        return []
    grid = dict(zip(names, np.meshgrid(*inputs, sparse=True), strict=True))
    try:
        with np.errstate(all="raise"):
            found = np.ravel(formula.evaluate({**values, **grid}))
    except UNDEFINED:
        return []
    return [*found[np.isfinite(found)].tolist()]


def _affordable(
    inputs: list[Sequence[float]], method: Method, work: float
) -> list[Sequence[float]]:
    cost = max(method.formula.cost, work / 5)  # they differ by that much only on long lists
    limit = max(MAX_ROUTE_WORK // (cost * len(method.readings)), 2 ** len(inputs))
    while math.prod(map(len, inputs)) > limit:
        longest = max(range(len(inputs)), key=lambda i: len(inputs[i]))
        inputs[longest] = _thinned(inputs[longest], max(2, len(inputs[longest]) * 2 // 3))
    return inputs


def _thinned(ordered: Sequence[float], most: int) -> Sequence[float]:
    """At most `most` of the values, spread evenly, both ends among them."""
    if len(ordered) <= most:
        return ordered
    if most == 2:
        return [ordered[0], ordered[-1]]
    gap = (ordered[-1] - ordered[0]) / (most - 1)
    kept = [ordered[0]]
    for value in ordered[1:-1]:
        if value - kept[-1] > gap and len(kept) < most - 1:
            kept.append(value)
    return [*kept, ordered[-1]]
