"""One student's points, set by set and item by item. None means not started."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import Row, bindparam, func, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.grades.adjustments import Adjustment, Kind, history, in_force
from quizapp.course.grades.scores import EARNED, STANDINGS, scheme_for, scores
from quizapp.course.grades.totals import Scheme, Total, add
from quizapp.course.people.courses import Course
from quizapp.course.points import as_points
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.course.problem_sets.timings import timings_in


@dataclass(frozen=True)
class Standing:
    """One student on one item."""

    item: Item
    variant_ids: Sequence[int] = ()  # in the order drawn
    tries_used: int = 0
    marked: Decimal | None = None  # before any override
    override: Adjustment | None = None
    solved: bool = False
    solution_seen: bool = False
    pending: bool = False
    late: bool = False
    score_hidden: bool = False

    @property
    def variant_id(self) -> int | None:
        return self.variant_ids[-1] if self.variant_ids else None

    @property
    def points(self) -> Decimal:
        return self.item.points

    @property
    def is_mastery(self) -> bool:
        return self.item.topic is not None

    @property
    def earned(self) -> Decimal | None:
        return self.override.scaled_to(self.points) if self.override else self.marked


@dataclass(frozen=True)
class SetReport:
    """One student on one set."""

    problem_set: ProblemSet
    standings: Sequence[Standing]  # their own items, in their own order
    uncounted: Sequence[Standing]  # work on items that were since removed
    earned: Decimal | None
    override: Adjustment | None
    excusal: Adjustment | None
    due_at: datetime | None  # with any extension
    handed_in: bool
    being_marked: bool
    score_hidden: bool = False

    @property
    def points(self) -> Decimal:
        return self.problem_set.points

    @property
    def is_mastery(self) -> bool:
        return self.problem_set.is_mastery

    @property
    def marked(self) -> Decimal | None:
        """The sum of the items, before any override of the whole set."""
        parts = [each.earned for each in self.standings if each.earned is not None]
        return add(parts) if parts else None

    @property
    def problems(self) -> int:
        """How many they are given, even before their pools are drawn."""
        pools = [item.pool_id for item in self.problem_set.items]
        drawn = (min(draws, pools.count(id)) for id, draws in self.problem_set.pools.items())
        return pools.count(None) + sum(drawn)

    @property
    def answered(self) -> int:
        return sum(standing.tries_used > 0 for standing in self.standings)

    @property
    def pending(self) -> bool:
        return any(standing.pending for standing in self.standings)

    @property
    def late(self) -> bool:
        return any(standing.late for standing in self.standings)

    def standing_on(self, item: Item) -> Standing | None:
        return next((each for each in self.standings if each.item.id == item.id), None)

    def holding(self, variant_id: int) -> Standing:
        every = (*self.standings, *self.uncounted)
        return next(standing for standing in every if variant_id in standing.variant_ids)


@dataclass(frozen=True)
class Report:
    sets: Sequence[SetReport]
    scheme: Scheme
    total: Total
    adjustments: Sequence[Adjustment]  # all that were ever made, oldest first; for staff only

    def on(self, set_id: int) -> SetReport:
        return next(each for each in self.sets if each.problem_set.id == set_id)


_THEIRS = t.attempt.c.account_id == bindparam("account")
_STANDINGS = (
    STANDINGS.add_columns(
        *t.standing.c["item_id", "tries_used", "solved", "pending"],
        t.attempt.c.set_id,
        EARNED.label("earned"),
    )
    .where(_THEIRS)
    .order_by(t.standing.c.position, t.item.c.position)
)
_LAST_LATE = select(func.max(t.submission.c.submitted_at)).where(
    t.submission.c.variant_id == t.variant.c.id, t.submission.c.late
)
_VARIANTS = (
    select(
        *t.variant.c["id", "item_id", "solution_seen_at"],
        _LAST_LATE.scalar_subquery().label("late_at"),
    )
    .select_from(t.problem_set.join(t.attempt).join(t.variant))
    .where(t.problem_set.c.course_id == bindparam("course"), _THEIRS)
    .order_by(t.variant.c.draw)
)
_Row = Row[*tuple[Any, ...]]


def report(
    db: Database,
    course: Course,
    account_id: int,
    sets: Sequence[ProblemSet],
    now: datetime | None = None,
    *,
    for_staff: bool = False,
) -> Report:
    """One student's line, item by item. Unless it is for staff, it holds no hidden score."""
    scheme = scheme_for(db, course, sets, now)
    ids = {"course": course.id, "account": account_id}
    given: dict[int, list[_Row]] = defaultdict(list)
    variants: dict[int, list[_Row]] = defaultdict(list)
    with db.read() as connection:
        theirs = scores(connection, course, scheme, account_id)[account_id]
        adjustments = history(connection, course, account_id)
        for row in connection.execute(_STANDINGS, ids):
            given[row.set_id].append(row)
        for row in connection.execute(_VARIANTS, ids):
            variants[row.item_id].append(row)
    current = in_force(adjustments)
    timings = timings_in(db, course.id, account_id)

    def set_report(each: ProblemSet) -> SetReport:
        rows = {row.item_id: row for row in given[each.id]}
        timing = timings[each.id]

        def standing(item: Item) -> Standing:
            override = current.get((account_id, each.id, item.id))
            if (row := rows.get(item.id)) is None:
                return Standing(item, override=override)
            drawn = variants[item.id]
            return Standing(
                item,
                [variant.id for variant in drawn],
                row.tries_used,
                as_points(row.earned) if row.tries_used else None,
                override,
                row.solved,
                solution_seen=any(variant.solution_seen_at for variant in drawn),
                pending=row.pending,
                late=any(v.late_at and timing.is_late(v.late_at) for v in drawn),
            )

        items = {item.id: item for item in each.items}
        own = [] if each.is_mastery else [items.pop(id) for id in rows if id in items]
        own += [item for item in items.values() if item.pool_id is None]
        whole = current.get((account_id, each.id, None))
        made = SetReport(
            each,
            [standing(item) for item in own],
            [standing(item) for item in each.removed_items if variants[item.id]],
            theirs.earned[each.id],
            override=whole if whole and whole.kind == Kind.OVERRIDE else None,
            excusal=whole if whole and whole.kind == Kind.EXCUSAL else None,
            due_at=timing.if_started(None).due_at,
            handed_in=timing.handed_in,
            being_marked=timing.being_marked(scheme.now),
        )
        if made.override and timing.attempt_id is None:  # done on paper, so it is finished
            timing = replace(timing, finished_at=made.override.at)
        shown = timing.shows_verdicts(scheme.now) and not made.being_marked
        return made if for_staff or shown else _without_scores(made)

    reports = [set_report(each) for each in sets]
    hidden = {each.problem_set.id for each in reports if each.score_hidden}
    return Report(reports, scheme, theirs.total(scheme, hidden), adjustments if for_staff else ())


def _without_scores(whole: SetReport) -> SetReport:
    def hide(standing: Standing) -> Standing:
        return replace(standing, marked=None, override=None, solved=False, score_hidden=True)

    standings, uncounted = list(map(hide, whole.standings)), list(map(hide, whole.uncounted))
    return replace(
        whole,
        standings=standings,
        uncounted=uncounted,
        earned=None,
        override=None,
        score_hidden=True,
    )
