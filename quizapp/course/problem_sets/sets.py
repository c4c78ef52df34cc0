"""Problem sets: loading, creating and publishing them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any

from sqlalchemy import Boolean, ColumnElement, Connection, bindparam, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from quizapp.course import prepared
from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.lms import score_changes
from quizapp.course.people import audit
from quizapp.course.people.courses import Course
from quizapp.course.people.staff import Staff
from quizapp.course.points import as_points
from quizapp.course.problem_sets import goals, mastery
from quizapp.course.problem_sets.policy import Policy
from quizapp.course.problem_sets.timings import Query
from quizapp.course.problems import library
from quizapp.course.problems.revisions import Revision, problem_of
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.text import tidy

_SETS = (  # each once for every pool that it has
    select(t.problem_set, t.pool.c.id.label("pool_id"), t.pool.c.draws)
    .outerjoin_from(t.problem_set, t.pool)
    .order_by(t.problem_set.c.due_at.nulls_last(), t.problem_set.c.id, t.pool.c.id)
)
_ITEMS = (
    select(*t.item.c["set_id", "removed", "id", "hundredths", "pool_id", "pinned", "voided"])
    .add_columns(*t.revision.c["problem", "title", "id", "hash"])
    .select_from(t.item.join(t.revision).join(t.problem_set))
    .order_by(t.item.c.position, t.item.c.id)
)
_ONE = t.problem_set.c.id == bindparam("set")
_IN_COURSE = (t.problem_set.c.course_id == bindparam("course")) & (
    t.problem_set.c.published | bindparam("drafts", type_=Boolean)
)
_ONE_IN_COURSE = _IN_COURSE & _ONE


@dataclass(frozen=True)
class Item:
    """A problem's place in a set, or a topic's in a mastery set."""

    id: int
    problem: str
    title: str
    revision: Revision
    points: Decimal
    pool_id: int | None
    pinned: Mapping[str, Any]
    voided: tuple[str, ...]

    @property
    def topic(self) -> str | None:
        return goals.topic_of(self.problem)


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
            counted += self.pool(pool_id)[:draws]
        return as_points(sum(int(item.points * 100) for item in counted))

    @property
    def is_mastery(self) -> bool:
        """Its items are topics, whose points are earned in practice."""
        return self.policy.mastery_percent is not None

    def pool(self, pool_id: int) -> list[Item]:
        return [item for item in self.items if item.pool_id == pool_id]

    def item(self, item_id: int) -> Item:
        """One of its problems. A topic cannot be opened, previewed, pinned or regraded."""
        for item in self.items:
            if item.id == item_id and not item.topic:
                return item
        raise NotFound


def list_sets(db: Database, course: Course, *, drafts: bool) -> list[ProblemSet]:
    """In order of due date, then of making."""
    with db.read() as connection:
        return load_sets(connection, course, drafts=drafts)


def get_set(db: Database, course: Course, set_id: int, *, drafts: bool) -> ProblemSet:
    with db.read() as connection:
        found = _load(connection, _ONE_IN_COURSE, course=course.id, set=set_id, drafts=drafts)
    if not found:
        raise NotFound
    return found[0]


def save_set(
    db: Database,
    course: Course,
    title: str,
    policy: Policy,
    points: Mapping[str, Decimal],
    category_id: int | None = None,
) -> ProblemSet:
    """Creates a draft that holds the problems in `points`, in that order."""
    title = tidy(title, "title")
    revisions = revisions_to_add(db, course, policy, points, held=())
    with db.write() as connection:
        set_id = store_set(connection, course.id, title, policy, category_id)
        for position, (problem, worth) in enumerate(points.items()):
            add_item(connection, set_id, revisions[problem], position, worth)
    return get_set(db, course, set_id, drafts=True)


def revisions_to_add(
    db: Database, course: Course, policy: Policy, chosen: Collection[str], held: Collection[str]
) -> dict[str, Revision]:
    """The newest text of each chosen problem that a set does not hold already."""
    if policy.mastery_percent:
        return goals.goals_to_add(db, chosen, held)
    if not chosen:
        raise Refused("Choose at least one problem.", "problems")
    new = [problem for problem in chosen if problem not in held]
    if not library.offered(db, course).keys() >= set(new):
        raise Refused("One of the chosen problems is no longer on offer.", "problems")
    return {problem: library.newest_revision(db, course, problem) for problem in new}


def store_set(
    connection: Connection,
    course_id: int,
    title: str,
    policy: Policy,
    category_id: int | None,
    set_id: int | None = None,
) -> int:
    """Writes a set's own row: the one with this id, or else a new draft."""
    category = select(t.category.c.id).filter_by(id=category_id, course_id=course_id)
    if category_id is not None and connection.scalar(category) is None:
        raise Refused("Choose a category from the list.", "category")
    values = {
        "title": title,
        "policy": policy.to_json(),
        "due_at": policy.due_at,
        "category_id": category_id,
    }
    draft = insert(t.problem_set).values(course_id=course_id, published=False)
    save = update(t.problem_set).filter_by(id=set_id) if set_id else draft
    try:
        stored: int | None = connection.scalar(save.returning(t.problem_set.c.id), values)
    except IntegrityError:
        raise Refused("This course already has a set with that title.", "title") from None
    if stored is None:
        raise NotFound
    return stored


