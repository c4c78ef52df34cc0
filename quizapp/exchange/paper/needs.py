"""What a student needs beside a printed problem, so that staff hear of it before the exam."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from quizapp.engine import data
from quizapp.engine.problem import Problem, ProblemError
from quizapp.engine.variant import draw

_IN_THE_TABLES = {
    *("normal_cdf", "normal_sf", "normal_quantile", "z_power", "z_sample_size"),
    *("t_quantile", "chi2_quantile", "chi2_upper_quantile"),
}
_BEYOND_THE_TABLES = {
    "t probabilities": {"t_cdf", "t_sf"},
    "χ² probabilities": {"chi2_cdf", "chi2_sf"},
    "binomial probabilities": {
        *("binomial_cdf", "binomial_at_least", "binomial_two_sided"),
        *("binomial_upper_cutoff", "binomial_lower_cutoff"),
    },
    "the noncentral t": {"noncentral_t_sf", "t_power", "t_sample_size"},
    "a numerical maximum": {"gamma_shape_mle", "gamma_shape_se", "gamma_rate_se"},
}
# "You will need tables or software" is not a match, since the tables are printed.
_ASKS_FOR_SOFTWARE = re.compile(r"\b(?:need|use|using)\s+software|\bdownload", re.IGNORECASE)


def uses_tables(problem: Problem) -> bool:
    return not _IN_THE_TABLES.isdisjoint(_calls(problem))


def obstacles(problems: Iterable[tuple[Problem, Mapping[str, Any]]]) -> list[str]:
    """A sentence for each problem, with its pins, that tables and a calculator cannot solve."""
    found = ((problem.title, [*_obstacles(problem, pinned)]) for problem, pinned in problems)
    return [*dict.fromkeys(f"{title} {', and '.join(why)}." for title, why in found if why)]


def _obstacles(problem: Problem, pinned: Mapping[str, Any]) -> Iterator[str]:
    calls = _calls(problem)
    if beyond := [what for what, functions in _BEYOND_THE_TABLES.items() if functions & calls]:
        yield f"needs software or a statistical calculator for {' and '.join(beyond)}"
    elif _ASKS_FOR_SOFTWARE.search(problem.statement):
        yield "says that it needs software or a download"
    with suppress(ProblemError):  # making the papers says why it cannot be drawn
        if problem.data and data.is_previewed(data.columns(draw(problem, 0, pinned))):
            yield f"has over {data.MOST_IN_FULL} data values to key in by hand"


def _calls(problem: Problem) -> set[str]:
    """The functions on the way to the key. A step that only the solution shows needs nothing."""
    names = {name for step in problem.asked for name in (step.name, *step.upstream)}
    methods = (method for name in names for method in problem.steps[name].methods[:1])
    return {call for method in methods for call in method.formula.calls}
