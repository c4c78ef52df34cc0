"""What a student sees before answering: the statement and the questions. Never the key."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from quizapp.engine import choices, data, figures, prose, typeset
from quizapp.engine.answers import max_length
from quizapp.engine.effort import limited
from quizapp.engine.expressions import expression
from quizapp.engine.formula import Values
from quizapp.engine.problem import Figure, Kind, Problem, Step
from quizapp.engine.typed import normalised
from quizapp.engine.variant import Variant

ROUNDING_RULE = (
    "Round as each box says, or give more digits. You may use your rounded answers or printed "
    "tables in later steps; keep other working to four or more significant figures."
)
TYPING_HELP = "You can type 0.25, 1/4, 25%, 2.5e-1 or arithmetic such as sqrt(0.5/8)."
FORMULA_HELP = (
    "Type a formula like 2a(1 - b)/(c + 1)^2, with sqrt, ln and exp. Any equal form passes."
)


class Option(NamedTuple):
    value: str
    label_html: str


@dataclass(frozen=True, eq=False)
class Question:
    """Variants that word a step alike share one of these."""

    name: str
    kind: Kind
    label_html: str
    form: str  # what kind of answer is wanted, such as "2 decimal places"
    unit: str
    options: tuple[Option, ...]
    beside: bool
    max_length: int
    has_hint: bool
    hint_html: str  # empty unless hints were asked for


@limited("show the statement")
def statement_html(variant: Variant, columns: Sequence[data.Column] = ()) -> str:
    """A caller that has the variant's `columns` already may pass them."""
    before, _, after = variant.problem.statement.partition(prose.DATA)
    table = data.as_html(columns or data.columns(variant))
    drawn = "".join(figures.html(figure, variant.shown) for figure in _figures(variant))
    return prose.html(before, variant.shown) + table + prose.html(after, variant.shown) + drawn


@limited("show the statement")
def statement_text(variant: Variant) -> str:
    """The statement as Markdown, with all its data, and its figures in words."""
    before, _, after = variant.problem.statement.partition(prose.DATA)
    parts = (
        prose.plain(before, variant.shown),
        data.as_text(data.columns(variant)),
        prose.plain(after, variant.shown),
        *(f"Figure: {figures.alternative(f, variant.shown)}" for f in _figures(variant)),
    )
    return "\n\n".join(part.strip() for part in parts if part.strip())


@limited("show the questions")
def questions(variant: Variant, *, hints: bool = False) -> tuple[Question, ...]:
    return tuple([_question(step, variant.shown, hints) for step in variant.problem.asked])


@limited("show the questions")
def questions_text(variant: Variant) -> dict[str, str]:
    """Each step's question as Markdown, with the form of its answer and any options."""
    texts = {}
    for step in variant.problem.asked:
        form = "yes or no" if step.kind is Kind.DECISION else _form(step) or "one letter"
        unit = step.unit and f"; unit: {prose.plain(step.unit, variant.shown)}"
        options = choices.shown(step, variant.shown) if step.options else {}
        lines = [f"{prose.plain(step.title, variant.shown)} ({form}{unit})"]
        lines += [f"{key}. {prose.plain(o.text, variant.shown)}" for key, o in options.items()]
        texts[step.name] = "\n".join(lines)
    return texts


@lru_cache(maxsize=512)
def echo_html(problem: Problem, step: str, read_as: str) -> str:
    """How a formula answer was read, typeset."""
    tree = expression(normalised(read_as), problem.steps[step].variables).tree
    return prose.mathml(rf"\displaystyle {typeset.latex(tree, problem.symbols)}")


def _question(step: Step, shown: Values, hints: bool) -> Question:
    title, unit, hint = step.title, step.unit, step.hint if hints else ""
    return _shared(
        step,
        prose.inline(title, shown),
        unit and prose.plain(unit, shown),
        _options(step, shown) if step.is_picked else (),
        hint and prose.inline(hint, shown),
    )


@lru_cache(maxsize=2048)
def _shared(step: Step, label: str, unit: str, options: tuple[Option, ...], hint: str) -> Question:
    return Question(
        name=step.name,
        kind=step.kind,
        label_html=label,
        form=_form(step),
        unit=unit,
        options=options,
        beside=step.beside,
        max_length=max_length(step),
        has_hint=bool(step.hint),
        hint_html=hint,
    )


def _figures(variant: Variant) -> list[Figure]:
    return [figure for figure in variant.problem.figures if not figure.after]


def _form(step: Step) -> str:
    match step.kind:
        case Kind.NUMBER if step.shortcuts:
            return (
                f"{step.precision}; if you use a shortcut formula, do not round what goes into it"
            )
        case Kind.NUMBER:
            return str(step.precision)
        case Kind.WHOLE:
            return "a whole number"
        case Kind.WRITTEN:
            return "in your own words"
        case Kind.CHOICES:
            return "tick all that apply"
        case Kind.FORMULA:
            names = ", ".join("lambda" if name == "lam" else name for name in step.variables)
            return f"a formula, typed with {names}"
    return ""


def _options(step: Step, shown: Values) -> tuple[Option, ...]:
    if step.kind is Kind.DECISION:
        return Option("yes", "Yes"), Option("no", "No")
    return tuple(
        Option(letter, prose.inline(option.text, shown))
        for letter, option in choices.shown(step, shown).items()
    )
