"""Starting, finishing, closing and reopening a student's attempt at a set."""

import logging
import secrets
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import insert, select, update
from sqlalchemy.exc import IntegrityError

from quizapp.course import audit, score_changes, standing, times
from quizapp.course import tables as t
from quizapp.course.accounts import Account
from quizapp.course.database import Database
from quizapp.course.deadlines import Timing
from quizapp.course.dealing import deal
from quizapp.course.policy import Reveal
from quizapp.course.refusals import Refused
from quizapp.course.sets import ProblemSet
from quizapp.course.staff import Staff, their_student
from quizapp.course.submissions import collect_draft
from quizapp.course.text import folded
from quizapp.course.timings import TIMED_ATTEMPTS, timing_of, timing_on
from quizapp.course.work import any_work
from quizapp.errors import QuizappError

MAX_GUESSES = 10
GUESS_MINUTES = 5

_log = logging.getLogger(__name__)


def start(
    db: Database, student: Account, problem_set: ProblemSet, code: str, now: datetime
) -> None:
    """Starts any clock. Starting again changes nothing."""
    timing = timing_on(db, problem_set.id, student.id)
    if timing.on_paper:
        raise Refused("This set is answered on paper.")
    if not timing.has_opened(now):
        raise Refused("This set has not opened yet.")
    if timing.attempt_id is None:
        if timing.is_over(now):
            raise Refused("This set has closed.")
        if problem_set.policy.access_code:
            _check_code(db, student, problem_set, code, now)
        deal(db, problem_set, student.id, now)


def finish(db: Database, student: Account, problem_set: ProblemSet, now: datetime) -> None:
    """Hands the attempt in. A timed one's drafts are counted, as if its time had run out."""
    timing = timing_on(db, problem_set.id, student.id)
    if timing.may_finish(now):
        _close(db, timing, now, timed_out=False)
    elif not (timing.attempt_id and timing.is_over(now)):
        raise Refused("There is nothing to finish.")


def drafted_items(db: Database, timing: Timing, now: datetime) -> Collection[int]:
    """The items of an open attempt that hold saved answers."""
    if timing.attempt_id is None or timing.is_over(now):
        return ()
    drafted = select(t.variant.c.item_id).filter_by(attempt_id=timing.attempt_id)
    with db.read() as connection:
        return connection.scalars(drafted.where(t.variant.c.draft_at.is_not(None))).all()


def empty_boxes(db: Database, timing: Timing) -> Mapping[int, int]:
    """For each item worked on, how many boxes the answers that would count leave empty."""
    last_try = (t.submission.c.variant_id == t.variant.c.id) & (
        t.submission.c.try_number == t.variant.c.tries_used
    )
    latest = (
        select(t.variant.c.item_id, t.variant.c.draft, t.submission.c.answers)
        .outerjoin(t.submission, last_try)
        .where(t.variant.c.attempt_id == timing.attempt_id)
        .order_by(t.variant.c.draw)
    )
    with db.read() as connection:
        rows = connection.execute(latest).all()
    counted = ((item, (timing.policy.minutes and draft) or sent) for item, draft, sent in rows)
    return {item: [*answers.values()].count("") for item, answers in counted if answers}


def close_if_expired(db: Database, timing: Timing, now: datetime) -> bool:
    if expired := timing.awaits_closing(now):
        _close(db, timing, timing.deadline.ends_at or now, timed_out=True)
    return expired


def close_expired(db: Database, now: datetime) -> None:
    """Closes every timed attempt whose time is up. Any number of processes may do so at once."""
    with db.read() as connection:
        rows = connection.execute(TIMED_ATTEMPTS.where(t.attempt.c.finished_at.is_(None))).all()
    expired = [timing for timing in map(timing_of, rows) if timing.awaits_closing(now)]
    secrets.SystemRandom().shuffle(expired)  # so that several processes share the work
    for timing in expired:
        try:
            close_if_expired(db, timing, now)
        except Exception:  # one student's fault must not keep the others' work unmarked
            _log.exception("Attempt %s could not be closed", timing.attempt_id)


