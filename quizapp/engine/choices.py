"""Draws the options that a choice shows. A student answers with their letters, never their ids."""

from string import ascii_uppercase

from numpy.random import Generator

from quizapp.engine import prose
from quizapp.engine.formula import FormulaError, Values
from quizapp.engine.problem import Kind, Option, Step


def draw_options(step: Step, values: Values, rng: Generator) -> str:
    """The ids in the order shown, as the text that a variant stores."""
    ids = [id for id, option in step.options.items() if option.when.holds(values)]
    if not step.methods:
        right = [id for id in ids if step.options[id].right.holds(values)]
        wrong = [id for id in ids if id not in right]
        most = min(len(right), step.show - 1) if step.kind is Kind.CHOICES else min(len(right), 1)
        least = max(1, step.show - len(wrong))
        if least > most:
            raise FormulaError(f"steps.{step.name} has too few right or wrong options to show")
        count = int(rng.integers(least, most, endpoint=True))
        chosen = {*rng.permutation(right)[:count], *rng.permutation(wrong)[: step.show - count]}
        ids = [id for id in ids if id in chosen]

    if len({prose.plain(step.options[id].text, values) for id in ids}) < len(ids):
        raise FormulaError(f"two options of steps.{step.name} read alike")
    return " ".join(rng.permutation(ids) if step.shuffle else ids)


def shown(step: Step, values: Values) -> dict[str, Option]:
    """The options by letter."""
    ids = str(values[step.order]).split()
    if not len(set(ids)) == len(ids) == step.show or not step.options.keys() >= set(ids):
        raise FormulaError(f"`{step.order}` must list {step.show} of {', '.join(step.options)}")
    return {letter: step.options[id] for letter, id in zip(ascii_uppercase, ids, strict=False)}


def right_letters(step: Step, values: Values) -> str:
    """The answer, such as `B` or `A, C`. Where a formula picks it, `values` holds its result."""
    options = shown(step, values)
    if step.methods:
        picked = [*step.options.values()][int(values[step.name])]
        return ", ".join(letter for letter, option in options.items() if option is picked)
    return ", ".join(letter for letter, option in options.items() if option.right.holds(values))
