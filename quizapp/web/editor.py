"""What the problem editor shows of a draft: a variant, its data set, or the line at fault."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from quizapp.course.answering.submissions import answers_to
from quizapp.course.problems.authoring import Draft, explained
from quizapp.engine import population
from quizapp.engine.marking import mark
from quizapp.engine.marks import Marking
from quizapp.engine.proofing import line_of, proofread
from quizapp.engine.solution import Line, work_out
from quizapp.engine.variant import draw
from quizapp.errors import QuizappError
from quizapp.web.sheet import Sheet, typed_answers

_MOST_COMPARED = 2000  # lines


@dataclass(frozen=True)
class Preview:
    sheet: Sheet
    answers: Mapping[str, str]
    marking: Marking | None
    solution: Sequence[Line]


@dataclass(frozen=True)
class Fault:
    message: str
    line: int | None
    excerpt: str


@dataclass(frozen=True)
class Column:
    heading: str
    quoted: str
    rows: int
    blanks: int
    low: float
    high: float


def tried(draft: Draft, seed: int) -> tuple[Preview | None, Fault | None]:
    """A variant, with any answers in the form marked; or else why there is none."""
    try:
        problem = draft.problem()
        proofread(problem)
        variant = draw(problem, seed)
        answers = answers_to(variant, typed_answers())
        marking = mark(variant, answers) if any(answers.values()) else None
        return Preview(Sheet.of(variant, hints=True), answers, marking, work_out(variant)), None
    except QuizappError as error:
        return None, fault_in(draft, explained(error))


def fault_in(draft: Draft, message: str) -> Fault:
    line, lines = line_of(message, draft.file), draft.text.split("\n")
    if line is None or line >= len(lines):
        return Fault(message[:600], None, "")
    return Fault(message[:600], line, lines[line - 1][:200])


def columns(draft: Draft) -> list[Column]:
    def column(heading: str, values: np.typing.NDArray[np.float64]) -> Column:
        known = values[np.isfinite(values)].tolist()
        limits = min(known, default=0), max(known, default=0)
        return Column(
            heading, population.quoted(heading), len(values), len(values) - len(known), *limits
        )

    return [column(*each) for each in population.read(draft.data).items()] if draft.data else []


def changes(old: Draft, new: Draft) -> list[str]:
    """The lines that differ, each after a + or a -."""
    before, after = (draft.text.split("\n")[:_MOST_COMPARED] for draft in (old, new))
    lines = list(difflib.unified_diff(before, after, lineterm="", n=1))[2:]
    changed = ["…" if line.startswith("@@") else line for line in lines]
    return changed + ["The data set was changed."] * (old.data != new.data)
