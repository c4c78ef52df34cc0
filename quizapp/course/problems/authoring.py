"""Writing a course's own problems. Each save adds a revision, and changes none."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, insert, select, update
from sqlalchemy.exc import IntegrityError

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.courses import Course
from quizapp.course.people.staff import Staff
from quizapp.course.problems import library
from quizapp.course.problems.revisions import whole_file
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.text import alphabetical, tidy
from quizapp.engine import bank, population
from quizapp.engine.problem import Problem
from quizapp.engine.problem_file import parse
from quizapp.engine.proofing import proof
from quizapp.engine.scope import at

_UNSAVED = "draft"  # the id of a problem that is being tried out
_TITLE = re.compile(r"""\A((?:[^[\n].*\n|\n)*?title *= *.{1,110}[^"'\n])(["'] *)$""", re.MULTILINE)


@dataclass(frozen=True)
class Draft:
    """A problem's text, and its data set's."""

    text: str
    data: str = ""

    @classmethod
    def of(cls, file: str, data: str = "") -> "Draft":
        """A data set at the end of the file takes the place of `data`."""
        text, own = population.split(file.replace("\r\n", "\n").removeprefix("\ufeff"))
        return cls(text.rstrip() + "\n", own or data)

    @property
    def file(self) -> str:
        return whole_file(self.text, self.data)

    def problem(self) -> Problem:
        return parse(self.file, _UNSAVED)


@dataclass(frozen=True)
class Use:
    """An item that is at some revision of a problem."""

    set_id: int
    set_title: str
    item_id: int


@dataclass(frozen=True)
class Saved:
    number: int
    by: str
    at: datetime
    uses: Sequence[Use]


@dataclass(frozen=True)
class OwnProblem:
    key: str
    title: str
    summary: str
    retired: bool
    revisions: Sequence[Saved]  # the newest first

    @property
    def newest(self) -> Saved:
        return self.revisions[0]

    @property
    def outdated(self) -> list[Use]:
        return [use for saved in self.revisions[1:] for use in saved.uses]


class Overtaken(Refused):
    """Somebody saved a revision after the one from which this draft started."""

    def __init__(self) -> None:
        super().__init__("Not saved: a newer revision was saved while you were editing.")


def own_problems(db: Database, course: Course) -> list[OwnProblem]:
    found = _load(db, t.own_problem.c.course_id == course.id)
    return sorted(found, key=lambda own: alphabetical(own.title))


def own_problem(db: Database, course: Course, key: str) -> OwnProblem:
    found = _load(db, (t.own_problem.c.course_id == course.id) & (t.revision.c.problem == key))
    if not found:
        raise NotFound
    return found[0]


def draft_of(db: Database, own: OwnProblem, number: int) -> Draft:
    stored = (
        select(t.revision.c.source, t.data_set.c.text)
        .select_from(library.REVISIONS.outerjoin(t.data_set))
        .where(t.revision.c.problem == own.key, t.own_revision.c.number == number)
    )
    with db.read() as connection:
        row = connection.execute(stored).first()
    if row is None:
        raise NotFound
    return Draft(row.source, row.text or "")


def save(
    db: Database,
    staff: Staff,
    draft: Draft,
    now: datetime,
    own: OwnProblem | None = None,
    base: int = 0,
) -> str:
    """Adds a problem, or the revision after `base`, if it draws and renders. Gives its key."""
    if own and draft == draft_of(db, own, own.newest.number):
        return own.key
    if own and base != own.newest.number:
        raise Overtaken
    problem = draft.problem()
    proof(problem)
    with at("title"):
        title = tidy(problem.title, "title")
    summary = "".join(filter(str.isprintable, " ".join(problem.summary.split())))
    data_set = keep_data(db, draft.data)
    saving = library.Saving(
        base + 1, title, draft.text, data_set, summary, problem.difficulty, staff.account.id, now
    )
    try:
        with db.write() as connection:
            own_id = own and library.own_id_of(own.key)
            own_id = own_id or library.add_problem(connection, staff.course)
            library.add_revision(connection, own_id, saving)
    except IntegrityError:
        raise Overtaken from None
    return library.key_of(own_id)


def duplicate(db: Database, staff: Staff, key: str, now: datetime) -> str:
    """Copies a problem of the bank or of the course. Gives the copy's key."""
    if entry := bank.entries().get(key):
        draft = Draft.of(entry.source)
    else:
        own = own_problem(db, staff.course, key)
        draft = draft_of(db, own, own.newest.number)
    return save(db, staff, Draft(_TITLE.sub(r"\1 (copy)\2", draft.text, 1), draft.data), now)


def retire(db: Database, own: OwnProblem, retired: bool) -> None:
    """A retired problem stays in the sets that have it, and is offered to no other."""
    with db.write() as connection:
        theirs = update(t.own_problem).filter_by(id=library.own_id_of(own.key))
        connection.execute(theirs.values(retired=retired))


def keep_data(db: Database, data: str) -> str | None:
    """Stores a data set under its hash, by which a form can then carry it."""
    if not data:
        return None
    population.read(data)
    digest = hashlib.sha256(data.encode()).hexdigest()
    with db.read() as connection:
        if _data(connection, digest):
            return digest
    try:
        with db.write() as connection:
            connection.execute(insert(t.data_set), {"hash": digest, "text": data})
    except IntegrityError:  # another request stored it first
        pass
    return digest


def kept_data(db: Database, digest: str) -> str:
    with db.read() as connection:
        return _data(connection, digest) if digest.isalnum() else ""


def explained(error: Exception) -> str:
    """An error's message, without the name that a draft's file does not have."""
    return str(error).removeprefix(f"{_UNSAVED}.toml: ").removeprefix(f"{_UNSAVED}: ")


def _data(connection: Connection, digest: str) -> str:
    return connection.scalar(select(t.data_set.c.text).filter_by(hash=digest)) or ""


def _load(db: Database, which: ColumnElement[bool]) -> list[OwnProblem]:
    with db.read() as connection:
        rows = connection.execute(
            select(
                t.own_revision,
                *t.revision.c["problem", "title"],
                t.own_problem.c.retired,
                t.account.c.name,
            )
            .select_from(
                library.REVISIONS.join(t.account, t.account.c.id == t.own_revision.c.saved_by)
            )
            .where(which)
            .order_by(t.own_revision.c.number.desc())
        ).all()
        items = connection.execute(
            select(*t.item.c["revision_id", "set_id", "id"], t.problem_set.c.title)
            .select_from(library.REVISIONS)
            .join(t.item, t.item.c.revision_id == t.revision.c.id)
            .join(t.problem_set, t.problem_set.c.id == t.item.c.set_id)
            .where(which, ~t.item.c.removed)
            .order_by(t.item.c.id)
        ).all()

    uses: dict[int, list[Use]] = defaultdict(list)
    for item in items:
        uses[item.revision_id].append(Use(item.set_id, item.title, item.id))
    history: dict[str, list[Saved]] = defaultdict(list)
    found = []
    for row in rows:
        saved = history[row.problem]
        if not saved:
            found.append(OwnProblem(row.problem, row.title, row.summary, row.retired, saved))
        saved.append(Saved(row.number, row.name, row.saved_at, uses[row.revision_id]))
    return found
