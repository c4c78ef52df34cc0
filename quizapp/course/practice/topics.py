"""The topics of the bank that a course offers for practice."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection, bindparam, select, update

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people import audit
from quizapp.course.people.courses import Course
from quizapp.course.people.staff import Staff
from quizapp.course.problem_sets import goals
from quizapp.course.refusals import Refused
from quizapp.engine import bank

_THEIR_CHOICES = (
    select(*t.course.c["id", "topics"])
    .join(t.membership)
    .where(t.membership.c.account_id == bindparam("account"), t.membership.c.removed_at.is_(None))
)
_ASSIGNED = (
    select(t.revision.c.problem)
    .select_from(t.problem_set.join(t.item).join(t.revision))
    .where(t.problem_set.c.course_id.in_(bindparam("courses", expanding=True)))
    .where(t.problem_set.c.published, ~t.item.c.removed)
    .where(t.revision.c.problem.startswith(goals.key_of("")))
)


def offered_topics(db: Database, account_id: int) -> tuple[str, ...]:
    """Those of any of their courses, in teaching order. Somebody in no course has them all."""
    with db.read() as connection:
        rows = connection.execute(_THEIR_CHOICES, {"account": account_id})
        return _offered(connection, {row.id: row.topics for row in rows})


def course_topics(db: Database, course: Course) -> tuple[str, ...]:
    """Those chosen, and those that a published set asks students to master."""
    with db.read() as connection:
        return _offered(connection, {course.id: _choice(connection, course)})


def chosen_topics(db: Database, course: Course) -> Sequence[str]:
    with db.read() as connection:
        return _choice(connection, course) or list(bank.topics())


def choose_topics(db: Database, staff: Staff, topics: Collection[str], now: datetime) -> None:
    """A course that offers every topic also offers any that a later release adds."""
    chosen = [topic for topic in bank.topics() if topic in topics]
    if not chosen:
        raise Refused("Tick at least one topic.", "topics")
    new = chosen if len(chosen) < len(bank.topics()) else None
    with db.write() as connection:
        old = _choice(connection, staff.course)
        if new != old:
            connection.execute(update(t.course).filter_by(id=staff.course.id).values(topics=new))
            action = f"Offered for practice: {_in_words(new)} (was {_in_words(old)})."
            audit.record(connection, staff, action, now)


def copy_choice(connection: Connection, old: Course, new: Course) -> None:
    chosen = _choice(connection, old)
    connection.execute(update(t.course).filter_by(id=new.id).values(topics=chosen))


def _choice(connection: Connection, course: Course) -> list[str] | None:
    chosen: list[str] | None = connection.scalar(select(t.course.c.topics).filter_by(id=course.id))
    return chosen


def _offered(connection: Connection, choices: Mapping[int, list[str] | None]) -> tuple[str, ...]:
    if not choices or None in choices.values():
        return tuple(bank.topics())
    assigned = connection.scalars(_ASSIGNED, {"courses": list(choices)})
    wanted = set(map(goals.topic_of, assigned)).union(*filter(None, choices.values()))
    return tuple(topic for topic in bank.topics() if topic in wanted)


def _in_words(topics: Sequence[str] | None) -> str:
    return "; ".join(bank.topics().get(each, each) for each in topics) if topics else "every topic"
