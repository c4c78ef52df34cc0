"""Batches of papers, and how far their typesetting has got. Any process may ask."""

import hashlib
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people import audit
from quizapp.course.people.courses import lock_course
from quizapp.course.people.staff import Right, Staff
from quizapp.course.problem_sets import editing, sets
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.refusals import NotFound, Refused

MAX_PAPERS = 500  # in a batch, since typesetting takes memory in proportion
MAX_BATCHES = 20  # that a set keeps
SILENCE = timedelta(seconds=45)  # a run that is not heard from for this long has died

_ANSWERS = ("keys", "solutions")  # the kinds of file that would give an exam away

_DIED = "It stopped part-way, perhaps because the site was restarted."


class Superseded(Exception):
    """The batch was discarded or started again, so this run's work is not wanted."""


@dataclass(frozen=True)
class Batch:
    id: int
    set_id: int
    first: int
    last: int
    size: str
    made_at: datetime
    run: int
    heard_at: datetime | None
    percent: int
    failure: str | None
    basis: str | None

    @property
    def numbers(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def name(self) -> str:
        many = self.last > self.first
        return f"papers {self.first} to {self.last}" if many else f"paper {self.first}"

    @property
    def has_files(self) -> bool:
        return self.basis is not None

    def is_running(self, now: datetime) -> bool:
        return self.heard_at is not None and now - self.heard_at < SILENCE

    def trouble(self, now: datetime) -> str | None:
        """Why its latest run made no PDFs."""
        return _DIED if self.heard_at and not self.is_running(now) else self.failure

    def is_outdated(self, problem_set: ProblemSet) -> bool:
        return self.has_files and self.basis != _basis(problem_set)


_BATCHES = (
    select(*t.batch.c[tuple(Batch.__dataclass_fields__)])
    .where(~t.batch.c.discarded)
    .order_by(t.batch.c.first)
)


def list_batches(db: Database, problem_set: ProblemSet) -> list[Batch]:
    with db.read() as connection:
        return _read(connection, t.batch.c.set_id == problem_set.id)


def get_batch(db: Database, problem_set: ProblemSet, batch_id: int) -> Batch:
    for batch in list_batches(db, problem_set):
        if batch.id == batch_id:
            return batch
    raise NotFound


def missing_items(db: Database, problem_set: ProblemSet) -> list[sets.Item]:
    """Those that were added to the set after some papers were drawn."""
    of_set = t.paper.c.set_id == problem_set.id
    counts = select(t.paper.c.item_id, func.count()).where(of_set).group_by(t.paper.c.item_id)
    with db.read() as connection:
        held = dict(connection.execute(counts).all())
        papers = connection.scalar(select(func.count()).where(of_set, t.paper.c.position == 0))
    return [
        each for each in problem_set.items if not each.pool_id and held.get(each.id, 0) != papers
    ]


def keep_offline(db: Database, staff: Staff, problem_set: ProblemSet, now: datetime) -> None:
    """Makes it a set that is answered on paper only."""
    points = {item.problem: item.points for item in problem_set.items}
    title, policy = problem_set.title, replace(problem_set.policy, on_paper=True)
    editing.edit_set(db, staff, problem_set, title, policy, points, problem_set.category_id, now)


def order(
    db: Database, staff: Staff, problem_set: ProblemSet, count: int, size: str, now: datetime
) -> Batch:
    """Sets aside the next numbers for a run, which the caller must start."""
    with db.write() as connection:
        _take_turn(connection, staff, now)
        of_set = t.batch.c.set_id == problem_set.id
        if len(_read(connection, of_set)) >= MAX_BATCHES:
            raise Refused(f"A set keeps at most {MAX_BATCHES} batches of papers. Discard one.")
        used = connection.scalar(select(func.max(t.batch.c.last)).where(of_set)) or 0
        values = {"first": used + 1, "last": used + count, "size": size, "made_at": now}
        connection.execute(insert(t.batch).values(set_id=problem_set.id), values | _new_run(now))
        batch = _read(connection, of_set)[-1]
        audit.record(connection, staff, f"Made {batch.name} of {problem_set.title}.", now)
    return batch


def rerun(db: Database, staff: Staff, batch: Batch, now: datetime) -> Batch:
    """Another run, which the caller must start. Papers that were drawn keep their givens."""
    with db.write() as connection:
        _take_turn(connection, staff, now)
        connection.execute(update(t.batch).filter_by(id=batch.id), _new_run(now))
        for again in _read(connection, t.batch.c.id == batch.id):
            return again
    raise NotFound


def discard(
    db: Database, staff: Staff, problem_set: ProblemSet, batch: Batch, now: datetime
) -> None:
    ended = {"discarded": True, "heard_at": None, "basis": None}
    papers = delete(t.paper).filter_by(set_id=problem_set.id)
    with db.write() as connection:
        connection.execute(update(t.batch).filter_by(id=batch.id), ended)
        connection.execute(papers.where(t.paper.c.number.between(batch.first, batch.last)))
        if _was_sat(connection, batch):
            raise Refused(f"Answers to {batch.name} have been typed in, so the batch is kept.")
        connection.execute(delete(t.batch_file).filter_by(batch_id=batch.id))
        audit.record(connection, staff, f"Discarded {batch.name} of {problem_set.title}.", now)


def withheld_from(db: Database, staff: Staff, batch: Batch) -> Sequence[str]:
    """The kinds of file that they may not have yet. A marker needs no answers before the exam."""
    with db.read() as connection:
        return () if staff.may(Right.ADJUST) or _was_sat(connection, batch) else _ANSWERS


def file_of(db: Database, staff: Staff, batch: Batch, kind: str) -> bytes:
    query = select(t.batch_file.c.content).filter_by(batch_id=batch.id, kind=kind)
    with db.read() as connection:
        content: bytes | None = connection.scalar(query)
    if content is None or kind in withheld_from(db, staff, batch):
        raise NotFound
    return content


def job(db: Database, batch_id: int, run: int) -> tuple[Batch, ProblemSet, str]:
    """What a run is to make: the batch, its set, and the course's title."""
    with db.read() as connection:
        for batch in _read(connection, (t.batch.c.id == batch_id) & (t.batch.c.run == run)):
            the_set = t.problem_set.c.id == batch.set_id
            course = select(t.course.c.title).join_from(t.course, t.problem_set).where(the_set)
            return batch, sets.load_set(connection, batch.set_id), connection.scalar(course) or ""
    raise Superseded


def report(connection: Connection, batch: Batch, now: datetime | None, **news: object) -> None:
    """Says that a run is alive or, with no time, that it has ended."""
    running = update(t.batch).filter_by(id=batch.id, run=batch.run)
    running = running.where(t.batch.c.heard_at.is_not(None))
    if not connection.execute(running, {"heard_at": now, **news}).rowcount:
        raise Superseded


def finish(db: Database, problem_set: ProblemSet, batch: Batch, files: Mapping[str, bytes]) -> None:
    with db.write() as connection:
        report(connection, batch, None, percent=100, basis=_basis(problem_set))
        connection.execute(delete(t.batch_file).filter_by(batch_id=batch.id))
        for kind, content in files.items():
            values = {"batch_id": batch.id, "kind": kind, "content": content}
            connection.execute(insert(t.batch_file), values)


def _read(connection: Connection, which: ColumnElement[bool]) -> list[Batch]:
    return [Batch(*row) for row in connection.execute(_BATCHES.where(which))]


def _was_sat(connection: Connection, batch: Batch) -> bool:
    """Whether any of its papers has been typed in."""
    theirs = t.attempt.c.paper_number.between(batch.first, batch.last)
    typed_in = select(t.attempt.c.id).filter_by(set_id=batch.set_id).where(theirs)
    return connection.scalar(typed_in.limit(1)) is not None


def _new_run(now: datetime) -> dict[str, object]:
    return {"run": secrets.randbits(31), "heard_at": now, "percent": 0, "failure": None}


def _take_turn(connection: Connection, staff: Staff, now: datetime) -> None:
    """A course has one run at a time, which also makes a double click harmless."""
    lock_course(connection, staff.course)
    theirs = select(t.problem_set.c.id).filter_by(course_id=staff.course.id)
    if any(each.is_running(now) for each in _read(connection, t.batch.c.set_id.in_(theirs))):
        raise Refused("Papers are being made for this course already. Wait until they are done.")


def _basis(problem_set: ProblemSet) -> str:
    """Changes with whatever typesetting the same papers again would show differently."""
    items = sorted((item.id, item.revision.id, f"{item.points:.2f}") for item in problem_set.items)
    return hashlib.sha256(repr((problem_set.title, items)).encode()).hexdigest()
