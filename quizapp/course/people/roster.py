"""A course's students: joining by code, and listing."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, insert, select
from sqlalchemy.exc import IntegrityError

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.accounts import Account, Newcomer, Rank, add_account
from quizapp.course.people.courses import Course, Role, membership
from quizapp.course.problem_sets import mastery
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.text import alphabetical, tidy


@dataclass(frozen=True)
class Student:
    account_id: int
    name: str
    username: str  # what they sign in with; empty while they are waiting
    student_id: str
    removed: bool
    email: str
    sections: tuple[str, ...]
    login: str = ""  # their username in the LMS
    given_name: str = ""  # with the surname, empty unless a roster gave them apart
    surname: str = ""
    rostered: bool = False  # if not, they joined by code, and typed their name and id themselves
    waiting: bool = False  # rostered, but yet to use their invitation


_STUDENTS = (
    select(
        *t.account.c["id", "username"],
        func.coalesce(t.membership.c.name, t.account.c.name).label("name"),
        *t.membership.c["student_id", "removed_at", "email", "sections", "login"],
        *t.membership.c["given_name", "surname", "rostered", "waiting"],
    )
    .join_from(t.account, t.membership)
    .where(t.membership.c.course_id == bindparam("course"), t.membership.c.role == Role.STUDENT)
)


def join_as_newcomer(
    db: Database, course: Course, person: Newcomer, student_id: str, now: datetime
) -> Account:
    with db.write() as connection:
        account = add_account(connection, person, Rank.STUDENT, now)
        _enrol(connection, course, account, student_id, now)
    return account


def join(db: Database, course: Course, account: Account, student_id: str, now: datetime) -> None:
    """Joining again changes nothing, and does not undo a removal."""
    try:
        with db.write() as connection:
            _enrol(connection, course, account, student_id, now)
    except IntegrityError:
        try:
            membership(db, account, course.id)
        except NotFound:
            raise Refused(
                "You were removed from this course. Ask its instructor to restore you."
            ) from None


def students(db: Database, course: Course) -> list[Student]:
    """By name, with those who were removed."""
    with db.read() as connection:
        return read_students(connection, course)


def read_students(connection: Connection, course: Course) -> list[Student]:
    everyone = [_student(row) for row in connection.execute(_STUDENTS, {"course": course.id})]
    return sorted(everyone, key=lambda one: (alphabetical(one.name), one.username, one.account_id))


def get_student(db: Database, course: Course, account_id: int) -> Student:
    query = _STUDENTS.where(t.account.c.id == account_id)
    with db.read() as connection:
        row = connection.execute(query, {"course": course.id}).first()
    if row is None:
        raise NotFound
    return _student(row)


def section_names(students: Iterable[Student]) -> list[str]:
    names = {name for student in students if not student.removed for name in student.sections}
    return sorted(names, key=alphabetical)


def _enrol(
    connection: Connection, course: Course, account: Account, student_id: str, now: datetime
) -> None:
    connection.execute(
        insert(t.membership).values(
            course_id=course.id,
            account_id=account.id,
            role=Role.STUDENT,
            student_id=tidy(student_id, "student_id", required=False),
            joined_at=now,
        )
    )
    mastery.credit_joining(connection, course.id, [account.id])


def _student(row: Row[*tuple[Any, ...]]) -> Student:
    account_id, username, name, student_id, removed_at, email, sections, *details = row
    removed, username = removed_at is not None, "" if details[-1] else username
    return Student(
        account_id, name, username, student_id, removed, email, tuple(sections), *details
    )
