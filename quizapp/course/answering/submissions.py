"""Takes a student's answers: counts them as a try, or keeps them and says why not."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum, auto

from quizapp.course.answering.counting import count_try
from quizapp.course.answering.drafts import store_draft
from quizapp.course.answering.judging import VOIDED, judge, seen
from quizapp.course.answering.work import Draft, Try, Work, any_work, own_work
from quizapp.course.database import Database
from quizapp.course.people.accounts import Account
from quizapp.engine.answers import MAX_WRITTEN_LENGTH, max_length
from quizapp.engine.marking import mark, unreadable_in
from quizapp.engine.marks import Mark, Marking, Verdict
from quizapp.engine.variant import Variant


class Outcome(StrEnum):
    COUNTED = auto()
    REPEATED = auto()  # the same answers as an earlier try
    SAVED = auto()  # as a draft, which is all that was asked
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


def submit(
    db: Database, account: Account, variant_id: int, typed: Mapping[str, str], now: datetime
) -> Receipt:
    """Whatever the outcome, the answers are committed before this returns."""
    while True:
        work = _own_work(db, account, variant_id, now)
        answers = answers_to(work.variant, typed)

        if earlier := _repeated(work, answers):
            return Receipt(Outcome.REPEATED, _drop_draft(db, work, now), earlier)
        if work.closed(now):
            return Receipt(Outcome.CLOSED, keep_draft(db, work, answers, now))

        marking = _judge(work, answers)
        if _is_empty(marking, answers):
            return Receipt(Outcome.BLANK, work)
        if marking.unreadable:
            return Receipt(
                Outcome.UNREADABLE, keep_draft(db, work, answers, now), None, _unreadable(marking)
            )
        if counted := count_try(db, work, answers, marking, now):
            return Receipt(Outcome.COUNTED, counted, counted.tries[-1])
        # Another request got in first, so judge these answers again in the light of it.


def save(
    db: Database, account: Account, variant_id: int, typed: Mapping[str, str], now: datetime
) -> Receipt:
    """Keeps the boxes as they stand, at the cost of no try."""
    work = _own_work(db, account, variant_id, now)
    answers = answers_to(work.variant, typed)
    if work.tries and work.tries[-1].answers == answers:
        return Receipt(Outcome.REPEATED, _drop_draft(db, work, now), work.tries[-1])
    if work.closed(now):
        return Receipt(Outcome.CLOSED, keep_draft(db, work, answers, now))
    if not any(answers.values()):
        return Receipt(Outcome.SAVED, _drop_draft(db, work, now))
    voided = work.assignment.voided if work.assignment else ()
    unreadable = {k: v for k, v in unreadable_in(work.variant, answers).items() if k not in voided}
    return Receipt(Outcome.SAVED, keep_draft(db, work, answers, now), None, unreadable)


def keep_draft(db: Database, work: Work, typed: Mapping[str, str], now: datetime) -> Work:
    answers = answers_to(work.variant, typed)
    return _write_draft(db, work, Draft(answers, now), now) if any(answers.values()) else work


def collect_draft(db: Database, work: Work, now: datetime) -> Work:
    """Counts a timed attempt's draft, if it was saved in time and a try is left."""
    while work.draft and work.assignment and work.assignment.policy.minutes:
        answers, at = work.draft.answers, work.draft.at
        # Should staff put a withdrawn problem back, the attempt will have closed for good.
        in_set = replace(work, assignment=replace(work.assignment, withdrawn=False)).as_of(at)
        overtaken = bool(work.tries) and at < work.tries[-1].at
        if in_set.closed(at) or overtaken or _repeated(work, answers):
            break
        marking = _judge(work, answers).with_blanks()
        if _is_empty(marking, answers):
            break
        if counted := count_try(db, work, answers, marking, at, collected_at=now):
            return counted
        work = any_work(db, work.id)
    return work


def answers_to(variant: Variant, typed: Mapping[str, str]) -> dict[str, str]:
    return {
        step.name: storable(typed.get(step.name, ""), max_length(step))
        for step in variant.problem.asked
    }


def storable(typed: str, most: int = MAX_WRITTEN_LENGTH) -> str:
    """The text as typed. One that is too long is cut, to a length that is still too long."""
    text = typed.strip().replace("\r\n", "\n")
    text = text if len(text) <= most else text[:most] + "…"
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}")


def _own_work(db: Database, account: Account, variant_id: int, now: datetime) -> Work:
    work = own_work(db, account, variant_id, now)
    work.check_may_practise()
    finished_at = work.assignment and work.assignment.timing.finished_at
    return work.as_of(now) if finished_at and now < finished_at else work


def _repeated(work: Work, answers: Mapping[str, str]) -> Try | None:
    """Where the last answers count, going back to earlier ones is a change."""
    tries = work.tries[-1:] if work.blind else work.tries
    return next((each for each in tries if each.answers == answers), None)


def _judge(work: Work, answers: Mapping[str, str]) -> Marking:
    if (task := work.assignment) is None:
        return mark(work.variant, answers)
    earlier = seen([(each.marking, each.blind) for each in work.tries], blind=work.blind)
    marking = judge(work.variant, answers, task.policy, task.voided, earlier)
    staff_marks = {  # the same words need no second reading
        name: before
        for each in work.tries
        for name, before in each.marking.steps.items()
        if name in marking.steps
        and marking.steps[name].verdict is Verdict.PENDING
        and each.answers.get(name) == answers[name]
        and before.verdict in (Verdict.CORRECT, Verdict.WRONG)
        and before.reason != VOIDED
    }
    capped = marking.capped and not any(each.credit for each in staff_marks.values())
    return Marking({**marking.steps, **staff_marks}, capped)


def _is_empty(marking: Marking, answers: Mapping[str, str]) -> bool:
    return all(
        each.verdict is Verdict.BLANK or (each.reason == VOIDED and not answers.get(name))
        for name, each in marking.steps.items()
    )


def _unreadable(marking: Marking) -> dict[str, Mark]:
    return {name: m for name, m in marking.steps.items() if m.verdict is Verdict.UNREADABLE}


def _drop_draft(db: Database, work: Work, now: datetime) -> Work:
    return _write_draft(db, work, None, now) if work.draft else work


def _write_draft(db: Database, work: Work, draft: Draft | None, now: datetime) -> Work:
    task = work.assignment
    if task and task.timing.is_over(now):
        # What was saved in time must not be overwritten unmarked.
        work = collect_draft(db, work, now)
    store_draft(db, work, draft, now)
    return replace(work, draft=draft)
