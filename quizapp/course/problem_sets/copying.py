"""Copies a set, or a whole course for another term. No copy holds people or their work."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import count
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, insert, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.courses import Course, create_course
from quizapp.course.people.staff import Staff
from quizapp.course.practice import topics
from quizapp.course.problem_sets import sets
from quizapp.course.problem_sets.policy import Policy
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.problems import library
from quizapp.course.text import MAX_LENGTH, tidy
from quizapp.course.times import days_later


def first_day(problem_sets: Sequence[ProblemSet], zone: str) -> date | None:
    """The earliest date that any of them names."""
    times = (at for each in problem_sets for at in each.policy.times.values())
    return min((at.astimezone(ZoneInfo(zone)).date() for at in times), default=None)


def title_for_copy(db: Database, course: Course, problem_set: ProblemSet) -> str:
    taken = {each.title for each in sets.list_sets(db, course, drafts=True)}
    endings = (f" (copy {number})" if number > 1 else " (copy)" for number in count(1))
    titles = (problem_set.title[: MAX_LENGTH - len(ending)] + ending for ending in endings)
    return next(title for title in titles if title not in taken)


def copy_set(db: Database, course: Course, original: ProblemSet, title: str, days: int) -> int:
    """The id of a draft like this set, with its dates so many days later."""
    policy = _shifted(original.policy, days, course.zone)
    with db.write() as connection:
        set_id = sets.store_set(
            connection, course.id, tidy(title, "title"), policy, original.category_id
        )
        _copy_items(connection, original, set_id, {})
    return set_id


def copy_course(
    db: Database, staff: Staff, title: str, code: str, days: int, now: datetime
) -> Course:
    """This course's problems, topics, categories and sets, as drafts due so many days later."""
    old = staff.course
    originals = sets.list_sets(db, old, drafts=True)
    new = create_course(db, staff.account, title, code, old.zone, now)
    with db.write() as connection:
        revisions = library.copy_problems(connection, old, new)
        topics.copy_choice(connection, old, new)
        categories = _copy_categories(connection, old, new)
        for original in originals:
            policy = _shifted(original.policy, days, old.zone)
            category_id = categories.get(original.category_id)
            set_id = sets.store_set(connection, new.id, original.title, policy, category_id)
            _copy_items(connection, original, set_id, revisions)
    return new


def _shifted(policy: Policy, days: int, zone: str) -> Policy:
    times: dict[str, Any] = {name: days_later(at, days, zone) for name, at in policy.times.items()}
    return replace(policy, **times)


def _copy_categories(connection: Connection, old: Course, new: Course) -> dict[int | None, int]:
    rows = connection.execute(select(t.category).filter_by(course_id=old.id).order_by("id"))
    add = insert(t.category).returning(t.category.c.id)
    copies: dict[int | None, int] = {}
    for row in rows.all():
        values = row._asdict() | {"course_id": new.id}
        old_id = values.pop("id")
        copies[old_id] = connection.execute(add, values).scalar_one()
    return copies


def _copy_items(
    connection: Connection, original: ProblemSet, set_id: int, revisions: Mapping[int, int]
) -> None:
    add_pool = insert(t.pool).values(set_id=set_id).returning(t.pool.c.id)
    pools = {id: connection.scalar(add_pool, {"draws": k}) for id, k in original.pools.items()}
    for position, item in enumerate(original.items):
        values = {
            "revision_id": revisions.get(item.revision.id, item.revision.id),
            "position": position,
            "hundredths": int(item.points * 100),
            "pool_id": item.pool_id and pools[item.pool_id],
            "pinned": item.pinned,
        }
        connection.execute(insert(t.item).values(set_id=set_id, removed=False), values)
