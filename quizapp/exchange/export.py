"""What an export gives: a file, and what to know before using it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from quizapp.course.grades.gradebook import Line
from quizapp.course.people.roster import Student
from quizapp.course.problem_sets.sets import ProblemSet


@dataclass(frozen=True)
class Note:
    text: str
    cases: Sequence[str] = ()  # the students, rows or columns concerned


@dataclass(frozen=True)
class Export:
    content: bytes
    students: int  # how many have a row
    notes: Sequence[Note]


def listing(text: str, cases: Iterable[str]) -> list[Note]:
    """A note if there are any cases, and otherwise none."""
    found = list(cases)
    return [Note(text, found)] if found else []


def named(student: Student) -> str:
    """With enough to tell two students of one name apart."""
    known_by = student.username or student.student_id or student.login or student.email
    return f"{student.name} ({known_by})" if known_by else student.name


def unmarked(lines: Iterable[Line], sets: Iterable[ProblemSet]) -> list[Note]:
    waiting = Counter(set_id for line in lines for set_id in line.scores.pending)
    return listing(
        "Written answers in these sets await marking, and earn nothing yet.",
        (f"{each.title}: {waiting[each.id]} of the students" for each in sets if waiting[each.id]),
    )
