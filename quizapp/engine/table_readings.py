"""What a student reads from printed tables, in place of a function's exact value."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from quizapp.engine.effort import spend
from quizapp.engine.formula import Formula, parse
from quizapp.engine.functions import FUNCTIONS
from quizapp.engine.rounding import nearest
from quizapp.inference.distributions import normal_cdf, normal_quantile

Lookup = Callable[..., float]


def readings(formula: Formula) -> tuple[Formula, ...]:
    """The formula as written, then once for each way of reading it from tables."""
    tabled = formula.calls & _LOOKUPS.keys()
    ways = max((len(_LOOKUPS[name]) for name in tabled), default=0)
    spend(len(formula.source) * 80 * (ways + 1))

    def reading(way: int) -> Formula:
        printed = {
            name: replace(FUNCTIONS[name], call=_LOOKUPS[name][way % len(_LOOKUPS[name])])
            for name in tabled
        }
        return parse(formula.source, FUNCTIONS | printed)

    return formula, *map(reading, range(ways))


def _printed(name: str, places: int) -> Lookup:
    exact = FUNCTIONS[name].call
    return lambda *arguments: nearest(exact(*arguments), places)[-1]


def _at_nearest_row(area: Lookup, tie: int, z: float) -> float:
    return area(nearest(z, 2)[tie])


def _normal_areas(name: str) -> tuple[Lookup, ...]:
    """Areas to four places, z to two, or both."""
    exact, printed = FUNCTIONS[name].call, _printed(name, 4)
    rows = (partial(_at_nearest_row, area, tie) for area in (exact, printed) for tie in (0, -1))
    return printed, *rows


def _row_with_area(tie: int, p: float) -> float:
    """The normal table read backwards: 0.95 lies midway between the rows 1.64 and 1.65."""
    [z, *_] = nearest(normal_quantile(p) - 0.005, 2)
    rows = (z, z + 0.01)
    gaps = [round(abs(round(normal_cdf(row), 4) - p), 9) for row in rows]
    if abs(z) > 2.9:  # out here many rows print the same area, and tables list the quantile itself
        return nearest(normal_quantile(p), 2)[tie]
    return [row for row, gap in zip(rows, gaps, strict=True) if gap == min(gaps)][tie]


_LOOKUPS: dict[str, tuple[Lookup, ...]] = {
    "normal_cdf": _normal_areas("normal_cdf"),
    "normal_sf": _normal_areas("normal_sf"),
    "normal_quantile": (
        _printed("normal_quantile", 3),
        _printed("normal_quantile", 2),
        partial(_row_with_area, 0),
        partial(_row_with_area, -1),
        lambda p: (_row_with_area(0, p) + _row_with_area(-1, p)) / 2,  # 2.575, between two rows
    ),
    "t_quantile": (_printed("t_quantile", 3),),
    **{
        quantile: (_printed(quantile, 3), _printed(quantile, 2))
        for quantile in ("chi2_quantile", "chi2_upper_quantile")
    },
    **{
        area: (_printed(area, 4),)
        for area in (
            *("t_cdf", "t_sf", "noncentral_t_sf", "chi2_cdf", "chi2_sf"),
            *("binomial_cdf", "binomial_at_least"),
        )
    },
}
