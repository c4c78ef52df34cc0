"""What a marker needs beside each answer: how far rounding moves it, and what mistakes give."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from quizapp.engine import algebra, choices, prose, typeset
from quizapp.engine.effort import limited
from quizapp.engine.problem import Kind, Slip, Step
from quizapp.engine.rewriting import in_variables
from quizapp.engine.routes import BOUNDS, UNROUNDED, Routes
from quizapp.engine.variant import Variant


@dataclass(frozen=True)
class Entry:
    """One asked step. All of it is HTML."""

    answer: str
    spread: str  # the lowest and highest answers of honest rounding, where they differ
    mistakes: list[tuple[str, str]]  # what each gives, and its title


@limited("write the key")
def entries(variant: Variant) -> dict[str, Entry]:
    problem = variant.problem
    exact, rounded = (Routes(problem, variant.values, detail) for detail in (UNROUNDED, BOUNDS))
    found = {}
    for step in problem.asked:
        answer = _answer(variant, step)
        mistakes = [
            (gives, prose.inline(problem.mistakes[id].title, variant.shown))
            for gives, id in dict.fromkeys(_mistakes(variant, step, exact))
            if gives != answer
        ]
        found[step.name] = Entry(answer, _spread(variant, step, rounded), mistakes)
    return found


def _answer(variant: Variant, step: Step) -> str:
    if step.kind is Kind.WRITTEN:
        return prose.html(step.why, variant.values)
    if step.kind is Kind.FORMULA:
        return _formula(variant, algebra.keys(variant.problem, variant.shown)[step.name])
    if step.options:
        return choices.right_letters(step, variant.values)
    return _value(variant, step, variant.values[step.name])


def _spread(variant: Variant, step: Step, routes: Routes) -> str:
    if step.kind not in (Kind.NUMBER, Kind.WHOLE):
        return ""
    results = {variant.values[step.name], *routes.results(step)}
    low, high = (_value(variant, step, end(results)) for end in (min, max))
    return "" if low == high else f"{low} to {high}"


def _mistakes(variant: Variant, step: Step, routes: Routes) -> Iterator[tuple[str, str]]:
    if step.options:
        right = choices.right_letters(step, variant.values)
        for letter, option in choices.shown(step, variant.values).items():
            if option.mistake and letter not in right:
                yield letter, option.mistake

    for slip in step.slips:
        if not slip.applies(variant.values):
            continue
        if step.kind is Kind.FORMULA:
            yield _formula(variant, _mistaken_formula(variant, slip)), slip.mistake
        elif results := sorted(v for v in routes.mistaken(slip).results if v in step.range):
            yield _value(variant, step, results[0]), slip.mistake


def _mistaken_formula(variant: Variant, slip: Slip) -> ast.expr:
    formulas = algebra.keys(variant.problem, variant.shown)
    for name in slip.path:
        method = slip.method if name == slip.path[0] else variant.problem.steps[name].methods[0]
        formulas[name] = in_variables(method.formula.tree, variant.shown, formulas)
    return formulas[slip.path[-1]]


def _formula(variant: Variant, tree: ast.expr) -> str:
    return prose.mathml(rf"\displaystyle {typeset.latex(tree, variant.problem.symbols)}")


def _value(variant: Variant, step: Step, value: float) -> str:
    if step.options:
        return choices.right_letters(step, {**variant.values, step.name: value})
    if step.kind is Kind.DECISION:
        return "Yes" if value else "No"
    shown = step.precision.show(value)
    return prose.mathml(prose.latex_number(shown)) if "e" in shown else shown.replace("-", "−")
