"""What regrades have done to a variant, so that what a student was asked stays readable."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from quizapp.course import tables as t
from quizapp.course.answering.work import Work
from quizapp.course.database import Database
from quizapp.course.problems.revisions import Revision, problem_of
from quizapp.engine.variant import Variant, restore


@dataclass(frozen=True)
class Regraded:
    at: datetime  # the latest time
    kept: bool  # its marks are from before then, since they would have fallen
    wordings: Sequence[tuple[Variant, datetime]]  # each earlier one, and when it was replaced


def regraded(db: Database, work: Work) -> Regraded | None:
    with db.read() as connection:
        rows = connection.execute(
            select(t.regraded, t.revision.c.hash)
            .join(t.revision)
            .where(t.regraded.c.variant_id == work.id)
            .order_by(t.regraded.c.id)
        ).all()
    if not rows:
        return None
    givens = work.variant.given_json()
    wordings = [
        (restore(problem_of(db, Revision(row.revision_id, row.hash)), givens), row.at)
        for row in rows
        if row.reworded
    ]
    return Regraded(rows[-1].at, rows[-1].kept, wordings)
