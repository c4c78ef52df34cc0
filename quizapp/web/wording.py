"""How templates word values."""

import textwrap
from collections.abc import Callable

from quizapp.course import points, times
from quizapp.course.people import accounts
from quizapp.course.people.staff import Right
from quizapp.course.problem_sets import policy
from quizapp.course.problem_sets.policy import Reveal
from quizapp.engine import marks


def count(number: object, one: str, many: str = "") -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"


def percent(score: float) -> str:
    """Never rounds a score that is short of full up to 100%."""
    return f"{score if score >= 1 else min(score, 0.99):.0%}"


def grouped(join_code: str) -> str:
    return "-".join(textwrap.wrap(join_code, 3))


FILTERS: dict[str, Callable[..., str]] = {
    "counted": count,
    "percent": percent,
    "grouped": grouped,
    "when": times.show,
}

GLOBALS: dict[str, object] = {
    "Right": Right,
    "CAP_NOTE": marks.CAP_NOTE,
    "MAX_POINTS": points.MAX_POINTS,
    "MAX_TRIES": policy.MAX_TRIES,
    "MIN_PASSWORD": accounts.PASSWORD_LENGTHS[0],
    "DIFFICULTY": {1: "Introductory", 2: "Standard", 3: "Harder"},
    "RELEASE": {
        Reveal.AFTER_DUE: "Solutions after the due date",
        Reveal.WHEN_FINISHED: "Solutions once a problem is finished",
        Reveal.NEVER: "No solutions shown",
    },
}
