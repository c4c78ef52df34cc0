"""Marks answers as a good teacher would. It knows nothing of tries, deadlines or policy.

Honest rounding passes, an early slip is carried forward, and a known mistake is named.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from quizapp.engine import answers, prose
from quizapp.engine.answers import Answer
from quizapp.engine.catalogue import TOO_COARSE
from quizapp.engine.marks import CAP, Mark, Marking, Verdict
from quizapp.engine.problem import Kind, Method, Slip, Step
from quizapp.engine.routes import (
    BOUNDS,
    ENDS,
    EVERY,
    UNROUNDED,
    Outcome,
    Routes,
    carried,
    span,
    tolerance,
)
from quizapp.engine.typed import Unreadable
from quizapp.engine.variant import Variant

_CORRECT = "Correct."
_FOLLOWS = "This follows rightly from your earlier answer, so it earns its credit."
_TELLS_NOTHING = (
    "This follows from your earlier answer, but with your numbers a wrong method gives "
    "the same result, so it earns no credit."
)
_WRONG = "This is not right. Check your method and your arithmetic."
_DOES_NOT_FOLLOW = "This is not right, and it does not follow from your earlier answers either."
_BASELESS = "This agrees with your own working, but that working earns no credit, so nor does this."
_CONTRADICTS = "This does not agree with your own working above."
_UNSUPPORTED = "A decision earns credit only with working that supports it."


@np.errstate(all="ignore")
def mark(variant: Variant, typed: Mapping[str, str]) -> Marking:
    """Mark what was typed for each asked step. A step left out is a blank."""
    script = _Script(variant)
    for step in variant.problem.asked:
        script.mark(step, typed.get(step.name, ""))

    marking = Marking(script.marks)
    verdicts = {name: mark.verdict for name, mark in script.marks.items()}
    first_error = next((name for name in verdicts if verdicts[name] is Verdict.WRONG), None)
    if Verdict.CORRECT not in verdicts.values() and first_error in script.unexplained:
        return replace(marking, capped=marking.score > CAP)
    return marking


class _Script:
    """One student's answers, marked in order, with the numbers that they carry forward."""

    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        routes = partial(Routes, variant.problem, variant.values)
        self.ends, self.every = routes(ENDS), routes(EVERY)  # from the givens alone
        self.own = routes(UNROUNDED)  # from the student's answers, as typed or unrounded
        self.loose = routes(BOUNDS)  # from anything that rounds to them
        self.marks: dict[str, Mark] = {}
        self.astray: set[str] = set()  # steps whose value is not an honest one
        self.unexplained: set[str] = set()  # of those, the errors that no mistake explains
        self.named: set[Method] = set()

    def mark(self, step: Step, text: str) -> None:
        unit = step.unit and prose.plain(step.unit, self.variant.shown)
        try:
            answer = answers.read(step, text, unit)
            # Supplied givens are not screened, so their key may itself lie outside the range.
            if answer and self.variant.values[step.name] in step.range:
                answers.check_range(step, answer)
        except Unreadable as error:
            self.marks[step.name] = Mark(Verdict.UNREADABLE, 0.0, None, str(error), "", step.weight)
            return
        if answer is None:
            self.marks[step.name] = Mark(Verdict.BLANK, 0.0, None, "No answer.", "", step.weight)
        elif step.kind is Kind.DECISION:
            self.decision(step, answer)
        else:
            self.number(step, answer)

    def number(self, step: Step, answer: Answer) -> None:
        after_error = not self.astray.isdisjoint(step.upstream)
        own = _matches(step, answer, self.own.results(step))
        if honest := ([] if after_error else own) or self.honest_matches(step, answer):
            self.record(step, answer, Verdict.CORRECT, 1.0, _CORRECT)
            return self.carry(step, answer, own or honest)

        # An exact match to the student's own numbers outranks one that needs further rounding.
        self.astray.add(step.name)
        if own:
            return self.follow(step, answer, own)
        outcomes = self.mistakes(step)
        if fitting := [each for each in outcomes if _matches(step, answer, each.results)]:
            return self.diagnose(step, answer, fitting)

        if after_error and _close(step, answer, self.own.results(step)):
            loose = self.loose.results(step)
            if _between(step, answer, loose):
                return self.follow(step, answer, loose)
        close = (self.loose.mistaken(o.slip) for o in outcomes if _close(step, answer, o.results))
        if fitting := [each for each in close if _between(step, answer, each.results)]:
            return self.diagnose(step, answer, fitting)
        return self.unexplained_error(step, answer, after_error)

    def honest_matches(self, step: Step, answer: Answer) -> list[float]:
        ends = [self.variant.values[step.name], *self.ends.results(step)]
        if matches := _matches(step, answer, ends):
            return matches
        # Listing every route is slow, and needless for an answer far outside the extreme ones.
        low, high = min(ends), max(ends)
        if _between(step, answer, (low - (high - low), high + (high - low))):
            return _matches(step, answer, self.every.results(step))
        return []

    def follow(self, step: Step, answer: Answer, results: Collection[float]) -> None:
        if step.upstream & self.unexplained and any(
            _matches(step, answer, outcome.results) for outcome in self.mistakes(step)
        ):
            self.record(step, answer, Verdict.FOLLOWS, 0.0, _TELLS_NOTHING)
        else:
            self.record(step, answer, Verdict.FOLLOWS, 1.0, _FOLLOWS)
        self.carry(step, answer, results)

    def mistakes(self, step: Step) -> list[Outcome]:
        """What each mistake that this student could still make gives on their own numbers."""
        return [
            self.own.mistaken(slip)
            for slip in step.slips
            if slip.method not in self.named and slip.applies(self.variant.values)
        ]

    def diagnose(self, step: Step, answer: Answer, fitting: list[Outcome]) -> None:
        """Mark an answer that a mistake fits. If two different ones fit, neither is named."""
        if len({outcome.slip.mistake for outcome in fitting}) > 1:
            self.record(step, answer, Verdict.WRONG, 0.0, _WRONG)
        else:
            slip, _, changed = fitting[0]
            self.name(step, answer, slip.mistake)
            # A slip in an unasked step costs once, however many asked steps it reaches.
            self.named.add(slip.method)
            for name, values in changed.items():
                rounded = carried(self.variant.problem.steps[name], values, BOUNDS)
                self.own.hold(name, {*self.own.held(name), *values})
                self.loose.hold(name, {*self.loose.held(name), *rounded})
                self.astray.add(name)
        self.carry(step, answer, fitting[0].results, fitting[0].slip)

    def unexplained_error(self, step: Step, answer: Answer, after_error: bool) -> None:
        right = {self.variant.values[step.name], *self.own.results(step)}
        if _too_coarse(step, answer, right):
            self.name(step, answer, TOO_COARSE)
            # One digit, such as w = 2, is as likely a guess as a rounding.
            if answer.digits and len(answer.digits.normalize().as_tuple().digits) < 2:
                self.unexplained.add(step.name)
        else:
            reason = _DOES_NOT_FOLLOW if after_error else _WRONG
            self.record(step, answer, Verdict.WRONG, 0.0, reason)
            self.unexplained.add(step.name)
        self.carry(step, answer, ())

    def decision(self, step: Step, answer: Answer) -> None:
        """A decision is judged on the student's own working, so that a guess earns nothing."""
        self.own.hold(step.name, [answer.value])
        self.loose.hold(step.name, [answer.value])
        answered = [m for m in step.methods if all(self.marks[n].read_as for n in m.rests_on)]
        sound = [m for m in answered if all(map(self.is_sound, m.rests_on))]
        if not answered:
            return self.record(step, answer, Verdict.WRONG, 0.0, _UNSUPPORTED)

        def agrees(method: Method) -> bool:
            return answer.value in self.own.by(step, [method], {})

        if sound and agrees(sound[0]):
            if sound[0].rests_on & self.astray:
                return self.record(step, answer, Verdict.FOLLOWS, 1.0, _FOLLOWS)
            return self.record(step, answer, Verdict.CORRECT, 1.0, _CORRECT)

        self.astray.add(step.name)
        if answered[0] not in sound and agrees(answered[0]):
            return self.record(step, answer, Verdict.FOLLOWS, 0.0, _BASELESS)
        fitting = [each for each in self.mistakes(step) if answer.value in each.results]
        if answered[0] in sound and fitting:
            return self.diagnose(step, answer, fitting)
        self.unexplained.add(step.name)
        return self.record(step, answer, Verdict.WRONG, 0.0, _CONTRADICTS)

    def is_sound(self, name: str) -> bool:
        """Whether an answer is correct, follows with credit, or is a known mistake."""
        mark = self.marks[name]
        return mark.credit > 0 or (mark.mistake is not None and name not in self.unexplained)

    def carry(
        self, step: Step, answer: Answer, results: Collection[float], slip: Slip | None = None
    ) -> None:
        """Carry forward what was typed, and the unrounded numbers that may lie behind it."""
        typed = answer.value / 2 if answer.is_bound else answer.value
        matches = _matches(step, answer, results)
        self.own.hold(step.name, {typed, *matches[:1]})

        def behind() -> list[float]:
            half = min(step.precision.unit(typed), _last_digit(answer)) / 2
            low, high = (typed - half, typed + half) if step.kind is Kind.NUMBER else (typed, typed)
            if not results:
                return [low, typed, high]
            worked = self.loose.mistaken(slip).results if slip else self.loose.results(step)
            return [typed, *matches, *(min(max(low, value), high) for value in worked)]

        self.loose.start_from(step.name, behind)

    def name(self, step: Step, answer: Answer, mistake: str) -> None:
        explanation = self.variant.problem.mistakes[mistake].explanation
        self.marks[step.name] = Mark(
            Verdict.WRONG, 0.0, mistake, explanation, answer.read_as, step.weight
        )

    def record(self, step: Step, answer: Answer, verdict: Verdict, credit: float, why: str) -> None:
        self.marks[step.name] = Mark(verdict, credit, None, why, answer.read_as, step.weight)


