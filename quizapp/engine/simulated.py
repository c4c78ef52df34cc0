"""Simulated students, who work a variant by hand and type their answers.

They round with `decimal` and read their own tables. They share no code with `routes` or `tables`,
which set the tolerances, so that they can test them.
"""

import ast
from collections.abc import Callable
from dataclasses import replace
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from random import Random
from typing import Any

from quizapp.engine import algebra, choices, formula
from quizapp.engine.effort import limited, spend
from quizapp.engine.formula import Formula, FormulaError, Values
from quizapp.engine.functions import FUNCTIONS
from quizapp.engine.problem import Kind, Slip, Step
from quizapp.engine.rewriting import in_variables, number
from quizapp.engine.variant import Variant

Answers = dict[str, str]


def honest(variant: Variant, rng: Random) -> Answers:
    """Makes no error, and rounds in any mix of the ways that the page allows."""
    return work(variant, rng)


def mistaken(variant: Variant, rng: Random) -> Answers:
    """Makes one of the declared mistakes, and works on rightly from it."""
    slips = [slip for _, slip in possible_slips(variant)]
    return work(variant, rng, slip=rng.choice(slips) if slips else None)


def careless(variant: Variant, rng: Random) -> Answers:
    """Gets one answer wrong for no known reason, and works on rightly from it."""
    asked = variant.problem.asked
    numbers = [step for step in asked if step.kind is Kind.NUMBER]
    return work(variant, rng, fumble=rng.choice(numbers or asked))


def possible_slips(variant: Variant) -> list[tuple[Step, Slip]]:
    """Each mistake that applies to this variant, with the first asked step at which it shows."""
    found: dict[object, tuple[Step, Slip]] = {}
    for step in variant.problem.asked:
        for slip in step.slips:
            if slip.applies(variant.values):
                found.setdefault(slip.method, (step, slip))
    return list(found.values())


@limited("simulate a student")
def work(
    variant: Variant, rng: Random, slip: Slip | None = None, fumble: Step | None = None
) -> Answers:
    """Work through the steps in order, stopping at any that cannot be done."""
    values: dict[str, Any] = dict(variant.shown)
    tables = rng.choice(["software", "software", "four places", "printed", "printed, backwards"])
    always_rounds = rng.choice([True, False, None])  # None: decides afresh at each step
    erring = bool(slip or fumble)  # then the decision goes by the last number worked out
    typed: Answers = {}
    formulas: dict[str, ast.expr] = {}

    for step in variant.problem.steps.values():
        spend(300)
        if step.kind is Kind.WRITTEN:
            typed[step.name] = "A simulated student's explanation."
            continue
        if not step.methods:
            right = choices.right_letters(step, values)
            wrong = [letter for letter in choices.shown(step, values) if letter not in right]
            typed[step.name] = rng.choice(wrong) if step is fumble else right
            continue

        if slip and slip.path[0] == step.name:
            method = slip.method
        elif (slip and step.name in slip.path) or (erring and step.is_picked):
            method = step.methods[0]
        else:
            method = rng.choice(step.methods)
        if step.kind is Kind.FORMULA:
            tree = in_variables(method.formula.tree, variant.shown, formulas)
            formulas[step.name] = (
                ast.BinOp(tree, ast.Add(), number("1")) if step is fumble else tree
            )
            typed[step.name] = _as_algebra(formulas[step.name], rng)
            continue

        try:
            result = _with_tables(method.formula, tables).number(values)
            if result == 0 and step.precision.significant:  # off the end of the table
                result = method.formula.number(values)
        except FormulaError:
            break
        if step is fumble and step.kind is Kind.NUMBER:
            result = result * rng.uniform(0.55, 0.9) if result else 1.0
        elif step is fumble:
            result = (result + 1) % (len(step.options) or 2) if step.is_picked else result + 1

        if step.kind is Kind.NUMBER:
            written = _rounded(step, result, rng)
            rounds = rng.random() < 0.5 if always_rounds is None else always_rounds
            kept = written if rng.random() < 0.8 else _rounded(step, result, rng)
            values[step.name] = float(kept) if rounds else result
            typed[step.name] = str(written + 0)
        else:
            values[step.name] = result
            typed[step.name] = _as_word(step, values)
    return {step.name: typed[step.name] for step in variant.problem.asked if step.name in typed}


def _as_word(step: Step, values: Values) -> str:
    if step.options:
        return choices.right_letters(step, values)
    value = values[step.name]
    return str(round(value)) if step.kind is Kind.WHOLE else "yes" if value else "no"


def _as_algebra(tree: ast.expr, rng: Random) -> str:
    text = algebra.as_typed(tree)
    return rng.choice([text, text.upper(), ast.unparse(tree), f"-(-({text}))"])


def _rounded(step: Step, value: float, rng: Random) -> Decimal:
    digits = step.precision.digits + rng.choice([0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 4, 5])
    tie = rng.choice([ROUND_HALF_UP, ROUND_HALF_DOWN])
    number = Decimal(f"{value:.13g}")
    if step.precision.significant:
        return Context(prec=digits, rounding=tie).plus(number)
    return number.quantize(Decimal(10) ** -digits, context=Context(prec=400, rounding=tie))


@lru_cache(maxsize=512)
def _with_tables(written: Formula, tables: str) -> Formula:
    def lookup(name: str) -> Callable[..., float]:
        exact: Callable[..., float] = FUNCTIONS[name].call
        if name.endswith("_quantile"):
            backwards = name == "normal_quantile" and tables == "printed, backwards"
            return lambda *arguments: round(exact(*arguments), 2 if backwards else 3)
        if name.startswith("normal_") and tables != "four places":
            return lambda z: round(exact(round(z, 2)), 4)
        return lambda *arguments: round(exact(*arguments), 4)

    tabled = [
        name
        for name in written.calls
        if name.endswith(("_cdf", "_sf", "_quantile")) and tables != "software"
    ]
    printed = {name: replace(FUNCTIONS[name], call=lookup(name)) for name in tabled}
    return formula.parse(written.source, FUNCTIONS | printed)
