"""A variant is the givens drawn for one student. They are stored, so nothing is ever redrawn."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from quizapp.engine import algebra, choices
from quizapp.engine.effort import TooMuchWork, limited
from quizapp.engine.formula import RNG, FormulaError, Value, Values, did_you_mean
from quizapp.engine.problem import Kind, Problem, ProblemError, Step
from quizapp.engine.rounding import tidy
from quizapp.engine.sampling import MAX_SAMPLE
from quizapp.engine.screening import flaw

MAX_DRAWS = 500
MAX_TEXT = 2000


@dataclass(frozen=True, eq=False)
class Variant:
    problem: Problem
    given: Mapping[str, Value]

    @cached_property
    def shown(self) -> Values:
        """What the wording may use: the givens, with the fields of the chosen story and so on."""
        return _with_fields(self.problem, self.given)

    @cached_property
    def values(self) -> Values:
        """All of those, and the key of every step."""
        return _solved(self.problem, self.shown)

    def given_json(self) -> dict[str, Any]:
        return {name: _json(value) for name, value in self.given.items()}

    def key_json(self) -> dict[str, Any]:
        """The unrounded answer to each asked step."""
        return dict(self._answers)

    @cached_property
    @limited("work out the key")
    def _answers(self) -> Mapping[str, Any]:
        formulas = algebra.keys(self.problem, self.shown)

        def key(step: Step) -> Any:
            if step.kind is Kind.FORMULA:
                return algebra.as_typed(formulas[step.name])
            if step.options:
                return choices.right_letters(step, self.values)
            value = self.values[step.name]
            return int(value) if step.kind is Kind.WHOLE else value

        return {step.name: key(step) for step in self.problem.asked}


@limited("draw a variant")
def draw(problem: Problem, seed: int, pinned: Mapping[str, Any] | None = None) -> Variant:
    """A screened variant. Any `pinned` givens are kept, and the rest are drawn around them."""
    fixed = _checked(problem, pinned or {})
    rng = np.random.default_rng(seed)
    flaws: Counter[str] = Counter()

    while flaws.total() < MAX_DRAWS:
        try:
            values = _drawn(problem, fixed, rng)
            found = flaw(problem, _solved(problem, values))
        except FormulaError as error:
            found = str(error)
        except TooMuchWork:
            if not flaws:
                raise
            break  # why the draws were turned down is of more use to the author
        if found is None:
            return _variant(problem, values)
        flaws[found] += 1

    [(commonest, times)] = flaws.most_common(1)
    raise ProblemError(
        f"{problem.id}: no usable variant in {flaws.total()} draws; in {times}, {commonest}"
    )


@limited("use these givens")
def supply(problem: Problem, given: Mapping[str, Any], seed: int = 0) -> Variant:
    """A variant with a textbook's numbers, unscreened. What is left out is derived or drawn."""
    fixed = _checked(problem, given)
    try:
        variant = _variant(problem, _drawn(problem, fixed, np.random.default_rng(seed)))
        _ = variant.values  # so that givens with no key are refused here
    except FormulaError as error:
        raise ProblemError(f"{problem.id} cannot use these givens: {error}") from None
    return variant


def restore(problem: Problem, given: Mapping[str, Any]) -> Variant:
    """The variant whose `given_json()` this is."""
    return Variant(problem, {name: _from_json(value) for name, value in given.items()})


def undecided(problem: Problem, given: Iterable[str]) -> list[str]:
    """What must still be supplied, beside `given`, for the key to owe nothing to chance."""
    by_chance: dict[str, set[str]] = {}
    for name, options in problem.vary.items():
        fields = next(iter(options.values()))
        by_chance |= {each: {name} - set(given) for each in (name, *fields)}
    for name, formula in problem.given.items():
        causes = set().union(*(by_chance[each] for each in formula.names))
        if name in given:
            causes = set()
        elif formula.random or (name in problem.stored and not causes <= problem.given.keys()):
            causes = {name}
        by_chance[name] = causes
    orders = {step.order for step in problem.asked if step.options} - set(given)
    return sorted(orders.union(*(by_chance[name] for name in problem.inputs)))


