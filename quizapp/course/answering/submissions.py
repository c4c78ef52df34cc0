"""Takes a student's answers: counts them as a try, or keeps them and says why not."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum, auto

from sqlalchemy import bindparam, insert, select, update

from quizapp.course import prepared
from quizapp.course import tables as t
from quizapp.course.answering.judging import VOIDED, is_pending, judge, seen
from quizapp.course.answering.mistakes import note_mistakes
from quizapp.course.answering.standing import Sent, sum_up
from quizapp.course.answering.work import Draft, Try, Work, any_work, own_work
from quizapp.course.database import Database
from quizapp.course.lms import score_changes
from quizapp.course.people.accounts import Account
from quizapp.course.points import FULL_SCORE
from quizapp.course.practice.recording import note_first_try
from quizapp.course.problem_sets.mastery import credit_practice
from quizapp.course.tables.work import SET_STANDING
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


_THE_VARIANT = update(t.variant).where(t.variant.c.id == bindparam("variant"))
_NO_NEWER_DRAFT = _THE_VARIANT.where(
    t.variant.c.draft_at.is_(None) | (t.variant.c.draft_at <= bindparam("sent_at"))
)
# Locked, so that whoever ends the attempt either sees this save or is seen by it. As everywhere,
# the variant is locked first.
_held = t.variant.alias("held")
_ITS_ATTEMPT = select(_held.c.attempt_id).where(_held.c.id == bindparam("variant"))
_HAS_ENDED = (
    select(t.attempt.c.finished_at.is_not(None))
    .where(t.attempt.c.id == _ITS_ATTEMPT.with_for_update(key_share=True).scalar_subquery())
    .with_for_update(key_share=True)
    .scalar_subquery()
)
_SAVE_WHILE_RUNNING = _NO_NEWER_DRAFT.where(~_HAS_ENDED).returning(t.variant.c.id)
_SAVE_IN_TIME = _NO_NEWER_DRAFT.returning(_HAS_ENDED)
_UNCHANGED = _THE_VARIANT.where(
    t.variant.c.tries_used == bindparam("tries_before"),
    t.variant.c.regrades == bindparam("regrades_before"),
    t.variant.c.solution_seen_at.is_(None),
).returning(t.variant.c.id)
_SAME_DRAFT = _UNCHANGED.where(t.variant.c.draft_at == bindparam("sent_at"))
_RESUME = (
    update(t.attempt)
    .where(t.attempt.c.id == bindparam("attempt"), t.attempt.c.timed_out)
    .values(finished_at=None, timed_out=False)
)
_MARK_AGAIN = (
    update(t.attempt)
    .where(t.attempt.c.id == bindparam("attempt"), t.attempt.c.finished_at.is_not(None))
    .values(awaits_marks=True)
)
# A save that was accepted while the hand-in was on its way is part of what is handed in.
END_AFTER_SAVE = (
    update(t.attempt)
    .where(t.attempt.c.id == bindparam("attempt"), t.attempt.c.finished_at < bindparam("saved_at"))
    .values(finished_at=bindparam("saved_at"))
)
_ADD_SUBMISSION = insert(t.submission).returning(
    t.submission.c.id, score_changes.is_linked(bindparam("set"))
)
_ADD_GRADE = insert(t.grade)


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
        if counted := _count(db, work, answers, marking, now):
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


def collect_draft(db: Database, work: Work) -> Work:
    """Counts a timed attempt's draft, if it was saved in time and a try is left."""
    while work.draft and work.assignment and work.assignment.policy.minutes:
        answers, at = work.draft.answers, work.draft.at
        # Should staff put a withdrawn problem back, the attempt will have closed for good.
        then = replace(work.assignment, withdrawn=False, timing=work.assignment.timing.as_of(at))
        in_set = replace(work, assignment=then)
        overtaken = bool(work.tries) and at < work.tries[-1].at
        if in_set.closed(at) or overtaken or _repeated(work, answers):
            break
        marking = _judge(work, answers)
        unread = {
            name: replace(each, verdict=Verdict.BLANK)
            for name, each in _unreadable(marking).items()
        }
        marking = replace(marking, steps={**marking.steps, **unread})
        if _is_empty(marking, answers):
            break
        if counted := _count(db, work, answers, marking, at, automatic=True):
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
    return work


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
        work = collect_draft(db, work)  # what was saved in time must not be overwritten unmarked
    values = {
        "variant": work.id,
        "sent_at": now,
        "draft": draft and draft.answers,
        "draft_at": draft and draft.at,
    }
    if task is None or task.timing.seconds_left(now) is None:
        db.write_one(_NO_NEWER_DRAFT, values)
    elif not db.write_one(_SAVE_WHILE_RUNNING, values):
        with db.write() as connection:
            if connection.scalar(_SAVE_IN_TIME, values):
                # It has ended, because this was slow or time was added, so it must end again.
                attempt = {"attempt": task.timing.attempt_id}
                connection.execute(_RESUME, attempt)
                connection.execute(_MARK_AGAIN, attempt)
                connection.execute(END_AFTER_SAVE, {**attempt, "saved_at": now})
    return replace(work, draft=draft)


