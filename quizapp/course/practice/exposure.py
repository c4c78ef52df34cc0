"""Which mistakes a problem, or one variant of it, can bring to light."""

import tomllib
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from quizapp.engine import bank
from quizapp.engine.catalogue import TOO_COARSE
from quizapp.engine.problem import Kind
from quizapp.engine.variant import Variant


@cache
def exposed_by_problem(problem_id: str) -> frozenset[str]:
    """On some variant. Read from the file's tables, since compiling the bank takes a second."""
    found: set[str] = set()
    for step in tomllib.loads(bank.entries()[problem_id].source)["steps"].values():
        found.update(step.get("mistakes", ()), step.get("shortcuts", ()))
        found.update(o["mistake"] for o in step.get("options", {}).values() if "mistake" in o)
        if "ask" in step and ("places" in step or "figures" in step):
            found.add(TOO_COARSE)
    return frozenset(found)


def exposed_by_variant(variant: Variant) -> Mapping[str, set[str]]:
    """Each mistake, with the asked steps at which it would show."""
    found = defaultdict(set)
    for step in variant.problem.asked:
        slips = (*step.slips, *step.shortcuts)
        mistakes = [slip.mistake for slip in slips if slip.applies(variant.values)]
        if step.options:
            shown = (step.options[name] for name in str(variant.values[step.order]).split())
            mistakes += [option.mistake for option in shown if option.mistake]
        if step.kind is Kind.NUMBER:
            mistakes.append(TOO_COARSE)
        for mistake in mistakes:
            found[mistake].add(step.name)
    return dict(found)
