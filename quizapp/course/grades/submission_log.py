"""Reads every submission to a set with its newest grade, a few students at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Row, Text, bindparam, cast, func, select

from quizapp.course import tables as t
from quizapp.course.database import Database

BATCH = 50  # students

Rows = Sequence[Row[*tuple[Any, ...]]]

_any_grade = t.grade.alias()
_NEWEST = select(func.max(_any_grade.c.id)).where(_any_grade.c.submission_id == t.submission.c.id)
# Times and JSON come as text, so that the reader decodes only what it needs.
_SUBMISSIONS = (
    select(
        t.attempt.c.account_id,
        t.variant.c.item_id,
        t.variant.c.id,
        t.submission.c.try_number,
        func.substr(cast(t.submission.c.submitted_at, Text), 1, 19),
        t.grade.c.score,
        t.grade.c.pending,
        cast(t.submission.c.answers, Text),
    )
    .select_from(t.attempt)
    .join(t.variant, t.variant.c.attempt_id == t.attempt.c.id)
    .join(t.submission, t.submission.c.variant_id == t.variant.c.id)
    .join(t.grade, t.grade.c.id == _NEWEST.scalar_subquery())
    .where(
        t.attempt.c.set_id == bindparam("set"),
        t.attempt.c.account_id.in_(bindparam("accounts", expanding=True)),
    )
    .order_by(
        t.attempt.c.account_id, t.variant.c.item_id, t.variant.c.draw, t.submission.c.try_number
    )
)
_WITH_MARKS = _SUBMISSIONS.add_columns(cast(t.grade.c.marks, Text))


def submission_batches(
    db: Database, set_id: int, account_ids: Sequence[int], *, marks: bool
) -> Iterator[Rows]:
    """Rows of account, item, variant, try, UTC time, score, pending, answers and, if asked for,
    marks. No connection is held between batches, so a slow reader holds up nobody."""
    query, accounts = _WITH_MARKS if marks else _SUBMISSIONS, sorted(account_ids)
    for start in range(0, len(accounts), BATCH):
        which = {"set": set_id, "accounts": accounts[start : start + BATCH]}
        with db.read() as connection:
            rows = connection.execute(query, which).all()
        yield rows
