"""A student's past work."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.accounts import Account
from quizapp.course.points import FULL_SCORE
from quizapp.course.problem_sets.timings import HANDED_BACK, timing_of, with_timing

PAGE_SIZE = 50


@dataclass(frozen=True)
class PastWork:
    variant_id: int
    title: str
    set_title: str | None  # none in practice
    tries_used: int
    best_score: float | None  # none while verdicts are hidden


@dataclass(frozen=True)
class History:
    entries: Sequence[PastWork]
    older: int | None  # where the next page starts


_THEIRS = (t.variant.c.account_id == bindparam("account")) & (
    (t.variant.c.tries_used > 0) | t.variant.c.solution_seen_at.is_not(None)
)
_COURSES = select(t.membership.c.course_id).where(
    t.membership.c.account_id == bindparam("account"), t.membership.c.removed_at.is_(None)
)
_HISTORY = with_timing(
    select(
        t.variant.c.id,
        t.revision.c.title,
        t.problem_set.c.title.label("set_title"),
        t.variant.c.tries_used,
        t.variant.c.best_score,
    )
    .select_from(t.variant.join(t.revision))
    .outerjoin(t.item, t.item.c.id == t.variant.c.item_id)
    .outerjoin(t.problem_set, t.problem_set.c.id == t.item.c.set_id)
    .outerjoin(t.attempt, t.attempt.c.id == t.variant.c.attempt_id)
    .where(_THEIRS, t.variant.c.item_id.is_(None) | t.problem_set.c.course_id.in_(_COURSES))
    .where(HANDED_BACK)
    .order_by(t.variant.c.id.desc())
    .limit(PAGE_SIZE + 1),
    t.variant.c.account_id,
)


def history(db: Database, account: Account, now: datetime, start: int | None = None) -> History:
    """A page of the variants that they have worked on, newest first."""
    query = _HISTORY.where(t.variant.c.id <= start) if start else _HISTORY
    with db.read() as connection:
        rows = connection.execute(query, {"account": account.id}).all()
    entries = []
    for row in rows:
        shown = row.attempt_id is None or timing_of(row).shows_verdicts(now)
        score = row.best_score / FULL_SCORE if shown else None
        entries.append(PastWork(row.id, row.title, row.set_title, row.tries_used, score))
    return History(entries[:PAGE_SIZE], entries[-1].variant_id if entries[PAGE_SIZE:] else None)
