"""A variant as it is laid out on a page, and the answers that come back from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from flask import request

from quizapp.course.refusals import NotFound
from quizapp.course.submissions import storable
from quizapp.course.work import Work
from quizapp.engine import data, display
from quizapp.engine.marks import Mark, Verdict
from quizapp.engine.problem import Kind, Problem
from quizapp.engine.variant import Variant
from quizapp.web.context import Reply, csv_download

_PREFIX = "answer-"
_MAX_ANSWERS = 100


@dataclass(frozen=True)
class Label:
    """A verdict in words and a symbol, so that colour is never its only sign."""

    tone: str
    symbol: str
    text: str
    explained: bool = True  # whether the mark's reason adds anything


@dataclass(frozen=True)
class Sheet:
    problem: Problem
    statement_html: str
    questions: Sequence[display.Question]
    as_r: str  # empty with no data set
    as_python: str

    @classmethod
    def of(cls, variant: Variant) -> "Sheet":
        columns = data.columns(variant)
        return cls(
            variant.problem,
            display.statement_html(variant),
            display.questions(variant),
            data.as_r(columns) if columns else "",
            data.as_python(columns) if columns else "",
        )

    @staticmethod
    def label(question: display.Question, mark: Mark) -> Label:
        match mark.verdict:
            case Verdict.UNREADABLE:
                return Label("warn", "?", "Could not be read")
            case Verdict.BLANK:
                return Label("plain", "–", "Not answered", explained=False)
            case Verdict.CORRECT if mark.credit:
                return Label("good", "✓", "Correct", explained=False)
            case Verdict.FOLLOWS if mark.credit:
                return Label("follows", "→", "Follow-through credit")
            case Verdict.WRONG if question.kind is not Kind.DECISION:
                return Label("bad", "✗", "Incorrect")
        return Label("bad", "✗", "No credit")


def typed_answers() -> dict[str, str]:
    """The answers in the posted form, by step."""
    fields = (field for field in request.form if field.startswith(_PREFIX))
    return {
        field.removeprefix(_PREFIX): storable(request.form[field])
        for field in islice(fields, _MAX_ANSWERS)
    }


def data_download(work: Work) -> Reply:
    columns = data.columns(work.variant)
    if not columns:
        raise NotFound("This problem has no data set.")
    return csv_download(data.as_csv(columns), f"{work.variant.problem.id}-{work.id}.csv")
