"""Marks a decision on the student's own working, so that a guess earns nothing."""

from quizapp.engine.answers import Answer
from quizapp.engine.marking.script import Script
from quizapp.engine.marks import Verdict
from quizapp.engine.problem import Method, Step

_BASELESS = "This agrees with your own working, but that working earns no credit, so nor does this."
_CONTRADICTS = "This does not agree with your own working above."
_UNSUPPORTED = "This earns credit only with working that supports it."


def mark_decision(script: Script, step: Step, answer: Answer) -> None:
    script.own.hold(step.name, [answer.value])
    script.loose.hold(step.name, [answer.value])

    def agrees(method: Method) -> bool:
        return answer.value in script.own.by(step, [method], {})

    def is_sound(method: Method) -> bool:
        return all(_is_sound(script, name) for name in method.rests_on)

    answered = [m for m in step.methods if all(script.marks[n].read_as for n in m.rests_on)]
    if not answered:
        return script.wrong(step, answer, _UNSUPPORTED)

    if not agrees(answered[0]):
        fitting = [
            each.slip.mistake for each in script.outcomes(step) if answer.value in each.results
        ]
        if fitting and is_sound(step.methods[0]):
            return script.mistaken(step, answer, fitting)
        return script.wrong(step, answer, _CONTRADICTS if step.rests_on else "")

    support = next((method for method in answered if is_sound(method) and agrees(method)), None)
    if support is None:
        script.astray.add(step.name)
        return script.record(step, answer, Verdict.FOLLOWS, 0.0, _BASELESS)
    if support.rests_on & script.astray:
        return script.follows(step, answer)
    return script.correct(step, answer)


def _is_sound(script: Script, name: str) -> bool:
    """Whether an answer is correct, follows with credit, or is a known mistake."""
    mark = script.marks[name]
    return mark.credit > 0 or (mark.mistake is not None and name not in script.unexplained)
