"""What a student sees before answering: the statement and the questions. Never the key."""

from dataclasses import dataclass

from quizapp.engine import data, prose
from quizapp.engine.problem import Kind, Step
from quizapp.engine.variant import Variant

ROUNDING_RULE = (
    "Round as each box says, or give more digits. You may use your rounded answers or printed "
    "tables in later steps; keep other working to four or more significant figures."
)
TYPING_HELP = "You can type 0.25, 1/4, 25%, 2.5e-1 or arithmetic such as sqrt(0.5/8)."


@dataclass(frozen=True)
class Option:
    value: str
    label_html: str


@dataclass(frozen=True)
class Question:
    name: str
    kind: Kind
    label_html: str
    label_text: str
    precision: str
    unit: str
    options: tuple[Option, ...]


def statement_html(variant: Variant) -> str:
    before, _, after = variant.problem.statement.partition(prose.DATA)
    table = data.as_html(data.columns(variant))
    return prose.html(before, variant.shown) + table + prose.html(after, variant.shown)


def statement_text(variant: Variant) -> str:
    """The statement as Markdown, with its data."""
    before, _, after = variant.problem.statement.partition(prose.DATA)
    table = data.as_text(data.columns(variant))
    parts = prose.plain(before, variant.shown), table, prose.plain(after, variant.shown)
    return "\n\n".join(part.strip() for part in parts if part.strip())


def questions(variant: Variant) -> tuple[Question, ...]:
    return tuple(_question(step, variant) for step in variant.problem.asked)


def _question(step: Step, variant: Variant) -> Question:
    precision = {Kind.NUMBER: str(step.precision), Kind.WHOLE: "a whole number"}
    if step.shortcuts:
        precision[Kind.NUMBER] += "; put only unrounded values into a shortcut formula"
    return Question(
        name=step.name,
        kind=step.kind,
        label_html=prose.inline(step.title, variant.shown),
        label_text=prose.plain(step.title, variant.shown),
        precision=precision.get(step.kind, ""),
        unit=prose.plain(step.unit, variant.shown),
        options=(Option("yes", "Yes"), Option("no", "No")) if step.kind is Kind.DECISION else (),
    )
