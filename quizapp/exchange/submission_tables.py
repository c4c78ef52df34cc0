"""Every submission as a tidy CSV table, made piece by piece so that memory stays flat."""

import codecs
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from pydantic_core import from_json  # over twice as fast as `json`

from quizapp.course.database import Database
from quizapp.course.grades.submission_log import Rows, submission_batches
from quizapp.course.people.courses import Course
from quizapp.course.people.roster import Student
from quizapp.course.points import FULL_SCORE
from quizapp.course.problem_sets.sets import list_sets
from quizapp.exchange.export import Note
from quizapp.exchange.spreadsheet import Cell, as_text, csv_text

NOTE = Note(
    "Scores here are for the answers alone, from 0 to 1. Late credit, penalties, overrides and "
    "excusals are only in the grades."
)

_SHARED = "name,username,student_id,enrolled,set,problem,variant,try,submitted_utc,score"
TABLES = {
    "submissions": f"{_SHARED},awaits_marking,answers",
    "steps": f"{_SHARED},step,answer,verdict,credit,weight,mistake",
}


def submission_table(
    db: Database, course: Course, students: Sequence[Student], table: str
) -> Iterator[bytes]:
    """Includes removed students and problems. Cells that repeat are made into CSV only once."""
    who = {
        each.account_id: _cells(
            each.name, each.username, each.student_id, "no" if each.removed else "yes"
        )
        for each in students
    }
    by_step = table == "steps"
    lines = _step_lines if by_step else _submission_lines
    yield codecs.BOM_UTF8 + f"{TABLES[table]}\r\n".encode()
    for problem_set in list_sets(db, course, drafts=True):
        # The default serves an item that is added during the download.
        what: dict[int, str] = defaultdict(partial(_cells, problem_set.title, ""))
        for item in (*problem_set.items, *problem_set.removed_items):
            what[item.id] = _cells(problem_set.title, item.problem)
        for rows in submission_batches(db, problem_set.id, list(who), marks=by_step):
            if rows:
                yield "".join(lines(rows, who, what)).encode()


def _submission_lines(rows: Rows, who: dict[int, str], what: dict[int, str]) -> Iterator[str]:
    for account, item, variant, number, at, score, pending, answers in rows:
        cell = answers.replace(";", r"\u003b").replace('"', '""')  # the same JSON; see `as_text`
        yield (
            f"{who[account]},{what[item]},{variant},{number},{at},{_share(score)},"
            f'{"yes" if pending else "no"},"{cell}"\r\n'
        )


def _step_lines(rows: Rows, who: dict[int, str], what: dict[int, str]) -> Iterator[str]:
    for account, item, variant, number, at, score, _, answers, marks in rows:
        shared = f"{who[account]},{what[item]},{variant},{number},{at},{_share(score)}"
        typed = from_json(answers)
        for step, mark in from_json(marks)["steps"].items():
            answer = as_text(typed.get(step, "")).replace('"', '""')
            result = _cells(mark["verdict"], mark["credit"], mark["weight"], mark["mistake"])
            yield f'{shared},{_cells(step)},"{answer}",{result}\r\n'


@lru_cache(maxsize=1024)
def _cells(*cells: Cell) -> str:
    return csv_text([cells]).removesuffix("\r\n")


@lru_cache(maxsize=1024)
def _share(score: int) -> str:
    return f"{score / FULL_SCORE:g}"
