"""A variant reduced to what an LMS can ask: numbers within ranges, options and essays."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from random import Random
from typing import Any, Self

from quizapp.engine import algebra, choices, display, prose, typeset
from quizapp.engine.effort import limited
from quizapp.engine.marks import Mistake
from quizapp.engine.problem import Kind, Problem, Slip, Step
from quizapp.engine.rewriting import in_variables
from quizapp.engine.solution import work_out
from quizapp.engine.variant import Variant, draw
from quizapp.exchange.questions import markup
from quizapp.exchange.questions.bands import Numbers, Tolerances

HOW_TO_TYPE = "Type each number as a plain decimal, such as 0.25."


@dataclass(frozen=True)
class Source:
    """A problem to export, as a set would hold it."""

    problem: Problem
    points: float = 1
    pinned: Mapping[str, Any] = field(default_factory=dict)
    voided: tuple[str, ...] = ()

    @classmethod
    def alone(cls, problem: Problem) -> Self:
        """Outside any set, a step is worth its weight."""
        return cls(problem, sum(step.weight for step in problem.asked))

    @property
    def steps(self) -> list[Step]:
        return [step for step in self.problem.asked if step.name not in self.voided]


@dataclass(frozen=True)
class Choice:
    html: str
    right: bool
    feedback_html: str = ""


@dataclass(frozen=True)
class Part:
    """One asked step."""

    step: Step
    label_html: str
    form: str  # such as "2 decimal places"
    unit: str
    numbers: Numbers | None
    choices: Sequence[Choice]

    @property
    def is_essay(self) -> bool:
        return not (self.numbers or self.choices)

    @property
    def prompt_html(self) -> str:
        return self.label_html + (self.form and f" <small>({escape(self.form)})</small>")


@dataclass(frozen=True)
class Question:
    number: int
    statement_html: str
    parts: Sequence[Part]
    solution: Mapping[str, str]  # HTML, by step

    def working_for(self, step: Step) -> str:
        """The lines of the solution that lead to one step."""
        wanted = {step.name, *step.upstream}
        return "".join(html for name, html in self.solution.items() if name in wanted)


def variants(source: Source, place: int, count: int, seed: int) -> Iterator[Variant]:
    """Of the problem at this place in an export. Every format draws the same ones from a seed."""
    seeds = Random(f"{seed} {place}")
    return (draw(source.problem, seeds.getrandbits(63), source.pinned) for _ in range(count))


def questions(source: Source, place: int, count: int, seed: int) -> Iterator[Question]:
    drawn = [*variants(source, place, count, seed)]
    essays = {step.name for step in source.steps if _is_essay(step, drawn)}
    for number, variant in enumerate(drawn, start=1):
        with prose.maths_as(markup.latex):
            tolerances = Tolerances(variant)
            asked = [each for each in display.questions(variant) if each.name not in source.voided]
            question = Question(
                number,
                markup.statement(variant),
                [_part(variant, each, tolerances, each.name in essays) for each in asked],
                {line.name: markup.solution(line) for line in work_out(variant)},
            )
        yield question


def _is_essay(step: Step, drawn: Sequence[Variant]) -> bool:
    """A formula can be a choice only if in every variant a mistake gives one to set beside it."""
    if step.kind is Kind.FORMULA:
        return not all(any(slip.applies(each.values) for slip in step.slips) for each in drawn)
    return step.kind is Kind.WRITTEN


def named(mistake: Mistake) -> str:
    return f"<b>{escape(mistake.title)}.</b> {escape(mistake.explanation, quote=False)}"


@limited("export a question")
def _part(
    variant: Variant, asked: display.Question, tolerances: Tolerances, is_essay: bool
) -> Part:
    step = variant.problem.steps[asked.name]
    numbers, form = None, asked.form
    options: list[Choice] = []
    if step.kind in (Kind.NUMBER, Kind.WHOLE):
        numbers = tolerances.of(step)
    elif step.is_picked:
        options = _options(variant, step, tolerances)
    elif not is_essay:
        options, form = _formulas(variant, step), "choose the formula"
    return Part(step, asked.label_html, form, asked.unit, numbers, options)


def _options(variant: Variant, step: Step, tolerances: Tolerances) -> list[Choice]:
    values, mistakes = variant.values, variant.problem.mistakes
    if step.options:
        right = choices.right_letters(step, values).split(", ")
        return [
            Choice(
                f"{letter}. {prose.inline(option.text, values)}",
                letter in right,
                "" if letter in right else prose.inline(option.why, values),
            )
            for letter, option in choices.shown(step, values).items()
        ]

    key = bool(values[step.name])
    fitting = {
        slip.mistake
        for slip in step.slips
        if slip.applies(values) and float(not key) in tolerances.ends.mistaken(slip).results
    }
    why = named(mistakes[fitting.pop()]) if len(fitting) == 1 else ""
    return [Choice("Yes", key, "" if key else why), Choice("No", not key, why if key else "")]


def _formulas(variant: Variant, step: Step) -> list[Choice]:
    """The key among what its mistakes give, in an order that the variant decides."""
    problem = variant.problem
    keys = algebra.keys(problem, variant.shown)

    def shown(tree: ast.expr) -> str:
        return prose.maths_html(rf"\displaystyle {typeset.latex(tree, problem.symbols)}")

    def mistaken(slip: Slip) -> ast.expr:
        trees = dict(keys)
        for name in slip.path:
            method = slip.method if name == slip.path[0] else problem.steps[name].methods[0]
            trees[name] = in_variables(method.formula.tree, variant.shown, trees)
        return trees[step.name]

    wrong = {
        shown(mistaken(slip)): named(problem.mistakes[slip.mistake])
        for slip in step.slips
        if slip.applies(variant.values)
    }
    options = [Choice(shown(keys[step.name]), True)]
    options += [Choice(html, False, why) for html, why in wrong.items()]
    Random(f"{step.name} {variant.given_json()}").shuffle(options)
    return options
