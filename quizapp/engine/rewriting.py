"""Rewrites a formula's syntax tree for one variant, to be shown or typed."""

import ast
from collections.abc import Callable, Mapping
from typing import Any

from quizapp.engine import functions
from quizapp.engine.effort import spend
from quizapp.engine.formula import CONSTANTS, Value, Values
from quizapp.engine.rounding import show, tidy


def value_of(tree: ast.expr, values: Values) -> Value:
    source = ast.unparse(tree)
    spend(len(source) * 100)
    return functions.certain(source)(values)


def branch_taken(node: ast.expr, values: Values) -> ast.expr:
    """The tree with each `a if c else b` replaced by the branch that these values take."""
    if isinstance(node, ast.IfExp):
        return branch_taken(node.body if value_of(node.test, values) else node.orelse, values)
    return rebuilt(node, lambda child: branch_taken(child, values))


def in_variables(tree: ast.expr, givens: Values, steps: Mapping[str, ast.expr]) -> ast.expr:
    """A formula answer in its variables alone, with the givens and these earlier steps put in."""

    def put_in(node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Name) and node.id in steps:
            return steps[node.id]
        if isinstance(node, ast.Name) and node.id not in CONSTANTS and node.id in givens:
            return number(show(float(givens[node.id])))
        if isinstance(node, ast.BinOp) and _names(node) <= givens.keys():
            folded = short(value_of(node, givens))  # 3 − 1 is 2, but 1/3 stays a fraction
            if folded is not None:
                return folded
        return rebuilt(node, put_in)

    whole = put_in(branch_taken(tree, givens))
    for _ in ast.walk(whole):  # steps that each use the last twice double in size
        spend(50)
    return whole


def short(value: Value) -> ast.expr | None:
    """The value as a number, if a few digits give it exactly."""
    is_short = isinstance(value, float) and round(value, 6) == tidy(value)
    return number(show(tidy(float(value)))) if is_short else None


def number(digits: str) -> ast.expr:
    """A node that keeps its trailing zeros."""
    unsigned = ast.Name(digits.removeprefix("-"))
    return ast.UnaryOp(ast.USub(), unsigned) if digits.startswith("-") else unsigned


def rebuilt(node: ast.expr, change: Callable[[ast.expr], ast.expr]) -> ast.expr:
    """A copy of the node with each of its operands changed."""

    def changed(field: str, value: Any) -> Any:
        if isinstance(value, list):
            return [changed(field, item) for item in value]
        return change(value) if isinstance(value, ast.expr) and field != "func" else value

    return type(node)(**{field: changed(field, value) for field, value in ast.iter_fields(node)})


def _names(node: ast.expr) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
