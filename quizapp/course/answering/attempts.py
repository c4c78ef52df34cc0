"""Starting, finishing and reopening a student's attempt at a set."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import bindparam, insert, select, update
from sqlalchemy.exc import IntegrityError

from quizapp.course import prepared, times
from quizapp.course import tables as t
from quizapp.course.answering import standing
from quizapp.course.answering.dealing import deal
from quizapp.course.answering.handing_in import hand_in, mark_if_ended
from quizapp.course.database import Database
from quizapp.course.people import audit
from quizapp.course.people.accounts import Account
from quizapp.course.people.staff import Staff, their_student
from quizapp.course.problem_sets.deadlines import Timing
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.course.problem_sets.timings import timing_on
from quizapp.course.refusals import Refused
from quizapp.course.text import folded

MAX_GUESSES = 10
GUESS_MINUTES = 5

_LATEST = (
    select(t.variant.c.item_id, t.variant.c.draft, t.submission.c.answers)
    .outerjoin(
        t.submission,
        (t.submission.c.variant_id == t.variant.c.id)
        & (t.submission.c.try_number == t.variant.c.tries_used),
    )
    .where(t.variant.c.attempt_id == bindparam("attempt"))
    .order_by(t.variant.c.draw)
)


def start(
    db: Database, student: Account, problem_set: ProblemSet, code: str, now: datetime
) -> list[Item]:
    """Starts any clock, and gives the items dealt. Starting again changes and deals nothing."""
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
        return deal(db, problem_set, student.id, now)
    return []


def finish(db: Database, student: Account, problem_set: ProblemSet, now: datetime) -> None:
    """Hands the attempt in, and waits for its marks."""
    hand_in(db, timing_on(db, problem_set.id, student.id), now)
    mark_if_ended(db, timing_on(db, problem_set.id, student.id), now)


def empty_boxes(db: Database, timing: Timing) -> Mapping[int, int]:
    """For each item worked on, how many boxes the answers that would count leave empty."""
    with db.read() as connection:
        rows = prepared.rows(connection, _LATEST, {"attempt": timing.attempt_id})
    counted = ((item, (timing.policy.minutes and draft) or sent) for item, draft, sent in rows)
    return {item: [*answers.values()].count("") for item, answers in counted if answers}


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
    if timing.awaits_marks:  # what they handed in counts, whatever they do next
        mark_if_ended(db, timing, now)
    zone = staff.course.zone
    was = timing.finished_at or timing.deadline.ends_at
    before = f" (its end was {times.show(was, zone)})" if was else ""
    with db.write() as connection:
        # Before the attempt, which is the order in which a save locks them.
        standing.interrupt_submissions(connection, problem_set.id, [account_id], None)
        connection.execute(
            update(t.attempt).filter_by(id=timing.attempt_id),
            {
                "reopened_until": until,
                "finished_at": None,
                "timed_out": False,
                "awaits_marks": False,
            },
        )
        standing.restate(connection, problem_set.id, [account_id])
        action = f"Reopened {problem_set.title} until {times.show(until, zone)}{before}."
        audit.record(connection, staff, action, now, [account_id])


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
