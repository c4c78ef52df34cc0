"""Gradebooks made from a few values, with no database."""

import csv
import io
from decimal import Decimal
from itertools import count
from types import SimpleNamespace

from quizapp.course.grades.gradebook import Gradebook, Line
from quizapp.course.grades.scores import Scores
from quizapp.course.grades.totals import Scheme
from quizapp.course.people.roster import Student
from quizapp.course.problem_sets.policy import Policy
from quizapp.exchange.formats import GRADE_FORMATS
from quizapp.exchange.identity import Directory
from tests.course.classroom import NOW

_ids = count(1)


def rostered(name, student_id="", login="", email="", sections=(), **more):
    return Student(
        next(_ids), name, "", student_id, False, email, sections, login, rostered=True, **more
    )


def joined(name, username, student_id=""):
    return Student(next(_ids), name, username, student_id, False, "", ())


def book_of(*rows, sets=(("Quiz 1", 10), ("Quiz 2", 10))):
    """Each row is a student, then for each set a number, None or "excused"."""
    made = [
        SimpleNamespace(id=n, title=title, points=Decimal(of), category_id=None, policy=Policy())
        for n, (title, of) in enumerate(sets)
    ]
    scheme, lines = Scheme(made, [], NOW), []
    for student, *cells in rows:
        excused = {n for n, cell in enumerate(cells) if cell == "excused"}
        earned = {
            n: None if cell is None else Decimal("3" if n in excused else str(cell))
            for n, cell in enumerate(cells)
        }
        lines.append(Line(student, Scores(earned, excused), scheme))
    return Gradebook(scheme, lines)


def directory_of(book):
    return Directory(line.student for line in book.lines)


def exported(kind, book):
    return GRADE_FORMATS[kind](book, directory_of(book))


def parsed(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def cases(export, words):
    """The cases of the notes that have these words."""
    return [case for note in export.notes if words in note.text for case in note.cases]
