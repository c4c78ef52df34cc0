"""One student's script as it is marked: the marks so far, and the numbers carried forward."""

from collections.abc import Collection
from functools import partial

from quizapp.engine.answers import Answer
from quizapp.engine.formula import Data
from quizapp.engine.marking.matching import matches
from quizapp.engine.marks import Mark, Verdict
from quizapp.engine.problem import Kind, Method, Slip, Step
from quizapp.engine.routes import BOUNDS, ENDS, EVERY, UNROUNDED, Outcome, Routes
from quizapp.engine.variant import Variant

_TELLS_NOTHING = (
    "This follows from your earlier answer, but with your numbers a wrong method gives "
    "the same result, so it earns no credit."
)
_WRONG = "This is not right. Check your method and your arithmetic."
_DOES_NOT_FOLLOW = "This is not right, and it does not follow from your earlier answers either."


class Script:
    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        self.marks: dict[str, Mark] = {}
        self.astray: set[str] = set()  # steps whose value is not an honest one
        self.unexplained: set[str] = set()  # of those, the errors that no mistake explains
        self.named: set[Method] = set()  # the slips that have already cost a step
        self.curves: dict[str, Data] = {}  # the formulas that the student typed

        routes = partial(Routes, variant.problem, variant.values)
        self.ends, self.every = routes(ENDS), routes(EVERY)  # from the givens alone
        self.own = routes(UNROUNDED)  # from the student's answers, as typed or unrounded
        self.loose = routes(BOUNDS)  # from anything that rounds to them

    def after_error(self, step: Step) -> bool:
        return not self.astray.isdisjoint(step.upstream)

    def after_unexplained_error(self, step: Step) -> bool:
        return not self.unexplained.isdisjoint(step.upstream)

    def correct(self, step: Step, answer: Answer) -> None:
        self.record(step, answer, Verdict.CORRECT, 1.0, "Correct.")

    def follows(self, step: Step, answer: Answer, *, telling: bool = True) -> None:
        self.astray.add(step.name)
        if telling:
            reason = "Worked rightly from your own earlier answer."
            self.record(step, answer, Verdict.FOLLOWS, 1.0, reason)
        else:
            self.record(step, answer, Verdict.FOLLOWS, 0.0, _TELLS_NOTHING)

    def mistaken(self, step: Step, answer: Answer, fitting: Collection[str]) -> None:
        """An answer that these mistakes fit. If two different ones do, neither is named."""
        self.astray.add(step.name)
        if len(set(fitting)) > 1:
            return self.record(step, answer, Verdict.WRONG, 0.0, _WRONG)
        mistake, *_ = fitting
        explanation = self.variant.problem.mistakes[mistake].explanation
        return self.record(step, answer, Verdict.WRONG, 0.0, explanation, mistake)

    def wrong(self, step: Step, answer: Answer, reason: str = "") -> None:
        """An answer that no mistake explains."""
        usual = _DOES_NOT_FOLLOW if self.after_error(step) else _WRONG
        self.astray.add(step.name)
        self.unexplained.add(step.name)
        self.record(step, answer, Verdict.WRONG, 0.0, reason or usual)

    def record(
        self,
        step: Step,
        answer: Answer,
        verdict: Verdict,
        credit: float,
        reason: str,
        mistake: str | None = None,
    ) -> None:
        self.marks[step.name] = Mark(verdict, credit, mistake, reason, answer.read_as, step.weight)

    def slips(self, step: Step) -> list[Slip]:
        """The mistakes that this student could still make at a step."""
        values = self.variant.values
        return [s for s in step.slips if s.method not in self.named and s.applies(values)]

    def outcomes(self, step: Step) -> list[Outcome]:
        """What each of those gives on the student's own numbers."""
        return [self.own.mistaken(slip) for slip in self.slips(step)]

    def carry(
        self, step: Step, answer: Answer, results: Collection[float], slip: Slip | None = None
    ) -> None:
        """Carry forward what was typed, and those of the results that may lie behind it."""
        found = matches(step, answer, results)
        typed = [answer.value]
        if answer.is_bound:
            typed = found[:1] or [answer.value / 2]
        self.own.hold(step.name, {*typed, *found[:1]})

        def behind() -> list[float]:
            low = high = typed[0]
            if step.kind is Kind.NUMBER and answer.places is not None:
                half = min(step.precision.unit(low), 10.0**-answer.places) / 2
                low, high = low - half, high + half
            if not results:
                return [low, *typed, high]
            worked = self.loose.mistaken(slip).results if slip else self.loose.results(step)
            return [*typed, *found, *(min(max(low, value), high) for value in worked)]

        self.loose.start_from(step.name, behind)