def _matches(step: Step, answer: Answer, values: Collection[float]) -> list[float]:
    """Those of the values that the answer may be a rounding of."""
    typed = answer.value
    if answer.is_bound:
        return [value for value in values if value < typed]
    if step.precision.significant:  # 0 has no significant figures, so it matches only itself
        return [v for v in values if abs(v - typed) <= (tolerance(step, v) if v and typed else 0)]
    within = tolerance(step, typed)
    return [value for value in values if abs(value - typed) <= within]


def _close(step: Step, answer: Answer, values: Collection[float]) -> bool:
    """Whether other rounding on the way could conceivably turn one of these into the answer."""
    reach = abs(answer.value) / 20 + 30 * tolerance(step, answer.value)
    return any(abs(value - answer.value) <= reach for value in values)


def _between(step: Step, answer: Answer, values: Collection[float]) -> bool:
    """Whether the answer lies among these values, rounded."""
    if not values or answer.is_bound or (step.precision.significant and answer.value == 0):
        return bool(_matches(step, answer, values))
    low, high = span(step, values)
    return low <= answer.value <= high


def _last_digit(answer: Answer) -> float:
    """One in the last digit typed."""
    return 0.0 if answer.digits is None else 10.0 ** int(answer.digits.as_tuple().exponent)


def _too_coarse(step: Step, answer: Answer, right: Collection[float]) -> bool:
    unit = _last_digit(answer)
    if step.kind is not Kind.NUMBER or not answer.value:
        return False
    return any(
        unit > step.precision.unit(value) * 1.5 and abs(value - answer.value) <= unit * 0.500001
        for value in right
    )
