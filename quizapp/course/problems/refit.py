"""Fits an issued variant to another revision of its problem. Its givens never change."""

from collections.abc import Mapping
from typing import Any

from quizapp.course.refusals import Refused
from quizapp.engine import display
from quizapp.engine.formula import FormulaError
from quizapp.engine.problem import Kind, Problem, Step
from quizapp.engine.variant import Variant, restore

_NUMBERS = {Kind.NUMBER, Kind.WHOLE}


def refit(issued: Variant, problem: Problem) -> tuple[Variant, Mapping[str, Any]]:
    """The variant under `problem` with its key, or a refusal that says what it lacks."""
    asked = {step.name: step for step in issued.problem.asked}
    for step in problem.asked:
        if step.name not in asked:
            raise _unfit(f"it asks the step “{step.name}”, which students were not asked")
        if not _answered_alike(asked[step.name], step):
            raise _unfit(f"the step “{step.name}” takes another kind of answer")
        if step.options:
            shown = str(issued.given[step.order]).split()
            if len(shown) != step.show or not step.options.keys() >= set(shown):
                raise _unfit(f"the step “{step.name}” lacks or adds options to those shown")
    for name in problem.stored:
        if name not in issued.given:
            raise _unfit(f"it needs the given “{name}”, which issued variants do not have")
        if name in problem.vary and str(issued.given[name]) not in problem.vary[name]:
            raise _unfit(f"it lacks the {name} “{issued.given[name]}”, which students were given")

    variant = restore(problem, issued.given_json())
    try:
        wording(variant)
        return variant, variant.key_json()
    except FormulaError as error:
        raise _unfit(f"it fails on a student’s numbers ({error})") from None


def wording(variant: Variant) -> tuple[str, Mapping[str, str]]:
    """All that a student is asked."""
    return display.statement_text(variant), display.questions_text(variant)


def redefined_givens(old: Problem, new: Problem) -> list[str]:
    """Those that are drawn or derived in a new way, which only variants yet to be drawn will be."""
    return [
        name
        for name, formula in new.given.items()
        if name in old.given and formula.source != old.given[name].source
    ]


def _answered_alike(old: Step, new: Step) -> bool:
    return old.kind is new.kind or {old.kind, new.kind} == _NUMBERS


def _unfit(why: str) -> Refused:
    return Refused(
        f"This version cannot mark the variants that students already have: {why}. "
        "Edit it to fit, or void the faulty step."
    )
