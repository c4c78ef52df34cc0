"""Small problems written inside a test, and short ways to mark answers to them."""

from functools import cache

from hypothesis import settings

from quizapp.engine import bank
from quizapp.engine.marking import mark
from quizapp.engine.problem_file import parse
from quizapp.engine.variant import supply

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
built_in = cache(bank.load)

SALARIES = {"x": [60, 55, 65, 50, 70], "mu0": 55, "alpha": 0.05}


def sketch(body, statement="A question."):
    return parse(f"format = 1\ntitle = 'Sketch'\nstatement = '''{statement}'''\n{body}", "sketch")


def one_step(formula, *lines):
    """A problem that asks only `y`."""
    return sketch("\n".join(["[steps.y]", "ask = 'y'", f"formula = '{formula}'", *lines]))


def marked(problem, given=None, **answers):
    problem = built_in(problem) if isinstance(problem, str) else problem
    return mark(supply(problem, given or {}), answers)


def verdicts(marking):
    return {name: result.verdict for name, result in marking.steps.items()}
