"""A course's grade categories, and which sets are in them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from sqlalchemy import bindparam, delete, insert, select, update

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people import audit
from quizapp.course.people.courses import Course
from quizapp.course.people.staff import Staff
from quizapp.course.points import as_points
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.text import folded, tidy

MAX_CATEGORIES = 20
MAX_DROPPED = 99


@dataclass(frozen=True)
class Category:
    id: int
    name: str
    weight: Decimal  # in percent
    drop_lowest: int

    def __str__(self) -> str:
        return f"“{self.name}” (weight {self.weight}, lowest {self.drop_lowest} dropped)"


_OF_COURSE = select(t.category).filter_by(course_id=bindparam("course")).order_by(t.category.c.id)


def list_categories(db: Database, course: Course) -> list[Category]:
    """In order of making."""
    with db.read() as connection:
        rows = connection.execute(_OF_COURSE, {"course": course.id}).all()
    return [Category(row.id, row.name, as_points(row.weight), row.drop_lowest) for row in rows]


def get_category(db: Database, course: Course, category_id: int) -> Category:
    for category in list_categories(db, course):
        if category.id == category_id:
            return category
    raise NotFound


def save_category(
    db: Database,
    staff: Staff,
    name: str,
    weight: str,
    drop_lowest: str,
    now: datetime,
    existing: Category | None = None,
) -> Category:
    """Adds or edits a category, from what an instructor typed."""
    name = tidy(name, "name")
    others = [c for c in list_categories(db, staff.course) if not existing or c.id != existing.id]
    if folded(name) in (folded(other.name) for other in others):
        raise Refused("This course already has a category with that name.", "name")
    if len(others) >= MAX_CATEGORIES:
        raise Refused(f"A course can have at most {MAX_CATEGORIES} categories.")
    hundredths, dropped = _read_weight(weight), _read_dropped(drop_lowest)

    values = {"name": name, "weight": hundredths, "drop_lowest": dropped}
    with db.write() as connection:
        if existing:
            connection.execute(update(t.category).filter_by(id=existing.id), values)
            category_id = existing.id
        else:
            add = insert(t.category).values(course_id=staff.course.id).returning(t.category.c.id)
            category_id = connection.execute(add, values).scalar_one()
        saved = Category(category_id, name, as_points(hundredths), dropped)
        if saved != existing:
            action = f"Changed the category {existing} to" if existing else "Added the category"
            audit.record(connection, staff, f"{action} {saved}.", now)
    return saved


def delete_category(db: Database, staff: Staff, category: Category, now: datetime) -> None:
    """Its sets are left in no category."""
    its_sets = update(t.problem_set).filter_by(category_id=category.id)
    with db.write() as connection:
        titles = connection.scalars(
            its_sets.values(category_id=None).returning(t.problem_set.c.title)
        ).all()
        connection.execute(delete(t.category).filter_by(id=category.id))
        held = ", ".join(f"“{title}”" for title in titles) or "no sets"
        audit.record(connection, staff, f"Deleted the category {category}, with {held}.", now)


def place_sets(db: Database, staff: Staff, places: Mapping[int, int | None], now: datetime) -> None:
    """Puts each set, by its id, in a category or in none."""
    names = _names(list_categories(db, staff.course))
    if not names.keys() >= set(places.values()):
        raise Refused("One of those categories has been deleted. Choose again.")
    sets = select(*t.problem_set.c["id", "title", "category_id"])
    with db.write() as connection:
        for set_id, title, old in connection.execute(
            sets.filter_by(course_id=staff.course.id)
        ).all():
            if (new := places.get(set_id, old)) != old:
                connection.execute(update(t.problem_set).filter_by(id=set_id), {"category_id": new})
                action = f"Moved “{title}” from {names[old]} to {names[new]}."
                audit.record(connection, staff, action, now)


def _names(categories: Sequence[Category]) -> dict[int | None, str]:
    return {None: "no category", **{c.id: f"the category “{c.name}”" for c in categories}}


def _read_weight(typed: str) -> int:
    text = folded(typed).removesuffix("%").replace(",", ".")
    if not re.fullmatch(r"\d{1,3}(\.\d{0,2})?|\.\d{1,2}", text) or Decimal(text) > 100:
        raise Refused("Give a weight from 0 to 100, to two decimals at most.", "weight")
    return int(Decimal(text) * 100)


def _read_dropped(typed: str) -> int:
    text = typed.strip() or "0"
    if not re.fullmatch(r"\d{1,2}", text):
        raise Refused(f"Give a whole number from 0 to {MAX_DROPPED}.", "drop_lowest")
    return int(text)
