"""The place of a graded variant: its course, set and item, and the student's standing there."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from sqlalchemy import Row

from quizapp.course.answering.standing import Sent
from quizapp.course.grades.adjustments import scaled
from quizapp.course.points import as_points
from quizapp.course.problem_sets.deadlines import Timing
from quizapp.course.problem_sets.policy import Policy
from quizapp.course.problem_sets.timings import (
    timing_of,
)


@dataclass(frozen=True)
class Override:
    """The points that staff gave for the item, in place of its marks."""

    points: Decimal
    reason: str


@dataclass(frozen=True)
class Assignment:
    """Where a graded variant belongs, and how the student stands there over all their draws."""

    course_id: int
    course_title: str
    zone: str
    set_id: int
    set_title: str
    item_id: int
    timing: Timing
    hundredths: int
    voided: tuple[str, ...]
    withdrawn: bool
    next_item_id: int | None
    sent: tuple[Sent, ...]
    tries_used: int
    score: int
    solved: bool
    override: Override | None

    @property
    def policy(self) -> Policy:
        return self.timing.policy

    @property
    def points(self) -> Decimal:
        return as_points(self.hundredths)


def assignment_of(row: Row[*tuple[Any, ...]], sent: tuple[Sent, ...]) -> Assignment:
    override = None
    if row.override_out_of:
        points = scaled(row.override_hundredths, row.override_out_of, row.hundredths)
        override = Override(points, row.override_reason)
    return Assignment(
        course_id=row.course_id,
        course_title=row.course_title,
        zone=row.zone,
        set_id=row.set_id,
        set_title=row.title,
        item_id=row.item_id,
        timing=timing_of(row),
        hundredths=row.hundredths,
        voided=tuple(row.voided),
        withdrawn=row.removed or not row.published,
        next_item_id=row.next_item_id,
        sent=sent,
        tries_used=row.item_tries_used,
        score=row.item_score,
        solved=row.item_solved,
        override=override,
    )
