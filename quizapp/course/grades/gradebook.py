"""A class's points on each set. None means not started."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from typing import Self

from quizapp.course.database import Database
from quizapp.course.grades.categories import Category
from quizapp.course.grades.scores import Scores, scheme_for, scores
from quizapp.course.grades.totals import Scheme, Total, add
from quizapp.course.people.courses import Course
from quizapp.course.people.roster import Student, section_names, students
from quizapp.course.people.staff import Staff
from quizapp.course.problem_sets.sets import ProblemSet, list_sets
from quizapp.course.text import alphabetical


@dataclass(frozen=True)
class Line:
    """One student's row. Its total is worked out when first asked for."""

    student: Student
    scores: Scores
    scheme: Scheme = field(repr=False, compare=False)

    @cached_property
    def reckoning(self) -> Total:
        return self.scores.total(self.scheme)

    @property
    def earned(self) -> Mapping[int, Decimal | None]:
        """By the set's id, in the order of the sets. Work on an excused set is still here."""
        return self.scores.earned

    @property
    def total(self) -> Decimal | None:
        """The points on the sets that count for this student, out of `possible`."""
        return self.reckoning.earned

    @property
    def possible(self) -> Decimal:
        return self.reckoning.possible

    @property
    def percent(self) -> Decimal | None:
        return self.reckoning.percent

    @cached_property
    def categories(self) -> Mapping[int, Decimal | None]:
        """Percentages, by the category's id."""
        return {part.category.id: part.percent for part in self.reckoning.parts if part.category}


@dataclass(frozen=True)
class Gradebook:
    scheme: Scheme
    lines: Sequence[Line]

    @property
    def sets(self) -> Sequence[ProblemSet]:
        return self.scheme.sets

    @property
    def categories(self) -> Sequence[Category]:
        """None while totals go by points alone."""
        return self.scheme.categories if self.scheme.weighted else ()

    @property
    def sections(self) -> list[str]:
        return section_names(line.student for line in self.lines)

    def limited_to(self, staff: Staff) -> Self:
        return replace(self, lines=[line for line in self.lines if staff.covers(line.student)])

    def matching(self, search: str, section: str) -> Self:
        """The students in this section, if one is given, who have every word of the search."""
        words = alphabetical(search).replace(",", " ").split()

        def matches(who: Student) -> bool:
            text = alphabetical(f"{who.name} {who.username} {who.student_id} {who.email}")
            return all(word in text for word in words)

        lines = [line for line in self.lines if not section or section in line.student.sections]
        return replace(self, lines=[line for line in lines if not words or matches(line.student)])

    def mean(self, problem_set: ProblemSet) -> Decimal | None:
        """Among the students who have a score and are not excused."""
        column = [
            cell
            for line in self.lines
            if (cell := line.scores.earned.get(problem_set.id)) is not None
            and problem_set.id not in line.scores.excused
        ]
        if not column:
            return None
        return (add(column) / len(column)).quantize(Decimal("0.1"), ROUND_HALF_UP)


def gradebook(db: Database, course: Course, now: datetime | None = None) -> Gradebook:
    """Every enrolled student on every published set, as staff see it."""
    scheme = scheme_for(db, course, list_sets(db, course, drafts=False), now)
    with db.read() as connection:
        found = scores(connection, course, scheme)
    enrolled = (student for student in students(db, course) if not student.removed)
    return Gradebook(scheme, [Line(who, found[who.account_id], scheme) for who in enrolled])
