"""The choices in a problem that staff may fix for a whole class, such as its story or its α."""

import ast
from collections.abc import Mapping
from typing import Any

from quizapp.course.refusals import Refused
from quizapp.engine.problem import Problem, ProblemError
from quizapp.engine.variant import draw

CHECK_DRAWS = 10


def choices(problem: Problem) -> dict[str, dict[str, Any]]:
    """For each given that can be pinned, its values by how they are written."""
    found: dict[str, list[Any]] = {name: [*options] for name, options in problem.vary.items()}
    for name, formula in problem.given.items():
        if name in problem.stored:
            found[name] = sorted(_constants(formula.tree), key=lambda v: (isinstance(v, str), v))
    return {
        name: {str(value): value for value in values}
        for name, values in found.items()
        if len(values) > 1
    }


def read_pins(problem: Problem, typed: Mapping[str, str]) -> dict[str, Any]:
    """A choice that is left blank still varies."""
    pinned = {}
    for name, values in choices(problem).items():
        if text := typed.get(name, "").strip():
            if text not in values:
                raise Refused("Choose a value from the list.", f"pin-{name}")
            pinned[name] = values[text]
    check_pins(problem, pinned)
    return pinned


def check_pins(problem: Problem, pinned: Mapping[str, Any]) -> None:
    """Draws variants as students will, so that none of them meets a problem that cannot open."""
    try:
        for seed in range(CHECK_DRAWS if pinned else 0):
            draw(problem, seed, pinned)
    except ProblemError as error:
        cause = str(error).removeprefix(f"{problem.id}: ")
        raise Refused(
            f"{problem.title} cannot be drawn with {in_words(pinned)}: {cause}."
        ) from None


def in_words(pinned: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in pinned.items()) or "nothing"


def _constants(tree: ast.expr) -> set[Any]:
    """What a `choice` of constants can give. Under a condition, what both branches can."""
    match tree:
        case ast.IfExp(body=one, orelse=other):
            return _constants(one) & _constants(other)
        case ast.Call(func=ast.Name(id="choice"), args=arguments):
            try:
                values = [ast.literal_eval(argument) for argument in arguments]
            except ValueError:
                return set()
            if all(isinstance(value, int | float | str) for value in values):
                return set(values)
    return set()
