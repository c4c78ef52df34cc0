"""The page on which a student answers a variant."""

from collections.abc import Mapping

from flask import Blueprint

from quizapp.course.submissions import Outcome, answers_to, submit
from quizapp.course.work import Try, Work, open_solution, own_work
from quizapp.engine.marks import Mark
from quizapp.engine.solution import work_out
from quizapp.web.context import Reply, db, go, now, page, viewer
from quizapp.web.sheet import Sheet, data_download, typed_answers

pages = Blueprint("work", __name__, url_prefix="/variants/<id:variant_id>")


@pages.get("")
def show(variant_id: int) -> Reply:
    work = own_work(db(), viewer(), variant_id)
    if work.draft:
        return _page(work, "draft", uncounted=work.draft.answers)
    return _page(work)


@pages.post("")
def answer(variant_id: int) -> Reply:
    """Replies with the feedback itself, not a redirect: sending it again uses no try."""
    typed = typed_answers()
    receipt = submit(db(), viewer(), variant_id, typed, now())
    work, outcome = receipt.work, receipt.outcome
    if receipt.as_try:
        return _page(work, outcome, shown=receipt.as_try)
    status = 409 if outcome is Outcome.CLOSED else 200
    uncounted = answers_to(work.variant, typed)
    return _page(work, outcome, status, uncounted=uncounted, unreadable=receipt.unreadable)


def ask_to_resubmit(variant_id: int) -> Reply:
    """For answers that came with a stale CSRF token: shown again, but not stored."""
    work = own_work(db(), viewer(), variant_id)
    return _page(work, "stale", 400, uncounted=answers_to(work.variant, typed_answers()))


@pages.post("/solution")
def solution(variant_id: int) -> Reply:
    open_solution(db(), viewer(), variant_id, now())
    return go(".show", variant_id=variant_id, _anchor="solution")


@pages.get("/data.csv")
def data(variant_id: int) -> Reply:
    return data_download(own_work(db(), viewer(), variant_id).variant, variant_id)


def _page(
    work: Work,
    notice: str | None = None,
    status: int = 200,
    *,
    shown: Try | None = None,
    uncounted: Mapping[str, str] | None = None,
    unreadable: Mapping[str, Mark] | None = None,
) -> Reply:
    """The boxes hold uncounted answers while those can still be sent, and otherwise a try."""
    closed = work.closed(now())
    if uncounted is not None and not closed:
        answers, marks = uncounted, unreadable or {}
    elif shown := shown or (work.tries[-1] if work.tries else None):
        answers, marks = shown.answers, shown.marking.steps
    else:
        answers, marks = {}, {}
    return page(
        "problems/work.html",
        status,
        work=work,
        sheet=Sheet.of(work.variant, hints=work.assignment is None),
        notice=notice,
        closed=closed,
        shown=shown,
        answers=answers,
        marks=marks,
        too_late=uncounted if closed else None,
        other_tries=[each for each in work.tries if each is not shown],
        solution=work_out(work.variant) if work.shows_solution(now()) else None,
        may_open_solution=work.may_open_solution(now()),
    )
