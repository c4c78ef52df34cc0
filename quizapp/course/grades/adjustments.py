"""Overrides and excusals as they are stored: appended, with the newest standing."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from enum import StrEnum, auto

from sqlalchemy import Connection, bindparam, select

from quizapp.course import tables as t
from quizapp.course.people.courses import Course
from quizapp.course.points import as_points

Place = tuple[int, int, int | None]  # the ids of an account, a set, and an item or none


class Kind(StrEnum):
    OVERRIDE = auto()
    EXCUSAL = auto()
    REMOVAL = auto()  # of whichever stood before it


@dataclass(frozen=True)
class Adjustment:
    account_id: int
    set_id: int
    item_id: int | None  # none for the whole set
    kind: str
    hundredths: int
    out_of: int
    reason: str
    by: str
    at: datetime
    item_title: str | None

    @property
    def points(self) -> Decimal:
        """As they were entered."""
        return as_points(self.hundredths)

    def scaled_to(self, points: Decimal) -> Decimal:
        return scaled(self.hundredths, self.out_of, int(points * 100))


def scaled(hundredths: int, out_of: int, on_offer: int) -> Decimal:
    """Like any mark, an override keeps its share when the points on offer change."""
    return as_points((2 * hundredths * on_offer + out_of) // (2 * out_of))


_HISTORY = (
    select(
        *t.adjustment.c["account_id", "set_id", "item_id", "kind", "hundredths", "out_of"],
        t.adjustment.c.reason,
        t.account.c.name.label("by"),
        t.adjustment.c.at,
        t.revision.c.title.label("item_title"),
    )
    .select_from(t.adjustment)
    .join(t.problem_set, t.problem_set.c.id == t.adjustment.c.set_id)
    .join(t.account, t.account.c.id == t.adjustment.c.by_id)
    .outerjoin(t.item, t.item.c.id == t.adjustment.c.item_id)
    .outerjoin(t.revision, t.revision.c.id == t.item.c.revision_id)
    .where(t.problem_set.c.course_id == bindparam("course"))
    .order_by(t.adjustment.c.id)
)
_THEIR_HISTORY = _HISTORY.where(t.adjustment.c.account_id == bindparam("account"))


def history(connection: Connection, course: Course, account_id: int | None) -> list[Adjustment]:
    """One student's, or everybody's, oldest first."""
    query = _HISTORY if account_id is None else _THEIR_HISTORY
    rows = connection.execute(query, {"course": course.id, "account": account_id})
    return [Adjustment(**row._asdict()) for row in rows]


def in_force(adjustments: Iterable[Adjustment]) -> dict[Place, Adjustment]:
    newest = {(each.account_id, each.set_id, each.item_id): each for each in adjustments}
    return {place: each for place, each in newest.items() if each.kind != Kind.REMOVAL}
