"""Marks a formula answer by its values, so that any equivalent form passes."""

import numpy as np
from numpy.typing import NDArray

from quizapp.engine import algebra
from quizapp.engine.answers import Answer
from quizapp.engine.marking.script import Script
from quizapp.engine.problem import Kind, Problem, Step
from quizapp.engine.typed import Unreadable


def curve_of(problem: Problem, answer: Answer) -> NDArray[np.float64]:
    assert answer.formula
    typed = algebra.curve(answer.formula, problem.points)
    if not np.isfinite(typed).any():
        raise Unreadable(
            "This formula has no value. Look for a division by zero or a bad logarithm."
        )
    return typed


def mark_formula(script: Script, step: Step, answer: Answer) -> None:
    assert answer.formula
    problem, key = script.variant.problem, script.variant.values
    typed = curve_of(problem, answer)

    own = dict(key)
    for name, each in problem.steps.items():
        if name in script.curves:
            own[name] = script.curves[name]
        elif each.kind is Kind.FORMULA and script.after_error(each):
            own[name] = algebra.curve(each.methods[0].formula, own)
    script.curves[step.name] = typed

    if algebra.equivalent(typed, key[step.name]):
        return script.correct(step, answer)
    fitting = [
        slip.mistake
        for slip in script.slips(step)
        if algebra.equivalent(typed, algebra.mistaken(problem, slip, own))
    ]
    if script.after_error(step) and any(
        algebra.equivalent(typed, algebra.curve(method.formula, own)) for method in step.methods
    ):
        ambiguous = bool(fitting) and script.after_unexplained_error(step)
        return script.follows(step, answer, telling=not ambiguous)
    return script.mistaken(step, answer, fitting) if fitting else script.wrong(step, answer)
