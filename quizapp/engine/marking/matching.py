"""When a typed number counts as one of a set of unrounded values."""

import math
from collections.abc import Collection

from quizapp.engine.answers import Answer
from quizapp.engine.problem import Kind, Step
from quizapp.engine.rounding import nearest, tidy
from quizapp.engine.routes import span, tolerance

# How far other rounding could conceivably move a result. This spares the search for a wild answer.
# It never makes one pass, and it is not applied to the honest routes of a student with no error.
_REACH_SHARE = 0.05
_REACH_TOLERANCES = 30


def matches(step: Step, answer: Answer, values: Collection[float]) -> list[float]:
    """Those of the values that the answer may be a rounding of."""
    typed = answer.value
    if answer.is_bound:  # a table's 0.0000 is no evidence for a bound
        return [value for value in values if value < typed and (value or not any(values))]
    if step.precision.significant:  # 0 has no significant figures, so it matches only itself
        return [v for v in values if abs(v - typed) <= (tolerance(step, v) if v and typed else 0)]
    within = tolerance(step, typed)
    return [value for value in values if -within <= value - typed <= within]


def lies_among(step: Step, answer: Answer, values: Collection[float]) -> bool:
    """Whether the answer may be a rounding of anything from the lowest value to the highest."""
    if not values or answer.is_bound or (step.precision.significant and answer.value == 0):
        return bool(matches(step, answer, values))
    low, high = span(step, values)
    return low <= answer.value <= high


def reach(step: Step, answer: Answer) -> tuple[float, float]:
    """The lowest and highest value that other rounding on the way might turn into the answer."""
    within = _REACH_SHARE * abs(answer.value) + _REACH_TOLERANCES * tolerance(step, answer.value)
    return -math.inf if answer.is_bound else answer.value - within, answer.value + within


def is_too_coarse(step: Step, answer: Answer, values: Collection[float]) -> bool:
    """Whether the answer is one of the values, rightly rounded but to too few digits."""
    if step.kind is not Kind.NUMBER or not answer.value or answer.places is None:
        return False
    return any(
        answer.places < step.precision.places(value)
        and answer.value in map(tidy, nearest(value, answer.places))
        for value in values
    )