def _variant(problem: Problem, values: Values) -> Variant:
    return Variant(problem, {name: values[name] for name in problem.stored})


def _with_fields(problem: Problem, given: Values) -> dict[str, Any]:
    values = dict(given)
    for name, options in problem.vary.items():
        values |= options[given[name]]
    return values


def _drawn(problem: Problem, fixed: Values, rng: np.random.Generator) -> Values:
    chosen = {name: [*each][rng.integers(len(each))] for name, each in problem.vary.items()}
    values = _with_fields(problem, chosen | dict(fixed)) | {RNG: rng}

    needed = set(problem.stored)
    for name, formula in reversed([*problem.given.items()]):
        if name in needed and name not in fixed:
            needed |= formula.names

    for name, formula in problem.given.items():
        if name in needed and name not in fixed:
            value = formula(values)
            if isinstance(value, str) and len(value) > MAX_TEXT:
                raise FormulaError(f"given.{name} is longer than {MAX_TEXT} characters")
            values[name] = tidy(value) if isinstance(value, float) else value

    for name in problem.data:
        if not isinstance(values[name], np.ndarray):
            raise FormulaError(f"`{name}` must be a list of numbers")
    for condition in problem.valid:
        if not condition.holds(values):
            raise FormulaError(f"`{condition.source}` must hold")
    for step in problem.asked:
        if step.options and step.order not in fixed:
            values[step.order] = choices.draw_options(step, values, rng)
    return values


def _solved(problem: Problem, given: Values) -> Values:
    values = {**given, **problem.points}
    for name, step in problem.steps.items():
        try:
            values[name] = _key(step, values)
        except FormulaError as error:
            raise FormulaError(f"at steps.{name}, {error}") from None
    return values


def _key(step: Step, values: Values) -> Value:
    if step.kind is Kind.WRITTEN:
        return ""
    if not step.methods:
        if not (letters := choices.right_letters(step, values)):
            raise FormulaError("no option shown is right")
        return letters

    formula = step.methods[0].formula
    if step.kind is Kind.FORMULA:
        formula(values)  # refuses one with no value at some point
        return algebra.curve(formula, values)

    value = formula.number(values)
    if step.kind is Kind.WHOLE:
        if abs(value - round(value)) > 1e-9:
            raise FormulaError(f"`{formula.source}` must come to a whole number")
        return float(round(value))
    return bool(value) if step.kind is Kind.DECISION else value + 0.0


def _checked(problem: Problem, given: Mapping[str, Any]) -> dict[str, Value]:
    """Givens from outside the program, as values."""
    names = problem.stored
    for name, value in given.items():
        if name not in problem.given and name not in names:
            advice = did_you_mean(name, names) or f"; it has {', '.join(names)}"
            raise ProblemError(f"{problem.id} has no given `{name}`{advice}")
        if name in problem.vary and value not in [*problem.vary[name]]:
            raise ProblemError(f"`{name}` must be one of {', '.join(problem.vary[name])}")
        numbers = value if isinstance(value, list) else [value]
        if not isinstance(value, str) and not (
            0 < len(numbers) <= MAX_SAMPLE
            and all(isinstance(number, int | float) and abs(number) < 1e300 for number in numbers)
        ):
            raise ProblemError(f"`{name}` must be a number or a list of 1 to {MAX_SAMPLE} numbers")

    values = {name: _from_json(value) for name, value in given.items()}
    for name in values.keys() & problem.given.keys():
        formula = problem.given[name]
        if formula.names and formula.names <= values.keys() and not formula.random:
            derived, supplied = formula(values), values[name]
            if isinstance(derived, float) and (
                not isinstance(supplied, float) or tidy(derived) != tidy(supplied)
            ):
                raise ProblemError(f"`{name}` disagrees with `{formula.source}`; leave it out")
    return values


def _from_json(value: Any) -> Value:
    if isinstance(value, list):
        return np.array(value, dtype=float)
    return value if isinstance(value, str | bool) else float(value)


def _json(value: Value) -> Any:
    if isinstance(value, np.ndarray):
        return [_json(number) for number in value.tolist()]
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    return value
