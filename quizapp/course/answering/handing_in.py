"""Ends an attempt, by the student's choice or the clock's, and marks the drafts that it holds.

Handing in is one small commit. Until the marks have followed, the attempt is `being_marked`, and
any process may do the rest: any number at once, and again after being killed half-way.
"""

import logging
import secrets
from collections.abc import Callable
from datetime import datetime

from sqlalchemy import bindparam, func, select, update
from sqlalchemy.exc import OperationalError

from quizapp.course import prepared
from quizapp.course import tables as t
from quizapp.course.answering.drafts import END_AFTER_SAVE
from quizapp.course.answering.submissions import collect_draft
from quizapp.course.answering.work import any_work
from quizapp.course.database import Database
from quizapp.course.lms import score_changes
from quizapp.course.problem_sets.deadlines import Timing
from quizapp.course.problem_sets.timings import being_marked, timing_on
from quizapp.course.refusals import Refused
from quizapp.errors import QuizappError

_log = logging.getLogger(__name__)

_THE_ATTEMPT = t.attempt.c.id == bindparam("attempt")
_CHANGE = update(t.attempt).where(_THE_ATTEMPT)
_HAND_IN = _CHANGE.returning(t.attempt.c.set_id)
_LOCK = select(t.attempt.c.set_id).where(_THE_ATTEMPT).with_for_update(key_share=True)
_DRAFTS = select(*t.variant.c["id", "draft_at"]).where(
    t.variant.c.attempt_id == bindparam("attempt"), t.variant.c.draft_at <= bindparam("ended")
)
_LAST_SAVE = select(func.max(t.variant.c.draft_at)).filter_by(attempt_id=bindparam("attempt"))
# Each of these two does nothing if the attempt has been handed in or reopened meanwhile.
_TIME_OUT = _CHANGE.where(
    t.attempt.c.finished_at.is_(None),
    t.attempt.c.reopened_until.is_not_distinct_from(bindparam("until")),
).values(finished_at=bindparam("ended"), timed_out=True)
_MARKED = _CHANGE.where(t.attempt.c.finished_at == bindparam("ended")).values(awaits_marks=False)


def hand_in(db: Database, timing: Timing, now: datetime) -> None:
    """Fixes the answers. A timed attempt's drafts will count, as if its time had run out."""
    if timing.may_finish(now):
        timed = bool(timing.policy.minutes)
        ended = {"finished_at": now, "timed_out": False, "awaits_marks": timed}
        with db.write() as connection:
            attempt = {"attempt": timing.attempt_id}
            set_id = prepared.scalar(connection, _HAND_IN, {**attempt, **ended})
            if (saved_at := prepared.scalar(connection, _LAST_SAVE, attempt)) and saved_at > now:
                connection.execute(END_AFTER_SAVE, {**attempt, "saved_at": saved_at})
            if not timed:  # finishing may release the score
                score_changes.note_set(connection, set_id)
    elif not (timing.attempt_id and timing.is_over(now)):
        raise Refused("There is nothing to finish.")


def mark_if_ended(
    db: Database, timing: Timing, now: datetime, give_way: Callable[[], None] = lambda: None
) -> bool:
    """Whether the attempt was `being_marked`. `give_way` is called before each draft."""
    if not timing.being_marked(now):
        return False
    ended = timing.finished_at or timing.deadline.ends_at or now
    ids = {"attempt": timing.attempt_id, "ended": ended}
    with db.read() as connection:
        drafts = prepared.rows(connection, _DRAFTS, ids)
    for draft in drafts:
        give_way()
        _collect(db, draft.id, max(now, ended))
    with db.write() as connection:
        set_id = connection.execute(_LOCK, ids).scalar_one()  # which every save takes too
        # A save that landed meanwhile leaves it for the next round.
        if set(prepared.rows(connection, _DRAFTS, ids)) <= set(drafts):
            ending = _MARKED if timing.awaits_marks else _TIME_OUT
            until = {} if timing.awaits_marks else {"until": timing.reopened_until}
            connection.execute(ending, ids | until)
            score_changes.note_set(connection, set_id)
    return True


def mark_all_ended(
    db: Database, now: datetime, give_way: Callable[[], None] = lambda: None
) -> None:
    with db.read() as connection:
        waiting = being_marked(connection, now)
    secrets.SystemRandom().shuffle(waiting)  # so that several processes share the work
    for set_id, account_id in waiting:
        try:
            mark_if_ended(db, timing_on(db, set_id, account_id), now, give_way)
        except OperationalError:  # the database's fault, which the rest would meet too
            raise
        except Exception:  # one student's fault must not keep the others' work unmarked
            _log.exception("Account %s's attempt at set %s was not marked", account_id, set_id)


def _collect(db: Database, variant_id: int, now: datetime) -> None:
    try:
        collect_draft(db, any_work(db, variant_id), now)
    except QuizappError:  # a fault in the problem: the draft stays, where staff can see it
        _log.exception("The draft of variant %s could not be marked", variant_id)
