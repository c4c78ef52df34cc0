"""Practice on any problem in the bank, and one's past work."""

from flask import Blueprint

from quizapp.course import progress, variants
from quizapp.course.timings import check_may_practise
from quizapp.web.bank import shelves
from quizapp.web.context import Reply, db, go, now, page, viewer

pages = Blueprint("practice", __name__)


@pages.get("/practice")
def choose() -> Reply:
    check_may_practise(db(), viewer().id, now())
    tallies = progress.practice_tallies(db(), viewer())
    return page("problems/practice.html", shelves=shelves(), tallies=tallies)


@pages.get("/practice/<problem_id>")
def resume(problem_id: str) -> Reply:
    return go("work.show", variant_id=variants.resume_practice(db(), viewer(), problem_id, now()))


@pages.post("/practice/<problem_id>")
def another(problem_id: str) -> Reply:
    return go("work.show", variant_id=variants.new_practice(db(), viewer(), problem_id, now()))


@pages.get("/history")
@pages.get("/history/<id:start>")
def history(start: int | None = None) -> Reply:
    return page("problems/history.html", history=progress.history(db(), viewer(), now(), start))
