"""A problem as the engine holds it, once its file has been read."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from quizapp.engine.formula import Formula, Values
from quizapp.engine.marks import Mistake
from quizapp.engine.rounding import Precision, nearest, show
from quizapp.errors import QuizappError


class ProblemError(QuizappError):
    """A problem's file, or the givens supplied for it, cannot be used."""


class Kind(StrEnum):
    NUMBER = "number"
    WHOLE = "whole"
    DECISION = "decision"


@dataclass(frozen=True, slots=True)
class Range:
    """The values that a quantity can possibly take."""

    low: float
    high: float
    open_low: bool
    open_high: bool

    def __contains__(self, value: float) -> bool:
        return (self.low < value if self.open_low else self.low <= value) and (
            value < self.high if self.open_high else value <= self.high
        )

    def __str__(self) -> str:
        if self.high == float("inf"):
            return f"{'more than' if self.open_low else 'at least'} {show(self.low)}"
        if self.low == -float("inf"):
            return f"{'less than' if self.open_high else 'at most'} {show(self.high)}"
        strictly = "strictly " if self.open_low and self.open_high else ""
        return f"{strictly}between {show(self.low)} and {show(self.high)}"


@dataclass(frozen=True, eq=False)
class Method:
    """One way of working a step out, right or wrong."""

    readings: tuple[Formula, ...]  # as written, then as read from printed tables
    inputs: tuple[str, ...]  # the earlier steps that it names
    rests_on: frozenset[str]  # the asked steps that it uses, directly or through unasked ones

    @property
    def formula(self) -> Formula:
        return self.readings[0]


@dataclass(frozen=True, eq=False)
class Slip:
    """A mistake made at one step, on its way to the asked step where it shows."""

    mistake: str
    method: Method
    when: Formula | None
    path: tuple[str, ...]  # the step where it is made, then each one that carries it

    def applies(self, values: Values) -> bool:
        return self.when is None or self.when.holds(values)


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    kind: Kind
    asked: bool
    title: str  # the question, where the step is asked
    why: str
    symbol: str
    unit: str
    precision: Precision
    range: Range
    too_low: str
    too_high: str
    weight: float
    methods: tuple[Method, ...]  # the first gives the key; the others are equally valid
    slips: tuple[Slip, ...]  # its own, and those of the unasked steps that feed it
    shortcuts: tuple[Slip, ...]  # right on exact numbers, but ruined by rounded ones
    upstream: frozenset[str]  # every step that it depends on

    @cached_property
    def rests_on(self) -> frozenset[str]:
        """The asked steps on which an answer to this one is judged."""
        return frozenset().union(*(method.rests_on for method in self.methods))

    def can_be(self, key: float) -> bool:
        """Whether this value is in range, and stays so when rounded."""
        return all(v in self.range for v in (key, *nearest(key, self.precision.places(key))))

    @property
    def is_probability(self) -> bool:
        return (self.range.low, self.range.high) == (0, 1)


@dataclass(frozen=True, eq=False)
class Problem:
    id: str
    source: str
    title: str
    topic: str
    statement: str
    vary: Mapping[str, Mapping[str, Values]]  # such as story → bottles → that story's fields
    given: Mapping[str, Formula]
    kept: frozenset[str]  # the givens that a variant stores; the rest only help to draw them
    valid: tuple[Formula, ...]
    require: tuple[Formula, ...]
    data: Mapping[str, str]  # given → column heading
    steps: Mapping[str, Step]
    symbols: Mapping[str, str]
    mistakes: Mapping[str, Mistake]

    @cached_property
    def asked(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps.values() if step.asked)

    @cached_property
    def inputs(self) -> frozenset[str]:
        """The givens and fields on which the key and the marks depend."""
        names: set[str] = set()
        for step in self.steps.values():
            names.update(*(method.formula.names for method in step.methods))
            for slip in (*step.slips, *step.shortcuts):
                names.update(slip.method.formula.names, slip.when.names if slip.when else ())
        return frozenset(names - self.steps.keys())

    @cached_property
    def cost(self) -> int:
        """Roughly the arithmetic operations that it takes to draw and screen one variant."""

        def of(*methods: Method) -> int:
            return sum(m.formula.cost * len(m.readings) * 2 ** len(m.inputs) for m in methods)

        cost = sum(f.cost for f in (*self.given.values(), *self.valid, *self.require))
        for step in self.steps.values():
            cost += of(*step.methods)
            for slip in step.slips:
                cost += of(slip.method) + sum(of(*self.steps[n].methods) for n in slip.path[1:])
        return cost
