"""Problem sets: building, editing and publishing them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from quizapp.course import tables as t
from quizapp.course.courses import Course
from quizapp.course.database import Database
from quizapp.course.points import as_points
from quizapp.course.policy import Policy
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.revisions import Revision, current_revision
from quizapp.course.text import tidy
from quizapp.engine import bank


@dataclass(frozen=True)
class Item:
    """A problem's place in a set."""

    id: int
    problem: str
    title: str
    revision: Revision
    points: Decimal
    pool_id: int | None
    pinned: Mapping[str, Any]
    voided: tuple[str, ...]


@dataclass(frozen=True)
class ProblemSet:
    id: int
    title: str
    policy: Policy
    published: bool
    items: tuple[Item, ...]
    removed_items: tuple[Item, ...]  # kept, with any work on them, but not counted
    pools: Mapping[int, int]  # how many items each draws; a pool's items have equal points
    category_id: int | None
    extra_minutes: int

    @property
    def points(self) -> Decimal:
        """The same for every student, whichever items their pools draw."""
        counted = [item for item in self.items if item.pool_id is None]
        for pool_id, draws in self.pools.items():
            counted += [item for item in self.items if item.pool_id == pool_id][:draws]
        return as_points(sum(int(item.points * 100) for item in counted))

    def item(self, item_id: int) -> Item:
        for item in self.items:
            if item.id == item_id:
                return item
        raise NotFound


def list_sets(db: Database, course: Course, *, drafts: bool) -> list[ProblemSet]:
    """In order of due date, then of making."""
    return _load(db, t.problem_set.c.course_id == course.id, drafts)


def get_set(db: Database, course: Course, set_id: int, *, drafts: bool) -> ProblemSet:
    which = (t.problem_set.c.course_id == course.id) & (t.problem_set.c.id == set_id)
    found = _load(db, which, drafts)
    if not found:
        raise NotFound
    return found[0]


def save_set(
    db: Database,
    course: Course,
    title: str,
    policy: Policy,
    points: Mapping[str, Decimal],
    existing: ProblemSet | None = None,
) -> ProblemSet:
    """Creates a draft or edits a set, to hold the problems in `points` in that order.

    A problem that stays keeps its revision. One that is left out keeps its students' work,
    which counts again if the problem is put back.
    """
    values: dict[str, object] = {
        "title": tidy(title, "title"),
        "policy": policy.to_json(),
        "due_at": policy.due_at,
    }
    if not points:
        raise Refused("Choose at least one problem.", "problems")
    held = (*existing.items, *existing.removed_items) if existing else ()
    pinned = {item.problem: item.revision for item in held}
    if not points.keys() <= {*pinned, *bank.entries()}:
        raise Refused("One of the chosen problems is no longer in the bank.", "problems")
    revisions = {name: pinned.get(name) or current_revision(db, name) for name in points}

    if existing:
        save = update(t.problem_set).filter_by(id=existing.id).returning(t.problem_set.c.id)
    else:
        save = insert(t.problem_set).returning(t.problem_set.c.id)  # type: ignore[assignment]
        values |= {"course_id": course.id, "published": False}
    with db.write() as connection:
        try:
            set_id = connection.scalar(save, values)
        except IntegrityError:
            raise Refused("This course already has a set with that title.", "title") from None
        if set_id is None:
            raise NotFound
        _place_items(connection, set_id, {revisions[name]: points[name] for name in points})
    return get_set(db, course, set_id, drafts=True)


def check_new_due_date(existing: ProblemSet, policy: Policy, now: datetime) -> None:
    """A mistyped year would close a published set at once, and release its solutions for good."""
    was_open = existing.published and not existing.policy.is_past_due(now)
    if was_open and policy.is_past_due(now - timedelta(days=1)):
        raise Refused("That date is in the past. To close the set now, use today's.", "due_date")


def move_up(db: Database, problem_set: ProblemSet, item: Item) -> None:
    order = list(problem_set.items)
    order.insert(max(order.index(item) - 1, 0), order.pop(order.index(item)))
    with db.write() as connection:
        for position, each in enumerate(order):
            connection.execute(update(t.item).filter_by(id=each.id).values(position=position))


def publish(db: Database, problem_set: ProblemSet, now: datetime) -> None:
    with db.write() as connection:
        if problem_set.policy.is_past_due(now) and not _was_opened(connection, problem_set):
            raise Refused("The due date has passed, so nobody could answer. Change it first.")
        _set_published(connection, problem_set, True)


def unpublish(db: Database, problem_set: ProblemSet) -> None:
    """Hides the set and its grades until it is published again."""
    with db.write() as connection:
        _set_published(connection, problem_set, False)


def delete_set(db: Database, problem_set: ProblemSet) -> None:
    try:
        with db.write() as connection:
            connection.execute(delete(t.item).filter_by(set_id=problem_set.id))
            connection.execute(delete(t.problem_set).filter_by(id=problem_set.id))
    except IntegrityError:  # an attempt refers to it
        raise Refused("Students have opened this set, so it is kept with their work.") from None


def _set_published(connection: Connection, problem_set: ProblemSet, published: bool) -> None:
    connection.execute(update(t.problem_set).filter_by(id=problem_set.id), {"published": published})


def _was_opened(connection: Connection, problem_set: ProblemSet) -> bool:
    attempts = select(t.attempt.c.id).filter_by(set_id=problem_set.id).limit(1)
    return connection.scalar(attempts) is not None


def _place_items(connection: Connection, set_id: int, points: Mapping[Revision, Decimal]) -> None:
    items = update(t.item).filter_by(set_id=set_id)
    connection.execute(items.values(removed=True))
    for position, (revision, worth) in enumerate(points.items()):
        place = {"position": position, "hundredths": int(worth * 100), "removed": False}
        if not connection.execute(items.filter_by(revision_id=revision.id), place).rowcount:
            connection.execute(insert(t.item).values(set_id=set_id, revision_id=revision.id), place)


def _load(db: Database, which: ColumnElement[bool], drafts: bool) -> list[ProblemSet]:
    if not drafts:
        which &= t.problem_set.c.published
    with db.read() as connection:
        set_rows = connection.execute(
            select(t.problem_set)
            .where(which)
            .order_by(t.problem_set.c.due_at.nulls_last(), t.problem_set.c.id)
        ).all()
        item_rows = connection.execute(
            select(t.item, *t.revision.c["problem", "title", "hash"])
            .select_from(t.item.join(t.revision).join(t.problem_set))
            .where(which)
            .order_by(t.item.c.position, t.item.c.id)
        ).all()
        pool_rows = connection.execute(select(t.pool).join(t.problem_set).where(which)).all()

    items: dict[tuple[int, bool], list[Item]] = defaultdict(list)
    for row in item_rows:
        revision = Revision(row.revision_id, row.hash)
        item = Item(
            row.id,
            row.problem,
            row.title,
            revision,
            as_points(row.hundredths),
            row.pool_id,
            row.pinned,
            tuple(row.voided),
        )
        items[row.set_id, row.removed].append(item)
    return [
        ProblemSet(
            row.id,
            row.title,
            Policy.from_json(row.policy),
            row.published,
            items=tuple(items[row.id, False]),
            removed_items=tuple(items[row.id, True]),
            pools={pool.id: pool.draws for pool in pool_rows if pool.set_id == row.id},
            category_id=row.category_id,
            extra_minutes=row.extra_minutes,
        )
        for row in set_rows
    ]