def reopen(
    db: Database,
    staff: Staff,
    problem_set: ProblemSet,
    account_id: int,
    until: datetime,
    now: datetime,
) -> None:
    """Lets one student carry on, with the tries that they have left and no late penalty."""
    student = their_student(db, staff, account_id)
    timing = timing_on(db, problem_set.id, account_id)
    if timing.on_paper:
        raise Refused(f"{student.name} answers this set on paper, so it cannot be reopened.")
    if timing.attempt_id is None:
        raise Refused(f"{student.name} has not started this set. Give an extension instead.")
    if until <= now:
        raise Refused("Choose a time that is still to come.")
    zone = staff.course.zone
    was = timing.finished_at or timing.deadline.ends_at
    before = f" (its end was {times.show(was, zone)})" if was else ""
    with db.write() as connection:
        connection.execute(
            update(t.attempt).filter_by(id=timing.attempt_id),
            {"reopened_until": until, "finished_at": None, "timed_out": False},
        )
        standing.restate(connection, problem_set.id, [account_id])
        action = f"Reopened {problem_set.title} until {times.show(until, zone)}{before}."
        audit.record(connection, staff, action, now, [account_id])


def _close(db: Database, timing: Timing, at: datetime, *, timed_out: bool) -> None:
    drafts = select(t.variant.c.id).where(
        t.variant.c.attempt_id == timing.attempt_id, t.variant.c.draft_at <= at
    )
    its_set = select(t.attempt.c.set_id).filter_by(id=timing.attempt_id)
    closing = update(t.attempt).where(t.attempt.c.id == timing.attempt_id)
    if timed_out:  # unless it has been finished or reopened meanwhile
        closing = closing.where(
            t.attempt.c.finished_at.is_(None),
            t.attempt.c.reopened_until.is_not_distinct_from(timing.reopened_until),
        )
    with db.read() as connection:
        drafted = connection.scalars(drafts).all()
    uncounted = [each for each in drafted if not _collected(db, each)]
    if timed_out:  # a save that landed meanwhile leaves it open, for the next round
        closing = closing.where(~drafts.where(t.variant.c.id.not_in(uncounted)).exists())
    with db.write() as connection:
        connection.execute(closing.values(finished_at=at, timed_out=timed_out))
        if timing.policy.verdicts is not Reveal.AT_ONCE:  # finishing may release the score
            score_changes.note_set(connection, connection.execute(its_set).scalar_one())


def _collected(db: Database, variant_id: int) -> bool:
    try:
        return collect_draft(db, any_work(db, variant_id)).draft is None
    except QuizappError:  # a fault in the problem: the draft stays, where staff can see it
        _log.exception("The draft of variant %s could not be marked", variant_id)
        return False


def _check_code(
    db: Database, student: Account, problem_set: ProblemSet, typed: str, now: datetime
) -> None:
    """The guess is counted before it is looked at, so guessing in parallel gains nothing."""
    ids = {"set_id": problem_set.id, "account_id": student.id}
    with suppress(IntegrityError), db.write() as connection:
        connection.execute(insert(t.code_guess).values(**ids, guesses=0, since=now))
    theirs = update(t.code_guess).filter_by(**ids)
    with db.write() as connection:
        lapsed = t.code_guess.c.since <= now - timedelta(minutes=GUESS_MINUTES)
        connection.execute(theirs.where(lapsed).values(guesses=0, since=now))
        counted = connection.execute(
            theirs.where(t.code_guess.c.guesses < MAX_GUESSES).values(
                guesses=t.code_guess.c.guesses + 1
            )
        ).rowcount
    if not counted:
        raise Refused(
            f"Too many wrong codes. Wait {GUESS_MINUTES} minutes, then try again.", "code"
        )
    if not secrets.compare_digest(_plain(typed[:1000]), _plain(problem_set.policy.access_code)):
        raise Refused("That is not the access code. Check it with your instructor.", "code")


def _plain(code: str) -> bytes:
    return folded(code).encode()
