"""The engine's marking, with a set's rules applied to it."""

from collections.abc import Collection, Mapping, Sequence

from quizapp.course.problem_sets.policy import Policy
from quizapp.engine.marking import mark
from quizapp.engine.marks import Mark, Marking, Verdict
from quizapp.engine.problem import Step
from quizapp.engine.variant import Variant

SECOND_GUESS = (
    "An earlier try had all that it needed and chose otherwise, so changing this answer earns "
    "no further credit."
)
VOIDED = "Staff have withdrawn this step, so everybody has full credit for it."


def judge(
    variant: Variant,
    answers: Mapping[str, str],
    policy: Policy,
    voided: Collection[str],
    earlier: Sequence[Marking],
) -> Marking:
    """`earlier` holds the markings on this variant that the student has seen, oldest first."""
    marking = _with_follow_through(mark(variant, answers), policy.follow_through_percent)
    for step in variant.problem.asked:
        for before in earlier:
            if _is_second_guess(step, before, marking):
                marking = marking.withhold(step.name, SECOND_GUESS, before.steps[step.name].credit)
    return with_voided(marking, voided)


def seen(earlier: Sequence[tuple[Marking, bool]], *, blind: bool) -> list[Marking]:
    """Of markings, each with whether its try was blind, those known when the next is sent."""
    return [marking for marking, was_blind in earlier if not (blind and was_blind)]


def is_pending(marking: Marking) -> bool:
    return any(each.verdict is Verdict.PENDING for each in marking.steps.values())


def _with_follow_through(marking: Marking, percent: int) -> Marking:
    reason = (
        "Worked rightly from your own earlier answer, which in this set earns "
        f"{f'{percent}% of the' if percent else 'no'} credit."
    )
    for name, each in marking.steps.items():
        if percent < 100 and each.verdict is Verdict.FOLLOWS and each.credit:
            marking = marking.withhold(name, reason, each.credit * percent / 100)
    return marking


def _is_second_guess(step: Step, earlier: Marking, later: Marking) -> bool:
    """Told that "yes" is wrong on sound working, anyone can get "no" right."""
    before, after = earlier.steps, later.steps
    if not step.is_picked or step.name not in before:
        return False
    first, second = before[step.name], after[step.name]
    if first.read_as in ("", second.read_as) or first.credit >= second.credit:
        return False

    def was_enough(name: str) -> bool:
        if name not in before:
            return False
        unchanged = before[name].read_as == after[name].read_as
        if before[name].reason == VOIDED:  # its credit says nothing of what they knew
            return unchanged and bool(before[name].read_as)
        # A named mistake has no credit of its own, yet a decision that follows from it does.
        return before[name].credit > 0 or (unchanged and before[name].mistake is not None)

    return not step.methods or any(all(map(was_enough, m.rests_on)) for m in step.methods)


def with_voided(marking: Marking, voided: Collection[str]) -> Marking:
    """A voided step counts as correct, so it also lifts the cap on follow-through."""
    if marking.steps.keys().isdisjoint(voided):
        return marking
    return Marking(
        {
            name: Mark(Verdict.CORRECT, 1.0, None, VOIDED, each.read_as, each.weight)
            if name in voided
            else each
            for name, each in marking.steps.items()
        }
    )