def _count(
    db: Database,
    work: Work,
    answers: Mapping[str, str],
    marking: Marking,
    at: datetime,
    *,
    automatic: bool = False,
) -> Work | None:
    """Stores the try, unless the work has moved on since it was read."""
    task = work.assignment
    score = round(marking.score * FULL_SCORE)
    late = bool(task and task.timing.is_late(at))
    new_try = Try(len(work.tries) + 1, answers, marking, at, late, automatic, work.blind)
    best = max(work.best_score, score)
    solved = all(each.verdict is Verdict.CORRECT for each in marking.steps.values())
    standing = {}
    if task:
        sent = (
            *task.sent,
            Sent(work.id, score, at, late, work.blind, is_pending(marking)),
        )
        summary = sum_up(sent, task.timing)
        best, solved = summary.best[work.id], solved or work.id in summary.flawless
        standing = {
            "item": task.item_id,
            "tries_used": summary.tries_used,
            "score": summary.score,
            "solved": solved,
            "pending": summary.pending,
        }
        task = replace(
            task, sent=sent, tries_used=summary.tries_used, score=summary.score, solved=solved
        )

    variant = {
        "variant": work.id,
        "tries_before": len(work.tries),
        "regrades_before": work.regrades,
        "tries_used": new_try.number,
        "best_score": best,
        "solved": solved,
        "draft": None,
        "draft_at": None,
        **({"sent_at": at} if automatic else {}),
    }
    submission = {
        "variant_id": work.id,
        "try_number": new_try.number,
        "answers": answers,
        "submitted_at": at,
        "late": late,
        "blind": work.blind,
        "automatic": automatic,
        "set": task and task.set_id,
    }
    grade = {
        "revision_id": work.revision.id,
        "marks": marking.to_json(),
        "score": score,
        "pending": is_pending(marking),
        "graded_at": at,
    }
    with db.write() as connection:
        if not prepared.rows(connection, _SAME_DRAFT if automatic else _UNCHANGED, variant):
            return None
        [(submission_id, linked)] = prepared.rows(connection, _ADD_SUBMISSION, submission)
        prepared.run(connection, _ADD_GRADE, {"submission_id": submission_id, **grade})
        if task:
            attempt = {"attempt": task.timing.attempt_id}
            prepared.run(connection, SET_STANDING, {**attempt, **standing})
            note_mistakes(connection, {submission_id: marking}, first=True)
            if linked:
                score_changes.note_set(connection, task.set_id)
            if task.timing.timed_out:
                connection.execute(_RESUME, attempt)
        elif new_try.number == 1 and note_first_try(connection, work, marking, at):
            credit_practice(connection, work.account_id, at)
    tries = (*work.tries, new_try)
    return replace(work, assignment=task, tries=tries, best_score=best, solved=solved, draft=None)
