"""The problems that a course may set: the bank's, and its own."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from datetime import datetime

from sqlalchemy import Connection, func, insert, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.courses import Course
from quizapp.course.problems.revisions import Revision, current_revision
from quizapp.course.refusals import NotFound
from quizapp.course.text import alphabetical
from quizapp.engine import bank

OWN = "own"  # the topic of a course's own problems

REVISIONS = t.own_problem.join(t.own_revision).join(t.revision)
_later = t.own_revision.alias()
IS_NEWEST = t.own_revision.c.number == (
    select(func.max(_later.c.number))
    .where(_later.c.own_problem_id == t.own_problem.c.id)
    .scalar_subquery()
)


@dataclass(frozen=True)
class Saving:
    """One revision of an own problem, as it is stored."""

    number: int
    title: str
    source: str
    data_set: str | None
    summary: str
    difficulty: int
    saved_by: int
    saved_at: datetime


def key_of(own_id: int) -> str:
    return f"{OWN}-{own_id}"


def own_id_of(key: str) -> int | None:
    """None for a problem of the bank."""
    topic, _, number = key.partition("-")
    return int(number) if topic == OWN and number.isdecimal() else None


def offered(db: Database, course: Course) -> Mapping[str, bank.Entry]:
    """By key: the course's own problems by title, then the bank."""
    newest = (
        select(
            *t.revision.c["problem", "title", "source"], *t.own_revision.c["summary", "difficulty"]
        )
        .select_from(REVISIONS)
        .where(t.own_problem.c.course_id == course.id, ~t.own_problem.c.retired, IS_NEWEST)
    )
    with db.read() as connection:
        rows = sorted(connection.execute(newest), key=lambda row: alphabetical(row.title))
    own = (bank.Entry(r.problem, r.title, r.summary, OWN, r.difficulty, (), r.source) for r in rows)
    return {**{entry.id: entry for entry in own}, **bank.entries()}


def newest_revision(db: Database, course: Course, key: str) -> Revision:
    if key in bank.entries():
        return current_revision(db, key)
    newest = (
        select(*t.revision.c["id", "hash"])
        .select_from(REVISIONS)
        .where(t.own_problem.c.course_id == course.id, t.revision.c.problem == key, IS_NEWEST)
    )
    with db.read() as connection:
        row = connection.execute(newest).first()
    if row is None:
        raise NotFound
    return Revision(row.id, row.hash)


def copy_problems(
    connection: Connection, from_course: Course, to_course: Course
) -> Mapping[int, int]:
    """Copies every own problem with its history. Gives each revision's id in the copy."""
    rows = connection.execute(
        select(
            t.own_revision, *t.revision.c["title", "source", "data_set"], t.own_problem.c.retired
        )
        .select_from(REVISIONS)
        .where(t.own_problem.c.course_id == from_course.id)
        .order_by(t.revision.c.id)
    ).all()
    problems: dict[int, int] = {}
    copies = {}
    for row in rows:
        if row.own_problem_id not in problems:
            problems[row.own_problem_id] = add_problem(connection, to_course, retired=row.retired)
        saving = Saving(*(getattr(row, field.name) for field in fields(Saving)))
        copies[row.revision_id] = add_revision(connection, problems[row.own_problem_id], saving)
    return copies


def add_problem(connection: Connection, course: Course, *, retired: bool = False) -> int:
    add = insert(t.own_problem).values(course_id=course.id, retired=retired)
    own_id: int = connection.execute(add.returning(t.own_problem.c.id)).scalar_one()
    return own_id


def add_revision(connection: Connection, own_id: int, saving: Saving) -> int:
    key, values = key_of(own_id), asdict(saving)
    text = {name: values.pop(name) for name in ("title", "source", "data_set")}
    digest = hashlib.sha256(f"{key}\n{saving.number}\n{text}".encode()).hexdigest()
    add = insert(t.revision).values(problem=key, hash=digest, **text)
    revision_id: int = connection.execute(add.returning(t.revision.c.id)).scalar_one()
    connection.execute(
        insert(t.own_revision).values(revision_id=revision_id, own_problem_id=own_id, **values)
    )
    return revision_id
