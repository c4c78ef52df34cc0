"""What an export gives: a file, and what to know before using it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from quizapp.course.gradebook import Gradebook
from quizapp.course.roster import Student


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


def excusals(book: Gradebook) -> list[str]:
    return [
        f"{named(line.student)}: {each.title}"
        for line in book.lines
        for each in book.sets
        if each.id in line.excused
    ]
