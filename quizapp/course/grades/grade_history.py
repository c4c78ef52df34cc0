"""Every grade that a variant's tries have had."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.points import FULL_SCORE


@dataclass(frozen=True)
class Grade:
    score: float  # 0 to 1, before penalties and late credit
    pending: bool
    by: str | None  # none when marked on submission
    reason: str | None
    at: datetime


def grade_history(db: Database, variant_id: int) -> Mapping[int, Sequence[Grade]]:
    """By the try's number, oldest first."""
    query = (
        select(
            t.submission.c.try_number,
            *t.grade.c["score", "pending", "reason", "graded_at"],
            t.account.c.name,
        )
        .select_from(t.submission.join(t.grade))
        .outerjoin(t.account, t.account.c.id == t.grade.c.graded_by)
        .where(t.submission.c.variant_id == variant_id)
        .order_by(t.grade.c.id)
    )
    grades: dict[int, list[Grade]] = defaultdict(list)
    with db.read() as connection:
        for row in connection.execute(query):
            grade = Grade(row.score / FULL_SCORE, row.pending, row.name, row.reason, row.graded_at)
            grades[row.try_number].append(grade)
    return grades
