"""Marks answers as a good teacher would. It knows nothing of tries, deadlines or policy.

Honest rounding passes, an early slip is carried forward, and a known mistake is named.
"""

from collections.abc import Mapping
from dataclasses import replace

from quizapp.engine import answers, prose
from quizapp.engine.answers import Answer
from quizapp.engine.effort import limited
from quizapp.engine.marking.decisions import mark_decision
from quizapp.engine.marking.formulas import curve_of, mark_formula
from quizapp.engine.marking.numbers import mark_number
from quizapp.engine.marking.options import mark_choice
from quizapp.engine.marking.script import Script
from quizapp.engine.marks import CAP, NO_ANSWER, Mark, Marking, Verdict
from quizapp.engine.problem import Kind, Step
from quizapp.engine.typed import Unreadable
from quizapp.engine.variant import Variant

_MARKERS = {
    Kind.NUMBER: mark_number,
    Kind.WHOLE: mark_number,
    Kind.DECISION: mark_decision,
    Kind.CHOICE: mark_choice,
    Kind.CHOICES: mark_choice,
    Kind.FORMULA: mark_formula,
}


@limited("mark these answers")
def mark(variant: Variant, typed: Mapping[str, str]) -> Marking:
    """Mark what was typed for each asked step. A step left out is a blank."""
    script = Script(variant)
    for step in variant.problem.asked:
        try:
            _mark_step(script, step, typed.get(step.name, ""))
        except Unreadable as error:
            script.marks[step.name] = _unreadable(step, error)

    marking = Marking(script.marks)
    verdicts = {name: mark.verdict for name, mark in script.marks.items()}
    first_error = next((name for name in verdicts if verdicts[name] is Verdict.WRONG), None)
    if Verdict.CORRECT not in verdicts.values() and first_error in script.unexplained:
        return replace(marking, capped=marking.score > CAP)
    return marking


@limited("read these answers")
def unreadable_in(variant: Variant, typed: Mapping[str, str]) -> dict[str, Mark]:
    """The marks that `mark` would give to what it cannot read, without marking the rest."""
    marks = {}
    for step in variant.problem.asked:
        try:
            answer = _read(variant, step, typed.get(step.name, ""))
            if answer and answer.formula:
                curve_of(variant.problem, answer)
        except Unreadable as error:
            marks[step.name] = _unreadable(step, error)
    return marks


def _unreadable(step: Step, error: Unreadable) -> Mark:
    return Mark(Verdict.UNREADABLE, 0.0, None, str(error), "", step.weight)


def _mark_step(script: Script, step: Step, text: str) -> None:
    answer = _read(script.variant, step, text)
    if answer is None:
        script.marks[step.name] = Mark(Verdict.BLANK, 0.0, None, NO_ANSWER, "", step.weight)
    elif step.kind is Kind.WRITTEN:
        script.record(step, answer, Verdict.PENDING, 0.0, "Staff will mark this.")
    else:
        _MARKERS[step.kind](script, step, answer)


def _read(variant: Variant, step: Step, text: str) -> Answer | None:
    answer = answers.read(step, text, step.unit and prose.plain(step.unit, variant.shown))
    # Only supplied givens, which are not screened, can have a key that is itself out of range.
    if (
        answer
        and step.has_routes
        and answer.value not in step.range
        and step.can_be(variant.values[step.name])
    ):
        raise answers.out_of_range(step, answer)
    return answer
