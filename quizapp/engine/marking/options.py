"""Marks a choice among options."""

from quizapp.engine import choices, prose
from quizapp.engine.answers import Answer
from quizapp.engine.marking.decisions import mark_decision
from quizapp.engine.marking.script import Script
from quizapp.engine.marks import Verdict
from quizapp.engine.problem import Kind, Step


def mark_choice(script: Script, step: Step, answer: Answer) -> None:
    """Ticks earn the share of right options found, less the share of wrong ones ticked."""
    values = script.variant.values
    shown = choices.shown(step, values)
    ticked = answer.read_as.split(", ")
    if step.methods:  # a formula picks the option, so it is a decision with more than two ways
        place = [*step.options.values()].index(shown[ticked[0]])
        return mark_decision(script, step, Answer(place, answer.read_as))

    right = values[step.name].split(", ")
    if ticked == right:
        return script.correct(step, answer)

    wrong = [letter for letter in ticked if letter not in right]
    found = len(ticked) - len(wrong)
    credit = max(found / len(right) - len(wrong) / max(len(shown) - len(right), 1), 0.0)
    reasons = [f"{letter}: {prose.plain(shown[letter].why, values)}" for letter in wrong]
    if found < len(right) and step.kind is Kind.CHOICES:
        reasons.append("At least one right option is not ticked.")
    mistake = next(filter(None, (shown[letter].mistake for letter in wrong)), None)

    script.astray.add(step.name)
    if mistake is None and not credit:
        script.unexplained.add(step.name)
    return script.record(step, answer, Verdict.WRONG, credit, " ".join(reasons), mistake)
