"""Courses, and who may see each."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Exists,
    Row,
    bindparam,
    exists,
    insert,
    select,
    update,
)

from quizapp.course import prepared
from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.accounts import Account
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.text import folded, tidy
from quizapp.course.times import zones

_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that is mistaken for another
_CODE_LENGTH = 9


class Role(StrEnum):
    STUDENT = "student"
    MARKER = "marker"
    ASSISTANT = "assistant"
    INSTRUCTOR = "instructor"


@dataclass(frozen=True)
class Course:
    id: int
    title: str
    code: str  # the short name, like STAT 201; may be empty
    zone: str
    join_code: str | None  # none while joining is closed


@dataclass(frozen=True)
class Membership:
    course: Course
    role: Role
    sections: frozenset[str]

    @property
    def teaches(self) -> bool:
        return self.role is not Role.STUDENT


_MEMBERSHIPS = (
    select(t.course, *t.membership.c["role", "sections"])
    .join(t.membership)
    .where(t.membership.c.account_id == bindparam("account"), t.membership.c.removed_at.is_(None))
    .order_by(t.course.c.id.desc())
)
_MEMBERSHIP = _MEMBERSHIPS.where(t.course.c.id == bindparam("course"))


def create_course(
    db: Database, instructor: Account, title: str, code: str, zone: str, now: datetime
) -> Course:
    if not instructor.can_teach:
        raise NotFound
    values = {**_details(title, code, zone), "join_code": _new_join_code(), "created_at": now}
    with db.write() as connection:
        course = _course(connection.execute(insert(t.course).returning(t.course), values).one())
        connection.execute(
            insert(t.membership).values(
                course_id=course.id,
                account_id=instructor.id,
                role=Role.INSTRUCTOR,
                student_id="",
                joined_at=now,
            )
        )
    return course


def edit_course(db: Database, course: Course, title: str, code: str, zone: str) -> None:
    """A new zone changes how due dates read, not when they fall."""
    with db.write() as connection:
        connection.execute(update(t.course).filter_by(id=course.id), _details(title, code, zone))


def set_joining(db: Database, course: Course, *, allowed: bool) -> None:
    """Opens joining under a new code, or closes it. Either way the old code stops working."""
    join_code = _new_join_code() if allowed else None
    with db.write() as connection:
        connection.execute(update(t.course).filter_by(id=course.id).values(join_code=join_code))


def lock_course(connection: Connection, course: Course) -> None:
    """Makes changes to a course's people wait their turn, as SQLite does unasked."""
    connection.execute(
        select(t.course.c.id).filter_by(id=course.id).with_for_update(key_share=True)
    )


def get_course(db: Database, course_id: int) -> Course:
    """For one whose id is stored. An id from a request goes through `membership`."""
    with db.read() as connection:
        return _course(connection.execute(select(t.course).filter_by(id=course_id)).one())


def memberships(db: Database, account: Account) -> list[Membership]:
    with db.read() as connection:
        rows = connection.execute(_MEMBERSHIPS, {"account": account.id}).all()
    return [Membership(_course(row), Role(row.role), frozenset(row.sections)) for row in rows]


def membership(db: Database, account: Account, course_id: int) -> Membership:
    """The way in to a course. Rank counts for nothing here, an administrator's included."""
    with db.read() as connection:
        row = prepared.first(connection, _MEMBERSHIP, {"account": account.id, "course": course_id})
    if row is None:
        raise NotFound
    return Membership(_course(row), Role(row.role), frozenset(row.sections))


def is_student(course_id: ColumnElement[int], account_id: ColumnElement[int]) -> Exists:
    """What `course_as` checks for a student, to ride on a query that is made anyway."""
    return exists().where(
        t.membership.c.course_id == course_id,
        t.membership.c.account_id == account_id,
        t.membership.c.role == Role.STUDENT,
        t.membership.c.removed_at.is_(None),
    )


def course_as(db: Database, account: Account, course_id: int, role: Role) -> Course:
    found = membership(db, account, course_id)
    if found.role is not role:
        raise NotFound
    return found.course


def course_to_join(db: Database, typed: str) -> Course:
    """Reads a join code in any case, with or without spaces and dashes."""
    code = "".join(filter(str.isalnum, folded(typed[:100]))).upper()
    with db.read() as connection:
        row = connection.execute(select(t.course).filter_by(join_code=code)).first()
    if row is None:
        raise NotFound(
            "No course is open to join with that code. Check it, or ask your instructor."
        )
    return _course(row)


def course_named(db: Database, name: str) -> Course:
    """By id, short code or title, for whoever runs the site."""
    with db.read() as connection:
        courses = [_course(row) for row in connection.execute(select(t.course).order_by("id"))]
    wanted = folded(name)
    matches = [course for course in courses if wanted == str(course.id)] or [
        course
        for course in courses
        if wanted and wanted in (folded(course.code), folded(course.title))
    ]
    if len(matches) == 1:
        return matches[0]

    listed = "; ".join(f"{c.id}: {c.code} {c.title}".replace("  ", " ") for c in matches or courses)
    if matches:
        raise NotFound(f"several courses are called {name!r}; use an id\n{listed}")
    raise NotFound(f"no course is called {name!r}\nCourses: {listed or 'none yet'}")


def _details(title: str, code: str, zone: str) -> dict[str, str]:
    details = {"title": tidy(title, "title"), "code": tidy(code, "code", required=False)}
    if zone not in zones():
        raise Refused("Choose a time zone from the list.", "zone")
    return {**details, "zone": zone}


def _new_join_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))


def _course(row: Row[*tuple[Any, ...]]) -> Course:
    return Course(row.id, row.title, row.code, row.zone, row.join_code)
