"""Stores a variant's draft, in step with whatever is ending its attempt."""

from datetime import datetime

from sqlalchemy import ColumnElement, ScalarSelect, bindparam, select, update

from quizapp.course import tables as t
from quizapp.course.answering.work import Draft, Work
from quizapp.course.database import Database

_ATTEMPT = update(t.attempt).where(t.attempt.c.id == bindparam("attempt"))
RESUME = _ATTEMPT.where(t.attempt.c.timed_out).values(finished_at=None, timed_out=False)
_MARK_AGAIN = _ATTEMPT.where(t.attempt.c.finished_at.is_not(None)).values(awaits_marks=True)
# A save that was accepted while the hand-in was on its way is part of what is handed in.
END_AFTER_SAVE = _ATTEMPT.where(t.attempt.c.finished_at < bindparam("saved_at")).values(
    finished_at=bindparam("saved_at")
)


def _has_ended(attempt_id: ColumnElement[int]) -> ScalarSelect[bool]:
    """Locks the attempt, so that whoever ends it either sees this save or is seen by it."""
    ended = select(t.attempt.c.finished_at.is_not(None)).where(t.attempt.c.id == attempt_id)
    return ended.with_for_update(key_share=True).scalar_subquery()


_held = t.variant.alias("held")
_ITS_ATTEMPT = (  # by way of a lock, since a variant is always locked before its attempt
    select(_held.c.attempt_id)
    .where(_held.c.id == bindparam("variant"))
    .with_for_update(key_share=True)
    .scalar_subquery()
)
_SAVE = update(t.variant).where(
    t.variant.c.id == bindparam("variant"),
    t.variant.c.draft_at.is_(None) | (t.variant.c.draft_at <= bindparam("sent_at")),
)
_SAVE_WHILE_RUNNING = _SAVE.where(~_has_ended(_ITS_ATTEMPT)).returning(t.variant.c.id)
_SAVE_REGARDLESS = _SAVE.returning(_has_ended(bindparam("attempt")))


def store_draft(db: Database, work: Work, draft: Draft | None, now: datetime) -> None:
    """Unless a newer one is there."""
    values = {
        "variant": work.id,
        "sent_at": now,
        "draft": draft and draft.answers,
        "draft_at": draft and draft.at,
    }
    task = work.assignment
    if task is None or task.timing.seconds_left(now) is None:
        db.write_one(_SAVE, values)
    elif not db.write_one(_SAVE_WHILE_RUNNING, values):
        attempt = {"attempt": task.timing.attempt_id}
        with db.write() as connection:
            if connection.scalar(_SAVE_REGARDLESS, values | attempt):
                # It has ended, because this was slow or time was added, so it must end again.
                connection.execute(RESUME, attempt)
                connection.execute(_MARK_AGAIN, attempt)
                connection.execute(END_AFTER_SAVE, {**attempt, "saved_at": now})
