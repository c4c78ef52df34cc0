"""Takes a student's answers: counts them as a try, or keeps them and says why not."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum, auto

from sqlalchemy import bindparam, insert, update

from quizapp.course import tables as t
from quizapp.course.accounts import Account
from quizapp.course.database import Database
from quizapp.course.points import FULL_SCORE
from quizapp.course.work import Draft, Try, Work, own_work
from quizapp.engine.answers import MAX_LENGTH
from quizapp.engine.marking import mark
from quizapp.engine.marks import Mark, Marking, Verdict
from quizapp.engine.problem import Step
from quizapp.engine.variant import Variant

SECOND_GUESS = (
    "An earlier try had all that it needed and chose otherwise, so changing this answer earns "
    "no further credit."
)


class Outcome(StrEnum):
    COUNTED = auto()
    REPEATED = auto()  # the same answers as an earlier try
    UNREADABLE = auto()
    BLANK = auto()
    CLOSED = auto()


@dataclass(frozen=True)
class Receipt:
    """What became of some answers. Unless they are a try, it holds no verdict on them."""

    outcome: Outcome
    work: Work
    as_try: Try | None = None
    unreadable: Mapping[str, Mark] = field(default_factory=dict)


_THE_VARIANT = update(t.variant).where(t.variant.c.id == bindparam("variant"))
_UNCHANGED = _THE_VARIANT.where(
    t.variant.c.tries_used == bindparam("tries_before"), t.variant.c.solution_seen_at.is_(None)
)
_ADD_SUBMISSION = insert(t.submission).returning(t.submission.c.id)
_ADD_GRADE = insert(t.grade)


def submit(
    db: Database, account: Account, variant_id: int, typed: Mapping[str, str], now: datetime
) -> Receipt:
    """Whatever the outcome, the answers are committed before this returns."""
    while True:
        work = own_work(db, account, variant_id)
        answers = answers_to(work.variant, typed)

        for earlier in work.tries:
            if earlier.answers == answers:
                return Receipt(Outcome.REPEATED, _drop_draft(db, work), earlier)
        if work.closed(now):
            return Receipt(Outcome.CLOSED, keep_draft(db, work, answers, now))

        marking = mark(work.variant, answers)
        if marking.blank:
            return Receipt(Outcome.BLANK, work)
        if marking.unreadable:
            marks = {n: m for n, m in marking.steps.items() if m.verdict is Verdict.UNREADABLE}
            return Receipt(Outcome.UNREADABLE, keep_draft(db, work, answers, now), None, marks)

        new_try = Try(len(work.tries) + 1, answers, _without_second_guesses(work, marking), now)
        solved = all(step.verdict is Verdict.CORRECT for step in marking.steps.values())
        if counted := _count(db, work, new_try, solved):
            return Receipt(Outcome.COUNTED, counted, new_try)
        # Another request got in first, so judge these answers again in the light of it.


def keep_draft(db: Database, work: Work, typed: Mapping[str, str], now: datetime) -> Work:
    answers = answers_to(work.variant, typed)
    if not any(answers.values()):
        return work
    with db.write() as connection:
        connection.execute(_THE_VARIANT, {"variant": work.id, "draft": answers, "draft_at": now})
    return replace(work, draft=Draft(answers, now))


def _drop_draft(db: Database, work: Work) -> Work:
    if work.draft:
        with db.write() as connection:
            connection.execute(_THE_VARIANT, {"variant": work.id, "draft": None, "draft_at": None})
    return replace(work, draft=None)


def answers_to(variant: Variant, typed: Mapping[str, str]) -> dict[str, str]:
    return {step.name: storable(typed.get(step.name, "")) for step in variant.problem.asked}


def storable(typed: str) -> str:
    """The text as typed. One that is too long is cut, to a length that is still too long."""
    text = typed.strip()
    text = text if len(text) <= MAX_LENGTH else text[:MAX_LENGTH] + "…"
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}")


def _without_second_guesses(work: Work, marking: Marking) -> Marking:
    if work.assignment is None:
        return marking
    for step in work.variant.problem.asked:
        for earlier in work.tries:
            if _is_second_guess(step, earlier.marking, marking):
                most = earlier.marking.steps[step.name].credit
                marking = marking.withhold(step.name, SECOND_GUESS, most)
    return marking


def _is_second_guess(step: Step, earlier: Marking, later: Marking) -> bool:
    """Told that "yes" is wrong on sound working, anyone can get "no" right."""
    before, after = earlier.steps, later.steps
    first, second = before[step.name], after[step.name]
    if not step.is_picked or first.read_as in ("", second.read_as) or first.credit >= second.credit:
        return False

    def was_enough(name: str) -> bool:
        # A named mistake has no credit of its own, yet a decision that follows from it does.
        unchanged = before[name].read_as == after[name].read_as
        return before[name].credit > 0 or (unchanged and before[name].mistake is not None)

    return not step.methods or any(all(map(was_enough, m.rests_on)) for m in step.methods)


def _count(db: Database, work: Work, new_try: Try, solved: bool) -> Work | None:
    """Stores the try, unless the work has moved on since it was read."""
    score = round(new_try.marking.score * FULL_SCORE)
    best = max(work.best_score, score)
    standing = {
        "variant": work.id,
        "tries_before": len(work.tries),
        "tries_used": new_try.number,
        "best_score": best,
        "solved": solved,
        "draft": None,
        "draft_at": None,
    }
    submission = {
        "variant_id": work.id,
        "try_number": new_try.number,
        "answers": new_try.answers,
        "submitted_at": new_try.at,
    }
    grade = {
        "revision_id": work.revision.id,
        "marks": new_try.marking.to_json(),
        "score": score,
        "graded_at": new_try.at,
    }
    with db.write() as connection:
        if not connection.execute(_UNCHANGED, standing).rowcount:
            return None
        submission_id = connection.scalar(_ADD_SUBMISSION, submission)
        connection.execute(_ADD_GRADE, {"submission_id": submission_id, **grade})
    return replace(work, tries=(*work.tries, new_try), best_score=best, solved=solved, draft=None)
