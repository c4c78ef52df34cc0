"""Reads the rows that `work` is made from, in at most two queries."""

from collections.abc import Mapping

from sqlalchemy import bindparam, func, select

from quizapp.course import prepared
from quizapp.course import tables as t
from quizapp.course.answering.standing import COLLECTED_AT
from quizapp.course.database import Database
from quizapp.course.grades.adjustments import Kind
from quizapp.course.people.courses import is_student
from quizapp.course.prepared import Record
from quizapp.course.problem_sets.timings import (
    HANDED_BACK,
    Query,
    may_be_timed,
    with_timing,
)
from quizapp.course.refusals import NotFound

_later, _later_item = t.standing.alias("later"), t.item.alias("later_item")
_NEXT_ITEM = (
    select(_later.c.item_id)
    .join(_later_item, _later_item.c.id == _later.c.item_id)
    .where(_later.c.attempt_id == t.standing.c.attempt_id, ~_later_item.c.removed)
    .where(_later.c.position > t.standing.c.position)
    .order_by(_later.c.position)
    .limit(1)
)
_made = t.adjustment.alias("made")
_LAST_ADJUSTMENT = select(func.max(_made.c.id)).where(
    _made.c.set_id == t.item.c.set_id,
    _made.c.account_id == t.variant.c.account_id,
    _made.c.item_id == t.item.c.id,
)
ANY = with_timing(
    select(
        *t.variant.c["id", "account_id", "revision_id", "item_id", "draw", "regrades", "givens"],
        *t.variant.c["tries_used", "best_score", "solved", "solution_seen_at", "draft", "draft_at"],
        *t.variant.c["hints", "aided", "repeat", "why"],
        may_be_timed(t.variant.c.account_id, t.variant.c.attempt_id).label("may_be_timed"),
        t.revision.c.hash,
        *t.item.c["set_id", "hundredths", "voided", "removed"],
        *t.problem_set.c["course_id", "title", "published"],
        t.course.c.title.label("course_title"),
        t.course.c.zone,
        *(
            each.label(f"item_{each.name}")
            for each in t.standing.c["tries_used", "score", "solved"]
        ),
        *(
            each.label(f"override_{each.name}")
            for each in t.adjustment.c["hundredths", "out_of", "reason"]
        ),
        _NEXT_ITEM.scalar_subquery().label("next_item_id"),
    )
    .select_from(t.variant.join(t.revision))
    .outerjoin(t.item, t.item.c.id == t.variant.c.item_id)
    .outerjoin(t.problem_set, t.problem_set.c.id == t.item.c.set_id)
    .outerjoin(t.course, t.course.c.id == t.problem_set.c.course_id)
    .outerjoin(t.attempt, t.attempt.c.id == t.variant.c.attempt_id)
    .outerjoin(
        t.standing,
        (t.standing.c.attempt_id == t.attempt.c.id) & (t.standing.c.item_id == t.item.c.id),
    )
    .outerjoin(
        t.adjustment,
        (t.adjustment.c.id == _LAST_ADJUSTMENT.correlate(t.item, t.variant).scalar_subquery())
        & (t.adjustment.c.kind == Kind.OVERRIDE),
    )
    .where(t.variant.c.id == bindparam("variant")),
    t.variant.c.account_id,
)
OWN = ANY.where(
    t.variant.c.account_id == bindparam("account"),
    t.variant.c.item_id.is_(None) | is_student(t.course.c.id, t.variant.c.account_id),
    HANDED_BACK,
)
IN_COURSE = ANY.where(t.course.c.id == bindparam("course"))
_TRIES = (
    select(t.submission, *t.grade.c["marks", "score", "pending"], COLLECTED_AT)
    .select_from(t.variant)
    .join(t.submission, t.submission.c.variant_id == t.variant.c.id)
    .join(t.grade, t.grade.c.submission_id == t.submission.c.id)
    .where(  # as of the variant's row
        (t.variant.c.id != bindparam("variant"))
        | (t.submission.c.try_number <= bindparam("tries_used"))
    )
    .order_by(t.variant.c.draw, t.submission.c.try_number, t.grade.c.id)
)
_VARIANT_TRIES = _TRIES.where(t.variant.c.id == bindparam("variant"))
_ITEM_TRIES = _TRIES.where(
    t.variant.c.attempt_id == bindparam("attempt"), t.variant.c.item_id == bindparam("item")
)


def read(db: Database, query: Query, ids: Mapping[str, int]) -> tuple[Record, list[Record]]:
    """The variant that ANY, OWN or IN_COURSE finds, and the tries at all draws of its item."""
    with db.read() as connection:
        row = prepared.first(connection, query, ids)
        if row is None:
            raise NotFound
        graded = {}  # a later grade of the same try replaces an earlier one
        if row.tries_used or row.item_tries_used:
            which = {"variant": row.id, "tries_used": row.tries_used}
            which |= {"attempt": row.attempt_id, "item": row.item_id}
            found = prepared.rows(connection, _ITEM_TRIES if row.item_id else _VARIANT_TRIES, which)
            graded = {each.id: each for each in found}
    return row, list(graded.values())
