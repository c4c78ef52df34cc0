"""A variant as it is laid out on a page, and the answers that come back from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from flask import request
from markupsafe import Markup

from quizapp.course.answering.judging import VOIDED, is_pending
from quizapp.course.answering.submissions import storable
from quizapp.course.refusals import NotFound
from quizapp.engine import data, display, prose
from quizapp.engine.answers import read
from quizapp.engine.marks import NO_ANSWER, Mark, Verdict
from quizapp.engine.problem import Kind, Problem
from quizapp.engine.typed import Unreadable
from quizapp.engine.variant import Variant
from quizapp.web.context import Reply, csv_download

_PREFIX = "answer-"
_MAX_ANSWERS = 100
_ECHOED = (Kind.NUMBER, Kind.WHOLE, Kind.FORMULA)


class Label(NamedTuple):
    """A verdict in words and a symbol, so that colour is never its only sign."""

    tone: str
    symbol: str
    text: str
    explained: bool = True  # whether the mark's reason adds anything


@dataclass(frozen=True)
class Echo:
    """How an answer is read, or why it cannot be. It says nothing of whether it is right."""

    text: str
    readable: bool = True


@dataclass(frozen=True)
class Sheet:
    variant: Variant
    statement_html: str
    questions: tuple[display.Question, ...]
    as_r: str  # empty with no data set
    as_python: str
    data_is_previewed: bool

    @classmethod
    def of(cls, variant: Variant, *, hints: bool = False) -> "Sheet":
        columns = data.columns(variant)
        return cls(
            variant,
            display.statement_html(variant, columns),
            display.questions(variant, hints=hints),
            data.as_r(columns) if columns else "",
            data.as_python(columns) if columns else "",
            data.is_previewed(columns),
        )

    @property
    def problem(self) -> Problem:
        return self.variant.problem

    @property
    def rows(self) -> tuple[tuple[display.Question, ...], ...]:
        return _rows(self.questions)

    @property
    def rules(self) -> str:
        return _rules(self.questions)

    awaits_marking = staticmethod(is_pending)

    @staticmethod
    def echoes(
        variant: Variant, answers: Mapping[str, str], unreadable: Mapping[str, Mark]
    ) -> dict[str, Echo]:
        """For each number or formula that was typed."""
        echoes = {name: Echo(mark.reason, readable=False) for name, mark in unreadable.items()}
        for step in variant.problem.asked:
            if step.kind not in _ECHOED or step.name in echoes:
                continue
            unit = step.unit and prose.plain(step.unit, variant.shown)
            try:
                answer = read(step, answers.get(step.name, ""), unit)
            except Unreadable as error:
                echoes[step.name] = Echo(str(error), readable=False)
                continue
            if answer and answer.formula:
                echoes[step.name] = Echo(
                    Markup(display.echo_html(variant.problem, step.name, answer.read_as))
                )
            elif answer:
                echoes[step.name] = Echo(answer.read_as)
        return echoes

    def read_as(self, question: display.Question, mark: Mark) -> str:
        if question.kind is Kind.FORMULA:
            return Markup(display.echo_html(self.problem, question.name, mark.read_as))
        return mark.read_as

    @staticmethod
    def reason(question: display.Question, mark: Mark) -> str:
        """An option's reason may hold maths. Other reasons may quote what was typed."""
        is_authored = question.options and mark.verdict is Verdict.WRONG
        return Markup(prose.feedback(mark.reason)) if is_authored else mark.reason

    def label(self, question: display.Question, mark: Mark) -> Label:
        match mark.verdict:
            case Verdict.UNREADABLE:
                return Label("warn", "?", "Check what you typed")
            case Verdict.BLANK if mark.reason != NO_ANSWER:
                return Label("plain", "–", "Could not be read, so left out", explained=False)
            case Verdict.BLANK:
                return Label("plain", "–", "Not answered", explained=False)
            case Verdict.PENDING:
                return Label("plain", "…", "Awaiting marking", explained=False)
            case Verdict.CORRECT if mark.reason == VOIDED:
                return Label("good", "✓", "Full credit")
            case Verdict.CORRECT if mark.credit == 1:
                commented = question.kind is Kind.WRITTEN and bool(mark.reason)
                return Label("good", "✓", "Correct", explained=commented)
            case Verdict.FOLLOWS if mark.credit:
                return Label("follows", "→", "Follow-through credit")
            case _ if mark.credit:
                return Label("warn", "◐", f"Partly right: {mark.credit:.0%}")
            case Verdict.WRONG if not (
                question.options and self.problem.steps[question.name].methods
            ):
                return Label("bad", "✗", "Incorrect")
        return Label("bad", "✗", "No credit")


@lru_cache(maxsize=1024)
def _rows(questions: Sequence[display.Question]) -> tuple[tuple[display.Question, ...], ...]:
    """The questions, with an interval's two limits together."""
    rows: list[tuple[display.Question, ...]] = []
    for question in questions:
        rows.append((*rows.pop(), question) if question.beside else (question,))
    return tuple(rows)


@lru_cache(maxsize=1024)
def _rules(questions: Sequence[display.Question]) -> str:
    """How to answer these kinds of question."""
    kinds = {question.kind for question in questions}
    rules = [display.ROUNDING_RULE, display.TYPING_HELP] * bool(kinds & {Kind.NUMBER, Kind.WHOLE})
    return " ".join(rules + [display.FORMULA_HELP] * (Kind.FORMULA in kinds))


def typed_answers() -> dict[str, str]:
    """The answers in the posted form, by step."""
    fields = (each for each in request.form.lists() if each[0].startswith(_PREFIX))
    return {
        field.removeprefix(_PREFIX): storable(", ".join(values))
        for field, values in islice(fields, _MAX_ANSWERS)
    }


def data_download(variant: Variant, number: int | str) -> Reply:
    columns = data.columns(variant)
    if not columns:
        raise NotFound("This problem has no data set.")
    return csv_download(data.as_csv(columns), f"{variant.problem.id}-{number}.csv")
