"""Copies of the bank's problems, so that editing a file changes nothing already issued."""

import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy import bindparam, insert, select
from sqlalchemy.exc import IntegrityError

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.refusals import NotFound
from quizapp.engine import bank

if TYPE_CHECKING:
    from quizapp.engine.problem import Problem

_ID = select(t.revision.c.id).where(t.revision.c.hash == bindparam("hash"))
_parsed: dict[str, "Problem"] = {}


@dataclass(frozen=True)
class Revision:
    id: int
    hash: str


def current_revision(db: Database, problem_id: str) -> Revision:
    """The bank's present text of a problem, stored the first time that it is wanted."""
    entry = bank.entries().get(problem_id)
    if entry is None:
        raise NotFound
    digest = hashlib.sha256(f"{entry.id}\n{entry.source}".encode()).hexdigest()
    with db.read() as connection:
        stored = connection.scalar(_ID, {"hash": digest})
    if stored is not None:
        return Revision(stored, digest)

    values = {"problem": entry.id, "title": entry.title, "source": entry.source, "hash": digest}
    try:
        with db.write() as connection:
            added = connection.execute(insert(t.revision).returning(t.revision.c.id), values)
            return Revision(added.scalar_one(), digest)
    except IntegrityError:  # another request stored it first
        with db.read() as connection:
            return Revision(connection.execute(_ID, {"hash": digest}).scalar_one(), digest)


def problem_of(db: Database, revision: Revision) -> "Problem":
    """Parsed once in each process."""
    if revision.hash not in _parsed:
        # Imported here because it brings scipy, which exporting grades does without.
        from quizapp.engine.problem_file import parse

        with db.read() as connection:
            row = connection.execute(select(t.revision).filter_by(id=revision.id)).one()
        _parsed[revision.hash] = parse(row.source, row.problem)
    return _parsed[revision.hash]
