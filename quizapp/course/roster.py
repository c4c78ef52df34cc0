"""A course's students: joining, leaving and listing."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, insert, select, update
from sqlalchemy.exc import IntegrityError

from quizapp.course import tables as t
from quizapp.course.accounts import Account, Newcomer, Rank, add_account
from quizapp.course.courses import Course, Role, membership
from quizapp.course.database import Database
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.text import alphabetical, tidy


@dataclass(frozen=True)
class Student:
    account_id: int
    name: str
    username: str
    student_id: str
    removed: bool
    email: str
    sections: tuple[str, ...]


_STUDENTS = (
    select(
        *t.account.c["id", "name", "username"],
        *t.membership.c["student_id", "removed_at", "email", "sections"],
    )
    .join(t.membership)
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
        everyone = [_student(row) for row in connection.execute(_STUDENTS, {"course": course.id})]
    return sorted(everyone, key=lambda student: (alphabetical(student.name), student.username))


def get_student(db: Database, course: Course, account_id: int) -> Student:
    query = _STUDENTS.where(t.account.c.id == account_id)
    with db.read() as connection:
        row = connection.execute(query, {"course": course.id}).first()
    if row is None:
        raise NotFound
    return _student(row)


def remove_student(db: Database, course: Course, student: Student, now: datetime) -> None:
    """Takes them out of the course and its gradebook. Their work is kept."""
    _set_removed(db, course, student, now)


def restore_student(db: Database, course: Course, student: Student) -> None:
    _set_removed(db, course, student, None)


def _set_removed(db: Database, course: Course, student: Student, at: datetime | None) -> None:
    theirs = update(t.membership).filter_by(course_id=course.id, account_id=student.account_id)
    with db.write() as connection:
        connection.execute(theirs.values(removed_at=at))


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


def _student(row: Row[*tuple[Any, ...]]) -> Student:
    return Student(
        row.id,
        row.name,
        row.username,
        row.student_id,
        row.removed_at is not None,
        row.email,
        tuple(row.sections),
    )
