"""Each student's points on each set, with overrides and excusals applied."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from itertools import chain
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, case, func, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.grades.adjustments import Adjustment, Kind, Place, history, in_force
from quizapp.course.grades.categories import list_categories
from quizapp.course.grades.totals import Scheme, Total, add, reckon
from quizapp.course.people.courses import Course
from quizapp.course.points import as_points, earned
from quizapp.course.problem_sets.sets import ProblemSet


@dataclass
class Scores:
    """One student's, by the set's id."""

    earned: dict[int, Decimal | None]  # none when not started
    excused: set[int] = field(default_factory=set)
    overridden: set[int] = field(default_factory=set)  # in whole or in part
    pending: set[int] = field(default_factory=set)
    extensions: dict[int, datetime] = field(default_factory=dict)

    def total(self, scheme: Scheme, hidden: Collection[int] = ()) -> Total:
        return reckon(scheme, self.earned, self.excused, self.extensions, hidden)


EARNED = earned(t.item.c.hundredths, t.standing.c.score)
STANDINGS = (
    select()
    .select_from(t.attempt)
    .join(t.standing, t.standing.c.attempt_id == t.attempt.c.id)
    .join(t.item, t.item.c.id == t.standing.c.item_id)
    # Not a join, so that SQLite meets the attempts in order and sums them with no sorting.
    .where(
        t.attempt.c.set_id.in_(select(t.problem_set.c.id).filter_by(course_id=bindparam("course")))
    )
)
_WHOSE = t.attempt.c["account_id", "set_id"]
_SUMS = (
    STANDINGS.add_columns(*_WHOSE, func.sum(EARNED), func.max(case((t.standing.c.pending, 1))))
    .where(t.standing.c.tries_used > 0, ~t.item.c.removed)
    .group_by(t.attempt.c.set_id, t.attempt.c.account_id)
)
_ADJUSTED = select(t.adjustment).where(
    t.adjustment.c.set_id == t.attempt.c.set_id, t.adjustment.c.account_id == t.attempt.c.account_id
)
_ADJUSTED_ITEMS = STANDINGS.add_columns(*_WHOSE, t.item.c.id, EARNED).where(_ADJUSTED.exists())
_EXTENSIONS = (
    select(*t.extension.c["account_id", "set_id", "due_at"])
    .join(t.problem_set)
    .where(t.problem_set.c.course_id == bindparam("course"))
)


def scores(
    connection: Connection, course: Course, scheme: Scheme, account_id: int | None = None
) -> Mapping[int, Scores]:
    """By the account's id: one student's, or everybody's. Any id may be looked up."""
    first, last = min(scheme.points, default=0), max(scheme.points, default=0)
    which = {"course": course.id, "account": account_id, "first": first, "last": last}

    def rows(query: Select[*tuple[Any, ...]]) -> Iterable[Row[*tuple[Any, ...]]]:
        result = connection.execute(_narrowed(query, to_one=account_id is not None), which)
        # Holding a large class's rows all at once sets off a full garbage collection.
        return chain.from_iterable(result.partitions(200))

    found: dict[int, Scores] = defaultdict(lambda: Scores(dict.fromkeys(scheme.points)))
    points = cache(as_points)
    for account, set_id, hundredths, pending in rows(_SUMS):
        theirs = found[account]
        if set_id in theirs.earned:
            theirs.earned[set_id] = points(hundredths)
            if pending:
                theirs.pending.add(set_id)
    for account, set_id, due_at in rows(_EXTENSIONS):
        found[account].extensions[set_id] = due_at

    adjustments = in_force(history(connection, course, account_id))
    marked = {(*row[:3],): as_points(row[3]) for row in rows(_ADJUSTED_ITEMS)}
    _override_items(found, scheme, adjustments, marked)
    for (account, set_id, item_id), adjustment in adjustments.items():
        if item_id is None and set_id in scheme.points:
            if adjustment.kind == Kind.EXCUSAL:
                found[account].excused.add(set_id)
            else:
                found[account].earned[set_id] = adjustment.scaled_to(scheme.points[set_id])
                found[account].overridden.add(set_id)
    return found


@cache
def _narrowed(query: Select[*tuple[Any, ...]], *, to_one: bool) -> Select[*tuple[Any, ...]]:
    """To a span of sets, for the sake of one set's page, and perhaps to one student."""
    columns = query.selected_columns
    query = query.where(columns.set_id.between(bindparam("first"), bindparam("last")))
    return query.where(columns.account_id == bindparam("account")) if to_one else query


def _override_items(
    found: Mapping[int, Scores],
    scheme: Scheme,
    adjustments: Mapping[Place, Adjustment],
    marked: Mapping[Place, Decimal],
) -> None:
    items = {item.id: item for each in scheme.sets for item in each.items}
    for place, override in adjustments.items():
        account, set_id, item_id = place
        item = items.get(item_id) if item_id else None
        if item and (item.pool_id is None or place in marked):
            theirs = found[account]
            change = override.scaled_to(item.points) - marked.get(place, 0)
            theirs.earned[set_id] = add([theirs.earned[set_id] or Decimal(0), change])
            theirs.overridden.add(set_id)


def scheme_for(
    db: Database, course: Course, sets: Sequence[ProblemSet], now: datetime | None
) -> Scheme:
    return Scheme(sets, list_categories(db, course), now or datetime.now(UTC))
