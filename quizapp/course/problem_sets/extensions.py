"""More time: an extension on one set, an accommodation on every timed set, or minutes for all."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import groupby

from sqlalchemy import Connection, delete, insert, select, update

from quizapp.course import tables as t
from quizapp.course.answering import standing
from quizapp.course.database import Database
from quizapp.course.people import audit
from quizapp.course.people.courses import Course, lock_course
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Staff
from quizapp.course.problem_sets import sets
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.problem_sets.timings import sparing_attempts
from quizapp.course.refusals import Refused
from quizapp.course.times import days_later, show

MAX_DAYS = 365
USUAL_TIME = 100  # percent
MAX_TIME = 500


def due_plus(problem_set: ProblemSet, days: int, zone: str) -> datetime:
    """Counted from the set's own due date, so granting it twice is granting it once."""
    return days_later(_due_at(problem_set), days, zone)


def grant_extension(
    db: Database,
    staff: Staff,
    problem_set: ProblemSet,
    students: Sequence[Student],
    due_at: datetime,
    now: datetime,
) -> None:
    """Replaces any extension that they had."""
    if due_at <= _due_at(problem_set):
        raise Refused("An extension must end after the set's due date.", "until_date")
    _set_extension(db, staff, problem_set, students, due_at, now)


def remove_extension(
    db: Database, staff: Staff, problem_set: ProblemSet, student: Student, now: datetime
) -> None:
    """Work that it made punctual is kept, and counts as late."""
    _set_extension(db, staff, problem_set, [student], None, now)


def read_multiplier(typed: str) -> int:
    """The percent meant by 1.5, 1,5, 1.5x or 150%."""
    text = "".join(typed.casefold().split()).replace(",", ".").strip("x×")
    if number := re.fullmatch(r"(\d{1,3}(?:\.\d{1,2})?)(%?)", text):
        percent = Decimal(number[1]) * (1 if number[2] else 100)
        if USUAL_TIME <= percent <= MAX_TIME and percent % 1 == 0:
            return int(percent)
    message = f"Give a multiplier from 1 to {MAX_TIME // 100}, such as 1.5 for time and a half."
    raise Refused(message, "multiplier")


def multiplier(percent: int) -> str:
    return f"{percent / 100:g}×"


def accommodations(db: Database, course: Course) -> dict[int, int]:
    """The percent of the usual time, by account, for those who have more."""
    with db.read() as connection:
        return _accommodations(connection, course)


def accommodate(
    db: Database, staff: Staff, students: Sequence[Student], percent: int, now: datetime
) -> None:
    """Scales their time on every timed set of the course. The usual time removes it."""
    course = staff.course
    with db.write() as connection:
        lock_course(connection, course)
        had = _accommodations(connection, course)
        before = {id: had.get(id, USUAL_TIME) for id in _ids(students)}
        ids = sorted((id for id in before if before[id] != percent), key=before.__getitem__)
        if not ids:
            return
        theirs = delete(t.accommodation).where(t.accommodation.c.account_id.in_(ids))
        affected = (t.problem_set.c.course_id == course.id) & t.attempt.c.account_id.in_(ids)
        with sparing_attempts(connection, affected, now):
            connection.execute(theirs.filter_by(course_id=course.id))
            if percent != USUAL_TIME:
                add = insert(t.accommodation).values(course_id=course.id, time_percent=percent)
                connection.execute(add, [{"account_id": id} for id in ids])
        for each in sets.load_sets(connection, course, drafts=True):
            if each.policy.minutes:
                standing.restate(connection, each.id, ids)
        for was, alike in groupby(ids, before.__getitem__):
            action = f"Set time on timed sets to {multiplier(percent)} (was {multiplier(was)})."
            audit.record(connection, staff, action, now, list(alike))


def add_time(
    db: Database, staff: Staff, problem_set: ProblemSet, minutes: int, now: datetime
) -> None:
    """Gives every attempt this many extra minutes in all, those under way included."""
    if not problem_set.policy.minutes:
        raise Refused("This set has no time limit. Change its due date instead.")
    if minutes == problem_set.extra_minutes:
        return
    with db.write() as connection:
        the_set = update(t.problem_set).filter_by(id=problem_set.id)
        with sparing_attempts(connection, t.problem_set.c.id == problem_set.id, now):
            connection.execute(the_set.values(extra_minutes=minutes))
        added = timedelta(minutes=max(minutes - problem_set.extra_minutes, 0))
        reopened = select(*t.attempt.c["id", "reopened_until"]).where(
            t.attempt.c.set_id == problem_set.id, t.attempt.c.reopened_until > now
        )
        # Before the attempts, which is the order in which a save locks them.
        standing.interrupt_submissions(connection, problem_set.id, None, None)
        for attempt_id, until in connection.execute(reopened).all():
            theirs = update(t.attempt).filter_by(id=attempt_id)
            connection.execute(theirs.values(reopened_until=until + added))
        standing.restate(connection, problem_set.id)
        action = (
            f"Set everybody's extra time on {problem_set.title} to {minutes} min "
            f"(was {problem_set.extra_minutes})."
        )
        audit.record(connection, staff, action, now)


def _set_extension(
    db: Database,
    staff: Staff,
    problem_set: ProblemSet,
    students: Sequence[Student],
    due_at: datetime | None,
    now: datetime,
) -> None:
    def in_words(extension: datetime | None) -> str:
        at = extension or problem_set.policy.due_at
        return show(at, staff.course.zone) if at else "no date"

    granted = select(*t.extension.c["account_id", "due_at"]).filter_by(set_id=problem_set.id)
    with db.write() as connection:
        lock_course(connection, staff.course)
        had = {row.account_id: row.due_at for row in connection.execute(granted)}
        before = {id: in_words(had.get(id)) for id in _ids(students) if had.get(id) != due_at}
        ids = sorted(before, key=before.__getitem__)
        if not ids:
            return
        theirs = delete(t.extension).where(t.extension.c.account_id.in_(ids))
        with sparing_attempts(connection, t.problem_set.c.id == problem_set.id, now):
            connection.execute(theirs.filter_by(set_id=problem_set.id))
            if due_at:
                add = insert(t.extension).values(set_id=problem_set.id, due_at=due_at)
                connection.execute(add, [{"account_id": id} for id in ids])
        standing.restate(connection, problem_set.id, ids)
        verb = "Extended" if due_at else "Removed the extension on"
        for was, alike in groupby(ids, before.__getitem__):
            action = f"{verb} {problem_set.title}: due {in_words(due_at)} (was {was})."
            audit.record(connection, staff, action, now, list(alike))


def _due_at(problem_set: ProblemSet) -> datetime:
    if problem_set.policy.due_at is None:
        raise Refused("This set has no due date, so there is nothing to extend.")
    return problem_set.policy.due_at


def _ids(students: Sequence[Student]) -> list[int]:
    if not students:
        raise Refused("Choose at least one student.", "students")
    return [student.account_id for student in students]


def _accommodations(connection: Connection, course: Course) -> dict[int, int]:
    rows = connection.execute(select(t.accommodation).filter_by(course_id=course.id))
    return {row.account_id: row.time_percent for row in rows}