def add_item(
    connection: Connection,
    set_id: int,
    revision: Revision,
    position: int,
    points: Decimal,
) -> None:
    place = {"position": position, "hundredths": int(points * 100), "removed": False}
    connection.execute(insert(t.item).values(set_id=set_id, revision_id=revision.id), place)


def move_up(db: Database, problem_set: ProblemSet, item: Item) -> None:
    order = list(problem_set.items)
    order.insert(max(order.index(item) - 1, 0), order.pop(order.index(item)))
    with db.write() as connection:
        for position, each in enumerate(order):
            connection.execute(update(t.item).filter_by(id=each.id).values(position=position))


def publish(db: Database, problem_set: ProblemSet, now: datetime, by: Staff | None = None) -> None:
    # Imported here because it brings scipy, which exporting grades does without.
    from quizapp.course.problems.pins import check_pins

    for item in problem_set.items:
        if not item.topic:
            check_pins(problem_of(db, item.revision), item.pinned)
    with db.write() as connection:
        is_over = problem_set.policy.has_ended(now) and not problem_set.policy.on_paper
        if is_over and not was_opened(connection, problem_set):
            raise Refused("The due date has passed, so nobody could answer. Change it first.")
        _set_published(connection, problem_set, True, now, by)
        mastery.credit_set(connection, problem_set.id)


def unpublish(
    db: Database, problem_set: ProblemSet, now: datetime, by: Staff | None = None
) -> None:
    """Hides the set and its grades until it is published again."""
    with db.write() as connection:
        _set_published(connection, problem_set, False, now, by)


def delete_set(db: Database, staff: Staff, problem_set: ProblemSet, now: datetime) -> None:
    try:
        with db.write() as connection:
            if problem_set.is_mastery:  # the work is the students' practice, which stays
                attempts = select(t.attempt.c.id).filter_by(set_id=problem_set.id)
                connection.execute(delete(t.standing).where(t.standing.c.attempt_id.in_(attempts)))
                connection.execute(delete(t.attempt).filter_by(set_id=problem_set.id))
            for table in (t.item, t.pool, t.extension):
                connection.execute(delete(table).filter_by(set_id=problem_set.id))
            connection.execute(delete(t.problem_set).filter_by(id=problem_set.id))
            audit.record(connection, staff, f"Deleted the set {problem_set.title}.", now)
    except IntegrityError:  # an attempt or a grade refers to it
        raise Refused("This set holds students' work or grades, so it is kept.") from None


def was_opened(connection: Connection, problem_set: ProblemSet) -> bool:
    attempts = select(t.attempt.c.id).filter_by(set_id=problem_set.id).limit(1)
    return connection.scalar(attempts) is not None


def was_opened_online(connection: Connection, problem_set: ProblemSet) -> bool:
    attempts = select(t.attempt.c.id).filter_by(set_id=problem_set.id, paper_number=None)
    return connection.scalar(attempts.limit(1)) is not None


def _set_published(
    connection: Connection,
    problem_set: ProblemSet,
    published: bool,
    now: datetime,
    by: Staff | None,
) -> None:
    connection.execute(update(t.problem_set).filter_by(id=problem_set.id), {"published": published})
    score_changes.note_set(connection, problem_set.id)
    if by and published != problem_set.published:
        verb = "Published" if published else "Unpublished"
        audit.record(connection, by, f"{verb} {problem_set.title}.", now)


def load_set(connection: Connection, set_id: int) -> ProblemSet:
    """For one whose id is stored. An id from a request goes through `get_set`."""
    (found,) = _load(connection, _ONE, set=set_id)
    return found


def load_sets(connection: Connection, course: Course, *, drafts: bool) -> list[ProblemSet]:
    return _load(connection, _IN_COURSE, course=course.id, drafts=drafts)


@cache
def _queries(which: ColumnElement[bool]) -> tuple[Query, Query]:
    return _SETS.where(which), _ITEMS.where(which)


def _load(connection: Connection, which: ColumnElement[bool], **values: int) -> list[ProblemSet]:
    set_rows, item_rows = (prepared.rows(connection, each, values) for each in _queries(which))
    pools: dict[int, dict[int, int]] = defaultdict(dict)
    for row in set_rows:
        if row.pool_id:
            pools[row.id][row.pool_id] = row.draws

    items: dict[tuple[int, bool], list[Item]] = defaultdict(list)
    for set_id, removed, id, worth, pool_id, pinned, voided, problem, title, *stored in item_rows:
        revision, points = Revision(*stored), as_points(worth)
        item = Item(id, problem, title, revision, points, pool_id, pinned, tuple(voided))
        items[set_id, removed].append(item)
    return [
        ProblemSet(
            row.id,
            row.title,
            Policy.from_json(row.policy),
            row.published,
            items=tuple(items[row.id, False]),
            removed_items=tuple(items[row.id, True]),
            pools=pools[row.id],
            category_id=row.category_id,
            extra_minutes=row.extra_minutes,
        )
        for row in {row.id: row for row in set_rows}.values()
    ]
