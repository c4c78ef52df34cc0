"""Points earned: by a class, and by one student. None means that nothing was submitted."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from sqlalchemy import bindparam, func, select

from quizapp.course import tables as t
from quizapp.course.courses import Course
from quizapp.course.database import Database
from quizapp.course.points import as_points, earned
from quizapp.course.roster import Student, students
from quizapp.course.sets import Item, ProblemSet, list_sets


@dataclass(frozen=True)
class Line:
    student: Student
    earned: Mapping[int, Decimal | None]  # by the set's id, in the order of the sets
    total: Decimal | None
    percent: Decimal | None


@dataclass(frozen=True)
class Gradebook:
    sets: Sequence[ProblemSet]
    lines: Sequence[Line]
    points: Decimal

    def started(self, problem_set: ProblemSet) -> int:
        """How many students have submitted something."""
        return len(self._column(problem_set))

    def mean(self, problem_set: ProblemSet) -> Decimal | None:
        """Among the students who have started."""
        column = self._column(problem_set)
        return round(sum(column, Decimal(0)) / len(column), 1) if column else None

    def _column(self, problem_set: ProblemSet) -> list[Decimal]:
        cells = (line.earned.get(problem_set.id) for line in self.lines)
        return [cell for cell in cells if cell is not None]


@dataclass(frozen=True)
class Standing:
    """One student on one item."""

    item: Item
    variant_id: int | None = None
    tries_used: int = 0
    earned: Decimal | None = None
    solved: bool = False
    solution_seen: bool = False


@dataclass(frozen=True)
class SetReport:
    """One student on one set."""

    problem_set: ProblemSet
    standings: Sequence[Standing]
    uncounted: Sequence[Standing]  # work on items that were since removed

    @property
    def earned(self) -> Decimal | None:
        return total(standing.earned for standing in self.standings)

    @property
    def answered(self) -> int:
        return sum(standing.tries_used > 0 for standing in self.standings)


@dataclass(frozen=True)
class Report:
    sets: Sequence[SetReport]
    earned: Decimal | None
    points: Decimal


_EARNED = earned(t.item.c.hundredths, t.variant.c.best_score)
_IN_COURSE = (
    select()
    .select_from(t.problem_set)
    .join(t.attempt, t.attempt.c.set_id == t.problem_set.c.id)
    .join(t.variant, t.variant.c.attempt_id == t.attempt.c.id)
    .join(t.item, t.item.c.id == t.variant.c.item_id)
    .where(t.problem_set.c.course_id == bindparam("course"))
)
_SET_TOTALS = (
    _IN_COURSE.add_columns(t.attempt.c.account_id, t.attempt.c.set_id, func.sum(_EARNED))
    .where(t.variant.c.tries_used > 0, ~t.item.c.removed)
    .group_by(t.attempt.c.set_id, t.attempt.c.account_id)
)
_STANDINGS = _IN_COURSE.add_columns(
    *t.variant.c["id", "item_id", "tries_used", "solved", "solution_seen_at"],
    _EARNED.label("earned"),
).where(t.attempt.c.account_id == bindparam("account"))


def gradebook(db: Database, course: Course) -> Gradebook:
    """Every enrolled student on every published set."""
    sets = list_sets(db, course, drafts=False)
    points = _points(sets)
    with db.read() as connection:
        totals: Mapping[tuple[int, int], Decimal] = {
            (account_id, set_id): as_points(hundredths)
            for account_id, set_id, hundredths in connection.execute(
                _SET_TOTALS, {"course": course.id}
            )
        }

    lines = []
    for student in students(db, course):
        if not student.removed:
            cells = {each.id: totals.get((student.account_id, each.id)) for each in sets}
            overall = total(cells.values())
            lines.append(Line(student, cells, overall, _percent(overall, points)))
    return Gradebook(sets, lines, points)


def report(db: Database, course: Course, account_id: int, sets: Sequence[ProblemSet]) -> Report:
    """One student's line of the gradebook, item by item."""
    with db.read() as connection:
        ids = {"course": course.id, "account": account_id}
        rows = {row.item_id: row for row in connection.execute(_STANDINGS, ids)}

    def standing(item: Item) -> Standing:
        if (row := rows.get(item.id)) is None:
            return Standing(item)
        points = as_points(row.earned) if row.tries_used else None
        seen = row.solution_seen_at is not None
        return Standing(item, row.id, row.tries_used, points, row.solved, seen)

    reports = [
        SetReport(
            each,
            [standing(item) for item in each.items],
            [standing(item) for item in each.removed_items if item.id in rows],
        )
        for each in sets
    ]
    return Report(reports, total(each.earned for each in reports), _points(sets))


def total(parts: Iterable[Decimal | None]) -> Decimal | None:
    present = [part for part in parts if part is not None]
    return as_points(int(sum(present) * 100)) if present else None


def _points(sets: Sequence[ProblemSet]) -> Decimal:
    return total(each.points for each in sets) or Decimal(0)


def _percent(part: Decimal | None, whole: Decimal) -> Decimal | None:
    return None if part is None else (100 * part / whole).quantize(Decimal("0.1"), ROUND_HALF_UP)
