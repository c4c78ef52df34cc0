"""A problem as the engine holds it, once its file has been read."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from quizapp.engine.effort import ProblemError as ProblemError
from quizapp.engine.formula import Data, Formula, Values
from quizapp.engine.marks import Mistake
from quizapp.engine.rounding import Precision, nearest, show

ABSCISSA = "u"  # in a figure's curve, the position along the horizontal axis


class Kind(StrEnum):
    NUMBER = "number"
    WHOLE = "whole"
    DECISION = "decision"
    CHOICE = "choice"
    CHOICES = "choices"
    FORMULA = "formula"
    WRITTEN = "written"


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
class Option:
    text: str
    why: str
    right: Formula
    when: Formula  # whether it may be shown at all
    mistake: str | None


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    kind: Kind
    asked: bool
    title: str  # the question, where the step is asked
    hint: str
    why: str
    unit: str
    beside: bool  # shares a row with the step before, as an interval's upper limit does
    precision: Precision
    range: Range
    too_low: str
    too_high: str
    weight: float
    methods: tuple[Method, ...]  # the first gives the key; the others are equally valid
    slips: tuple[Slip, ...]  # its own, and those of the unasked steps that feed it
    shortcuts: tuple[Slip, ...]  # right on exact numbers, but ruined by rounded ones
    upstream: frozenset[str]  # every step that it depends on
    options: Mapping[str, Option]  # a choice's pool
    show: int
    shuffle: bool
    variables: tuple[str, ...]  # those that a formula answer may use

    @property
    def order(self) -> str:
        """The name of the given that lists the options shown."""
        return f"{self.name}_options"

    @property
    def is_picked(self) -> bool:
        """Whether the answer is picked from a few, and so could be guessed."""
        return self.kind is Kind.DECISION or bool(self.options)

    @cached_property
    def has_routes(self) -> bool:
        """Whether it comes to one number (or yes, or an option) from the numbers before it."""
        return bool(self.methods) and self.kind is not Kind.FORMULA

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
class Layer:
    kind: str
    formulas: tuple[Formula, ...]
    start: Formula | None
    end: Formula | None
    when: Formula | None
    label: str
    colour: int


@dataclass(frozen=True, eq=False)
class Figure:
    name: str
    after: str  # the step of the solution that it follows; empty in the statement
    alt: str
    x_label: str
    y_label: str
    x_range: Formula
    y_range: Formula | None
    x_step: Formula | None
    layers: tuple[Layer, ...]


@dataclass(frozen=True, eq=False)
class Problem:
    id: str
    source: str
    title: str
    summary: str
    difficulty: int
    topic: str
    statement: str
    vary: Mapping[str, Mapping[str, Values]]  # such as story → bottles → that story's fields
    given: Mapping[str, Formula]
    stored: tuple[str, ...]  # the givens that a variant keeps; the rest only help to draw them
    valid: tuple[Formula, ...]
    require: tuple[Formula, ...]
    data: Mapping[str, str]  # given → column heading
    steps: Mapping[str, Step]
    points: Mapping[str, Data]  # the variables of formula answers, at the points that judge them
    figures: tuple[Figure, ...]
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
            names.update(*(option.right.names for option in step.options.values()))
        return frozenset(names - self.steps.keys() - self.points.keys())
