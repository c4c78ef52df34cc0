"""The topics of the bank that a course offers for practice."""

from sqlalchemy import bindparam, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.engine import bank

_CHOICES = (
    select(t.course.c.topics)
    .join(t.membership)
    .where(t.membership.c.account_id == bindparam("account"), t.membership.c.removed_at.is_(None))
)


def offered_topics(db: Database, account_id: int) -> tuple[str, ...]:
    """Those of any of their courses, in teaching order. Somebody in no course has them all."""
    with db.read() as connection:
        choices = connection.scalars(_CHOICES, {"account": account_id}).all()
    if not choices or None in choices:
        return tuple(bank.topics())
    return tuple(topic for topic in bank.topics() if any(topic in each for each in choices))
