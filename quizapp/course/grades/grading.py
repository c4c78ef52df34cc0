"""Reads the grades that stand, and appends those that staff give."""

from collections.abc import Collection, Mapping
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, bindparam, insert, select, update

from quizapp.course import tables as t
from quizapp.course.answering.judging import is_pending
from quizapp.course.answering.mistakes import note_mistakes
from quizapp.course.people.staff import Staff
from quizapp.course.points import FULL_SCORE
from quizapp.engine.marks import Marking

_later = t.grade.alias("later")
_STANDS = ~(
    select(_later.c.id)
    .where(_later.c.submission_id == t.grade.c.submission_id, _later.c.id > t.grade.c.id)
    .exists()
)
GRADED = (
    select(*t.submission.c["id", "variant_id", "answers", "blind"], t.grade.c.marks)
    .select_from(t.variant.join(t.submission).join(t.grade))
    .where(_STANDS)
    .order_by(t.submission.c.id)
)
_TOUCH = (
    update(t.variant)
    .where(t.variant.c.id == bindparam("variant"))
    .values(regrades=t.variant.c.regrades + 1)
)


def hold(connection: Connection, which: ColumnElement[bool]) -> dict[int, tuple[int, int]]:
    """Makes other writers of these variants wait. Gives each one's count of tries and regrades."""
    counts = select(*t.variant.c["id", "tries_used", "regrades"]).where(which)
    rows = connection.execute(counts.order_by(t.variant.c.id).with_for_update(key_share=True))
    return {id: (tries, regrades) for id, tries, regrades in rows}


def touch(connection: Connection, variant_ids: Collection[int]) -> None:
    """A submission that was judged before this, and is not yet stored, will be judged again."""
    if variant_ids:
        connection.execute(_TOUCH, [{"variant": id} for id in variant_ids])


def stored_score(marking: Marking) -> int:
    return round(marking.score * FULL_SCORE)


def append_grades(
    connection: Connection,
    staff: Staff,
    markings: Mapping[int, Marking],
    revision_id: int,
    reason: str,
    now: datetime,
) -> None:
    """Takes the markings by their submissions' ids."""
    grades = [
        {
            "submission_id": id,
            "revision_id": revision_id,
            "marks": marking.to_json(),
            "score": stored_score(marking),
            "pending": is_pending(marking),
            "graded_by": staff.account.id,
            "reason": reason,
            "graded_at": now,
        }
        for id, marking in markings.items()
    ]
    if grades:
        connection.execute(insert(t.grade), grades)
        note_mistakes(connection, markings)
