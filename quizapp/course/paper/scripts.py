"""Students' scripts: the answers on their papers, as staff have typed them in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.grades import grading, written
from quizapp.course.paper.transcription import Marked, Typed
from quizapp.course.people.roster import Student
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.text import alphabetical, folded
from quizapp.engine.marks import Marking, Verdict

_Row = Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class Entry:
    """The latest that was typed for one problem."""

    variant_id: int
    submission_id: int
    try_number: int
    answers: Mapping[str, str]
    marking: Marking
    staff_marks: Mapping[str, written.StaffMark]  # by written step


@dataclass(frozen=True)
class Script:
    """One student's work on a set, whether or not a paper of theirs has been typed in."""

    attempt_id: int | None
    number: int | None
    entries: Mapping[int, Entry]  # by item
    online: frozenset[int]  # the items that they answered online
    version: str  # changes with every grade of it

    @property
    def typed(self) -> dict[int, Typed]:
        def boxes(entry: Entry) -> Typed:
            credits = {step: str(mark.percent) for step, mark in entry.staff_marks.items()}
            blank = [s for s, mark in entry.marking.steps.items() if mark.verdict is Verdict.BLANK]
            return Typed(entry.answers, credits, [s for s in blank if entry.answers.get(s)])

        return {item_id: boxes(entry) for item_id, entry in self.entries.items()}


def script_of(db: Database, problem_set: ProblemSet, student: Student) -> Script:
    with db.read() as connection:
        return read_script(connection, problem_set, student)


def paper_numbers(db: Database, problem_set: ProblemSet) -> dict[int, int]:
    """Of the scripts that have been typed in, by the student's account."""
    query = select(*t.attempt.c["account_id", "paper_number"]).filter_by(set_id=problem_set.id)
    with db.read() as connection:
        return dict(connection.execute(query.where(t.attempt.c.paper_number.is_not(None))).all())


def read_script(connection: Connection, problem_set: ProblemSet, student: Student) -> Script:
    whose = select(*t.attempt.c["id", "paper_number"])
    whose = whose.filter_by(set_id=problem_set.id, account_id=student.account_id)
    attempt = connection.execute(whose).first()
    if attempt is None:
        return Script(None, None, {}, frozenset(), "")

    theirs = t.variant.c.attempt_id == attempt.id
    columns = t.variant.c.item_id, t.grade.c.id.label("grade_id")
    graded = grading.GRADED.add_columns(*columns, *t.submission.c["on_paper", "try_number"])
    rows = connection.execute(graded.where(theirs)).all()
    latest = {row.item_id: row for row in rows if row.on_paper}
    items = {item.id: item for item in (*problem_set.items, *problem_set.removed_items)}

    def entry(row: _Row) -> Entry:
        given = written.staff_marks(connection, items[row.item_id], theirs)
        marks = {
            step: mark
            for (variant_id, step, text), mark in given.items()
            if variant_id == row.variant_id and row.answers.get(step) == text
        }
        marking = Marking.from_json(row.marks)
        return Entry(row.variant_id, row.id, row.try_number, row.answers, marking, marks)

    grades = [row.grade_id for row in latest.values()]
    return Script(
        attempt.id,
        attempt.paper_number,
        {item_id: entry(row) for item_id, row in latest.items()},
        frozenset(row.item_id for row in rows if not row.on_paper),
        f"{attempt.paper_number}-{max(grades)}" if grades else "",
    )


def new_credits(new: Marked, old: Entry | None) -> dict[str, int]:
    def stands(step: str) -> int | None:
        mark = old and old.answers.get(step) == new.answers[step] and old.staff_marks.get(step)
        return mark.percent if mark else None

    return {step: percent for step, percent in new.credits.items() if percent != stands(step)}


def matching(students: Sequence[Student], typed: str) -> list[Student]:
    """Those with this id, username or email or, failing that, with each word in their name."""
    wanted = folded(typed)
    if not wanted:
        return []

    def is_known_by(one: Student) -> bool:
        same_number = wanted.isdecimal() and one.student_id.lstrip("0") == wanted.lstrip("0") != ""
        return same_number or wanted in map(folded, (one.student_id, one.username, one.email))

    words = alphabetical(typed).replace(",", " ").split()

    def is_named(one: Student) -> bool:
        name = alphabetical(f"{one.name} {one.student_id}")
        return all(word in name for word in words)

    named = [one for one in students if is_named(one)]
    known = [one for one in students if is_known_by(one)]
    if wanted.isalpha():  # one student's username may be another's first name
        return known + [one for one in named if one not in known]
    return known or ([] if wanted.isdecimal() else named)  # part of an id is a slip
