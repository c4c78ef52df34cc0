"""The labs: a page for each, and its outcome alone for a script to swap in."""

from flask import Blueprint, request

from quizapp.course.problem_sets.policy import Aid
from quizapp.course.problem_sets.timings import check_may_use
from quizapp.course.refusals import NotFound
from quizapp.engine import lessons, prose
from quizapp.engine.labs import LABS
from quizapp.engine.labs.lab import MAX_DRAW, Lab
from quizapp.web.context import Reply, db, now, page, viewer

pages = Blueprint("labs", __name__)


@pages.before_request
def require_book_and_calculator() -> None:
    """A lab works out cutoffs, power and sample sizes, so it is a calculator too."""
    for aid in Aid.OPEN_BOOK, Aid.CALCULATOR:
        check_may_use(db(), viewer().id, aid, now())


@pages.get("/labs")
def index() -> Reply:
    return page("labs/index.html", labs=LABS.values())


@pages.get("/labs/<lab_id>")
def show(lab_id: str) -> Reply:
    lab = _named(lab_id)
    return _run(
        "labs/lab.html",
        lab,
        setup=prose.inline(lab.setup, {}),
        tries=[prose.inline(each, {}) for each in lab.tries],
        lessons=[each for each in lessons.entries().values() if lab.id in each.labs],
        max_draw=MAX_DRAW,
    )


@pages.get("/labs/<lab_id>/outcome")
def outcome(lab_id: str) -> Reply:
    return _run("labs/outcome.html", _named(lab_id))


def _named(lab_id: str) -> Lab:
    if lab_id not in LABS:
        raise NotFound
    return LABS[lab_id]


def _run(template: str, lab: Lab, **values: object) -> Reply:
    settings, faults = lab.read(request.args)
    return page(
        template,
        422 if faults else 200,
        lab=lab,
        settings=settings,
        faults=faults,
        outcome=lab.run(**settings),
        **values,
    )
