"""The log of what staff have changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, insert, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.accounts import Account
from quizapp.course.people.courses import Course, Role
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Staff, their_students

PAGE_SIZE = 100


@dataclass(frozen=True)
class Entry:
    id: int
    at: datetime
    by: str
    action: str
    student_id: int | None  # their account's
    student: str | None


def record(
    connection: Connection, staff: Staff, action: str, now: datetime, students: Sequence[int] = ()
) -> None:
    """Logs a sentence, once for each student concerned, in the transaction of the change."""
    if students:
        record_each(connection, staff, dict.fromkeys(students, action), now)
    else:
        record_own(connection, staff.course, staff.account, action, now)


def record_each(
    connection: Connection, staff: Staff, actions: Mapping[int, str], now: datetime
) -> None:
    """Logs a sentence of their own for each student."""
    entry = {"course_id": staff.course.id, "by_id": staff.account.id, "at": now}
    if rows := [entry | {"student_id": id, "action": action} for id, action in actions.items()]:
        connection.execute(insert(t.audit), rows)


def record_own(
    connection: Connection, course: Course, account: Account, action: str, now: datetime
) -> None:
    """Logs what somebody did that concerns no one student."""
    entry = {"course_id": course.id, "by_id": account.id, "action": action, "at": now}
    connection.execute(insert(t.audit), entry)


def entries(
    db: Database, staff: Staff, before: int | None = None, student: Student | None = None
) -> tuple[list[Entry], bool]:
    """A page, newest first, and whether there are older ones.

    Staff who are limited to sections see what concerns their students, and nothing else.
    """
    by, about, place = t.account.alias(), t.account.alias(), t.membership
    theirs = (place.c.course_id == t.audit.c.course_id) & (place.c.account_id == about.c.id)
    name = func.coalesce(place.c.name, about.c.name)
    query = (
        select(t.audit.c.id, t.audit.c.at, by.c.name, t.audit.c.action, place.c.account_id, name)
        .join_from(t.audit, by, by.c.id == t.audit.c.by_id)
        .outerjoin(about, about.c.id == t.audit.c.student_id)
        .outerjoin(place, theirs & (place.c.role == Role.STUDENT))
        .where(t.audit.c.course_id == staff.course.id)
        .order_by(t.audit.c.id.desc())
        .limit(PAGE_SIZE + 1)
    )
    if before:
        query = query.where(t.audit.c.id < before)
    if student:
        query = query.where(t.audit.c.student_id == student.account_id)
    if staff.sections:
        covered = [one.account_id for one in their_students(db, staff)]
        query = query.where(t.audit.c.student_id.in_(covered))
    with db.read() as connection:
        found = [Entry(*row) for row in connection.execute(query)]
    return found[:PAGE_SIZE], len(found) > PAGE_SIZE
