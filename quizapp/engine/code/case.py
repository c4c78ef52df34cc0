"""What a variant's code depends on, apart from its numbers. Variants of one case share the code."""

import ast
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from quizapp.engine.formula import UNDEFINED, Formula, FormulaError, Values
from quizapp.engine.functions import FUNCTIONS, RANDOM, certain
from quizapp.engine.problem import Kind, Problem, Step
from quizapp.engine.rewriting import rebuilt
from quizapp.engine.variant import Variant

DIGITS = 6  # significant figures that both languages print unless told otherwise
TAILED = ("z_power", "t_power", "z_sample_size", "t_sample_size")

Probe = Callable[[Values], bool | str]


@dataclass(frozen=True)
class Case:
    problem: Problem
    facts: tuple[tuple[ast.expr, bool | str], ...]  # such as the branch that an `if` takes
    derived: tuple[tuple[str, Formula], ...]  # givens that the code works out, as n from the data
    lists: frozenset[frozenset[str]]  # grouped by length
    digits: int  # enough to print every answer as precisely as it is asked


def is_computed(step: Step) -> bool:
    return step.kind in (Kind.NUMBER, Kind.WHOLE, Kind.DECISION)


def case_of(variant: Variant) -> Case:
    problem, values = variant.problem, variant.values
    by_length: dict[int, set[str]] = {}
    for name, value in variant.shown.items():
        if isinstance(value, np.ndarray):
            by_length.setdefault(len(value), set()).add(name)
    lists = frozenset(map(frozenset, by_length.values()))
    texts = frozenset(name for name, v in variant.shown.items() if isinstance(v, str))
    derivations, probes = _questions(problem, texts)

    facts, derived = [], []
    for node, probe in probes:
        try:
            facts.append((node, probe(values)))
        except (FormulaError, *UNDEFINED):  # on a branch that is not taken
            continue
    for name, formula in derivations.items():
        if _gives(formula, values, values[name]):
            derived.append((name, formula))

    digits = DIGITS
    for step in problem.asked:
        if is_computed(step) and (key := values[step.name]):
            digits = max(digits, math.floor(math.log10(abs(key))) + 2 + step.precision.places(key))
    return Case(problem, tuple(facts), tuple(derived), lists, min(digits, 15))


def _gives(formula: Formula, values: Values, given: Any) -> bool:
    """A given that was pinned, or kept through a regrade, need not agree with its formula."""
    try:
        value: Any = formula(values)
        if isinstance(value, float) and isinstance(given, float):
            return math.isclose(value, given)
        return np.shape(value) == np.shape(given) and bool(
            (abs(value - given) <= 1e-7 * abs(given)).all()
        )
    except (FormulaError, AttributeError, *UNDEFINED):
        return False


@lru_cache(256)
def _questions(
    problem: Problem, texts: frozenset[str]
) -> tuple[Mapping[str, Formula], tuple[tuple[ast.expr, Probe], ...]]:
    derivations = _derivations(problem)
    steps = [step.methods[0].formula for step in problem.steps.values() if is_computed(step)]
    nodes = (node for each in (*derivations.values(), *steps) for node in ast.walk(each.tree))
    return derivations, tuple(probe for node in nodes for probe in _probes(node, texts))


def _derivations(problem: Problem) -> dict[str, Formula]:
    """The givens that a person would compute rather than type."""
    sizes: dict[str, Formula] = {}
    found: dict[str, Formula] = {}
    hidden = problem.given.keys() - problem.stored
    for name, formula in problem.given.items():
        if name in hidden:
            continue
        if formula.random:
            for node in ast.walk(formula.tree):
                match node:
                    case ast.Call(ast.Name(draw), [_, *_, ast.Name(size)]) if (
                        draw in RANDOM and size in problem.stored and name in problem.data
                    ):
                        sizes.setdefault(size, certain(f"count({name})"))
        elif name not in problem.data and formula.names and not formula.names & hidden:
            tree = _unrounded(formula.tree)
            if any(isinstance(node, ast.IfExp | ast.Compare) for node in ast.walk(tree)):
                hidden.add(name)  # a device of the author's, and so is whatever uses it
            elif _is_working(plain := certain(ast.unparse(tree)), sizes | found, problem):
                found[name] = plain
    return sizes | {name: formula for name, formula in found.items() if name not in sizes}


def _unrounded(tree: ast.expr) -> ast.expr:
    """Without any rounding that only removes binary noise."""
    match tree:
        case ast.Call(ast.Name("round" | "signif"), [inner, ast.Constant(int(n))]) if n >= 7:
            return _unrounded(inner)
    return rebuilt(tree, _unrounded)


def _is_working(formula: Formula, derived: Mapping[str, Formula], problem: Problem) -> bool:
    match formula.tree:
        case ast.BinOp(ast.Constant(1), ast.Sub(), ast.Name()):  # α, from the confidence level
            return True
    if formula.calls & {"round", "signif", "ceil", "floor"}:
        return False
    return bool(formula.calls or formula.names & {*derived, *problem.data})


def _probes(node: ast.AST, texts: frozenset[str]) -> Iterator[tuple[ast.expr, Probe]]:
    def read(tree: ast.expr) -> Formula:
        return certain(ast.unparse(tree))

    match node:
        case ast.IfExp(test):
            condition = read(test)
            yield node, lambda v: bool(condition(v))
        case ast.Compare(left, _, rest) if any(_is_text(side, texts) for side in (left, *rest)):
            yield node, read(node).holds
        case ast.Name() if node.id in texts:
            yield node, lambda v: bool(v[node.id])
        case ast.Call(ast.Name(name), [*_, tail]) if name in TAILED:
            which = read(tail)
            yield node, lambda v: str(which(v))
        case ast.Call(ast.Name(name), arguments) if name in _AWKWARD:
            parts = [read(argument) for argument in arguments]
            yield node, lambda v: _AWKWARD[name](*[part(v) for part in parts])


def _is_text(node: ast.expr, texts: frozenset[str]) -> bool:
    match node:
        case ast.IfExp(_, one, other) | ast.BinOp(one, _, other):
            return _is_text(one, texts) or _is_text(other, texts)
        case ast.Name(name):
            return name in texts
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _jumps(name: str, place: int, within: float) -> Callable[..., bool]:
    """Whether a function jumps this near to its argument, so that binary noise would decide."""

    def jumps(*arguments: Any) -> bool:
        before, (value, *after) = arguments[:place], arguments[place:]
        if not isinstance(value, float):
            return False
        call = FUNCTIONS[name].call
        low, high = (call(*before, value * (1 + nudge), *after) for nudge in (-within, within))
        return bool(low != high)

    return jumps


# The arguments at which the usual translation would not give the key.
_AWKWARD: Mapping[str, Callable[..., bool]] = {
    "ceil": _jumps("ceil", 0, 1e-11),
    "floor": _jumps("floor", 0, 1e-11),
    "round": lambda x, places=0: isinstance(x, float) and abs(abs(x) * 10**places % 1 - 0.5) < 1e-7,
    "signif": _jumps("signif", 0, 1e-7),
    "binomial_upper_cutoff": _jumps("binomial_upper_cutoff", 2, 2e-7),
    "binomial_lower_cutoff": _jumps("binomial_lower_cutoff", 2, 2e-7),
    "binomial_at_least": lambda k, n, p: bool(k % 1),
    "bernoulli_loglik": lambda k, n, p: p in (0, 1),
}
