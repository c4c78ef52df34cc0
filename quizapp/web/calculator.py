"""The calculator and the tables."""

from dataclasses import replace

from flask import Blueprint, abort, g, request

from quizapp.course.problem_sets.policy import Aid
from quizapp.course.problem_sets.timings import check_may_use
from quizapp.engine import calculator, printed_tables
from quizapp.engine.calculator import FAMILIES, Family, Misentered
from quizapp.web.context import Reply, db, now, page, viewer

pages = Blueprint("calculator", __name__, url_prefix="/calculator")

_FIXED = {
    "normal": printed_tables.normal,
    "t": printed_tables.t,
    "chi-square": printed_tables.chi_square,
}
_TRIALS = replace(FAMILIES["binomial"].parameters[0], most=printed_tables.MAX_TRIALS)


@pages.get("")
@pages.get("/<family_id>")
def calculate(family_id: str = "normal") -> Reply:
    family, result = _family(family_id), None
    try:
        if "number" in request.args:
            result = calculator.calculate(family, request.args.to_dict())
    except Misentered as error:
        g.refusal = error
    picture = result and calculator.picture(result.event)
    return _page("calculate", family_id, result=result, picture=picture)


@pages.get("/<family_id>/table")
def table(family_id: str) -> Reply:
    _family(family_id)
    if family_id in _FIXED:
        return _page("table", family_id, table=_FIXED[family_id](), trials=None)
    try:
        found = printed_tables.binomial(int(calculator.parameter(_TRIALS, request.args.to_dict())))
    except Misentered as error:
        g.refusal, found = error, None
    return _page("table", family_id, table=found, trials=_TRIALS)


def _family(family_id: str) -> Family:
    check_may_use(db(), viewer().id, Aid.CALCULATOR, now())
    return FAMILIES.get(family_id) or abort(404)


def _page(name: str, family_id: str, **values: object) -> Reply:
    return page(f"calculator/{name}.html", families=FAMILIES, family_id=family_id, **values)
