"""Formula answers, which are judged by their values at points spread over the valid domain."""

import ast
from collections.abc import Mapping

import numpy as np

from quizapp.engine.effort import spend
from quizapp.engine.formula import RNG, UNDEFINED, Data, Formula, FormulaError, Values
from quizapp.engine.problem import Kind, Problem, Slip
from quizapp.engine.rewriting import in_variables

POINTS = 16
RELATIVE = 6e-4  # lets a constant be typed to four significant figures
MAX_NODES = 150  # in a key, once earlier steps are put in


def points(variables: Mapping[str, Formula]) -> dict[str, Data]:
    """Values of the variables, each drawn given the ones before it. Any such points would do."""
    rng, drawn = np.random.default_rng(0), []
    for _ in range(POINTS):
        point: dict[str, object] = {RNG: rng}
        for name, formula in variables.items():
            point[name] = formula.number(point)
        drawn.append(point)
    return {name: np.array([point[name] for point in drawn], dtype=float) for name in variables}


def curve(formula: Formula, values: Values) -> Data:
    """The formula at every point; nan wherever it has no value."""
    spend(formula.work(values) * 10)  # numpy is slow on so few values
    try:
        return np.full(POINTS, formula.evaluate(values), dtype=float)
    except UNDEFINED:
        return np.full(POINTS, np.nan)


def mistaken(problem: Problem, slip: Slip, values: Values) -> Data:
    """The curve with one formula swapped."""
    changed = dict(values)
    for name in slip.path:
        method = slip.method if name == slip.path[0] else problem.steps[name].methods[0]
        changed[name] = result = curve(method.formula, changed)
    return result


def equivalent(answer: Data, key: Data) -> bool:
    # Where the key passes near zero, the error is measured against its usual size.
    size = np.abs(key)
    allowed = RELATIVE * np.maximum(size, np.sort(size)[POINTS // 4]) + 1e-12
    return bool((np.abs(answer - key) <= allowed).all())


def keys(problem: Problem, givens: Values) -> dict[str, ast.expr]:
    """Each formula step's key, in the variables alone."""
    found: dict[str, ast.expr] = {}
    for name, step in problem.steps.items():
        if step.kind is Kind.FORMULA:
            found[name] = in_variables(step.methods[0].formula.tree, givens, found)
            if sum(isinstance(node, ast.expr) for node in ast.walk(found[name])) > MAX_NODES:
                raise FormulaError(f"the answer to steps.{name} is too long to type")
    return found


def as_typed(tree: ast.expr) -> str:
    return ast.unparse(tree).replace(" ** ", "^").replace(" * ", "*").replace(" / ", "/")
