"""Finds what would make a drawn variant unfair, before any student sees it."""

from collections.abc import Collection
from itertools import combinations

import numpy as np

from quizapp.engine import algebra
from quizapp.engine.effort import spend
from quizapp.engine.formula import Values
from quizapp.engine.problem import Kind, Problem, Step
from quizapp.engine.rounding import nearest
from quizapp.engine.routes import ENDS, EVERY, Routes, span

Spans = list[tuple[float, float]]


@np.errstate(all="ignore")
def flaw(problem: Problem, values: Values) -> str | None:
    """Why a variant with these givens and this key must be redrawn, or None if it is fair."""
    for condition in problem.require:
        if not condition.holds(values):
            return f"the requirement `{condition.source}` fails"

    for step in problem.steps.values():
        if step.has_routes and not step.can_be(values[step.name]):
            return f"steps.{step.name} is not {step.range}"

    ends, every = Routes(problem, values, ENDS), Routes(problem, values, EVERY)
    for step in problem.asked:
        if step.kind is Kind.FORMULA:
            found = _flaw_in_formula(problem, step, values)
        elif step.has_routes:
            # Whole numbers are few and exact: a mistake may fall in a gap between honest values.
            found = _flaw_in(step, every if step.kind is Kind.WHOLE else ends, values)
        else:
            continue
        if found:
            return f"at steps.{step.name}, {found}"
    return None


def _flaw_in_formula(problem: Problem, step: Step, values: Values) -> str | None:
    slips = [slip for slip in step.slips if slip.applies(values)]
    curves = [(slip.mistake, algebra.mistaken(problem, slip, values)) for slip in slips]
    for mistake, curve in curves:
        if algebra.equivalent(curve, values[step.name]):
            return f"the mistake `{mistake}` would pass"
    spend(len(curves) ** 2 * 100)
    for (one, its), (other, others) in combinations(curves, 2):
        if one != other and algebra.equivalent(its, others):
            return f"the mistakes `{one}` and `{other}` would look alike"
    return None


def _flaw_in(step: Step, routes: Routes, values: Values) -> str | None:
    key = values[step.name]
    honest = {key, *routes.results(step)}
    if step.is_picked and len(honest) > 1:
        return "honest rounding could flip the decision"

    passing, coarse = _spans(step, honest), _coarse_roundings(step, key)
    mistakes: list[tuple[str, Spans]] = []
    for slip in step.slips:
        if not slip.applies(values):
            continue
        results = routes.mistaken(slip).results
        spans = _spans(step, [result for result in results if result in step.range])
        if len(spans) > 1:
            spend(len(spans) * (len(passing) + sum(len(others) for _, others in mistakes)))
        if _overlap(spans, passing):
            return f"the mistake `{slip.mistake}` would pass"
        if _overlap(spans, coarse):
            return f"the mistake `{slip.mistake}` would look like coarse rounding"
        mistakes.append((slip.mistake, spans))

    spend(len(mistakes) ** 2 * 5)
    for (one, its), (other, others) in combinations(mistakes, 2):
        if one != other and _overlap(its, others):
            return f"the mistakes `{one}` and `{other}` would look alike"
    return None


def _coarse_roundings(step: Step, key: float) -> Spans:
    """The key with one or two digits too few."""
    if step.kind is not Kind.NUMBER:
        return []
    places = step.precision.places(key)
    fewer = [kept for kept in (places - 1, places - 2) if kept > 0]
    return [(value, value) for kept in fewer for value in nearest(key, kept) if value]


def _spans(step: Step, results: Collection[float]) -> Spans:
    if step.kind is Kind.NUMBER and results:
        return [span(step, results)]
    return [span(step, [result]) for result in results]


def _overlap(these: Spans, those: Spans) -> bool:
    for a, b in these:
        for c, d in those:
            if a <= d and c <= b:
                return True
    return False
