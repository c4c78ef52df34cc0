"""Copies of the bank's problems, so that editing a file changes nothing already issued."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from sqlalchemy import bindparam, insert, select
from sqlalchemy.exc import IntegrityError

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.refusals import NotFound
from quizapp.engine import bank

if TYPE_CHECKING:
    from quizapp.engine.problem import Problem

MOST_PARSED = 256  # problems that a process keeps

_ID = select(t.revision.c.id).where(t.revision.c.hash == bindparam("hash"))


@dataclass(frozen=True)
class Revision:
    id: int
    hash: str


def current_revision(db: Database, problem_id: str) -> Revision:
    """The bank's present text of a problem, stored the first time that it is wanted."""
    entry = bank.entries().get(problem_id)
    if entry is None:
        raise NotFound
    return _of_bank(db, entry.id, entry.title, entry.source)


def stored_revision(db: Database, problem: str, title: str, source: str) -> Revision:
    digest = hashlib.sha256(f"{problem}\n{source}".encode()).hexdigest()
    with db.read() as connection:
        stored = connection.scalar(_ID, {"hash": digest})
    if stored is not None:
        return Revision(stored, digest)

    values = {"problem": problem, "title": title, "source": source, "hash": digest}
    try:
        with db.write() as connection:
            added = connection.execute(insert(t.revision).returning(t.revision.c.id), values)
            return Revision(added.scalar_one(), digest)
    except IntegrityError:  # another request stored it first
        with db.read() as connection:
            return Revision(connection.execute(_ID, {"hash": digest}).scalar_one(), digest)


_of_bank = lru_cache(maxsize=MOST_PARSED)(stored_revision)  # which nothing ever deletes


def problem_of(db: Database, revision: Revision) -> "Problem":
    """Parsed once in each process, while it is in use."""
    kept = _kept(revision.hash)
    if not kept:
        # Imported here because it brings scipy, which exporting grades does without.
        from quizapp.engine.problem_file import parse

        kept.append(parse(*file_of(db, revision)))
    return kept[0]


def file_of(db: Database, revision: Revision) -> tuple[str, str]:
    """The whole text of a revision, and its problem's id."""
    stored = select(*t.revision.c["problem", "source"], t.data_set.c.text)
    with db.read() as connection:
        row = connection.execute(
            stored.outerjoin_from(t.revision, t.data_set).where(t.revision.c.id == revision.id)
        ).one()
    return whole_file(row.source, row.text), row.problem


def whole_file(source: str, data: str | None) -> str:
    """A problem's text, ending with its data set if it has one."""
    return f"{source.rstrip()}\n\n{data}" if data else source


@lru_cache(maxsize=MOST_PARSED)
def _kept(_hash: str) -> list["Problem"]:
    """Where a revision's problem is kept, once it has been parsed."""
    return []
