"""The page on which a student answers a variant."""

from collections.abc import Mapping

from flask import Blueprint, jsonify, redirect, url_for

from quizapp.course import attempts, variants
from quizapp.course.refusals import Refused
from quizapp.course.submissions import Outcome, answers_to, save, submit
from quizapp.course.timings import check_may_practise, running_attempt
from quizapp.course.work import Closed, Try, Work, open_solution, own_work
from quizapp.engine.marks import Mark
from quizapp.engine.solution import work_out
from quizapp.web.context import Reply, db, go, now, page, typed, viewer
from quizapp.web.sheet import Sheet, data_download, typed_answers

pages = Blueprint("work", __name__, url_prefix="/variants/<id:variant_id>")


@pages.get("")
def show(variant_id: int) -> Reply:
    work = _visible(variant_id)
    if work.assignment and attempts.close_if_expired(db(), work.assignment.timing, now()):
        work = _visible(variant_id)
    if work.draft:
        return _page(work, "draft", uncounted=work.draft.answers)
    return _page(work)


@pages.post("")
def answer(variant_id: int) -> Reply:
    """Replies with the feedback itself, not a redirect: sending it again uses no try.

    The buttons that only save say where to go `then`.
    """
    answers, then = typed_answers(), typed("then")
    receipt = (save if then else submit)(db(), viewer(), variant_id, answers, now())
    work, outcome = receipt.work, receipt.outcome
    onward = _ways_on(work).get(then)
    if onward and outcome is not Outcome.CLOSED and not receipt.unreadable:
        return redirect(onward, 303)
    if receipt.as_try:
        return _page(work, None if then else outcome, shown=receipt.as_try)
    status = 409 if outcome is Outcome.CLOSED else 200
    uncounted = answers_to(work.variant, answers)
    return _page(work, outcome, status, uncounted=uncounted, unreadable=receipt.unreadable)


@pages.post("/draft")
def autosave(variant_id: int) -> Reply:
    receipt = save(db(), viewer(), variant_id, typed_answers(), now())
    closed = receipt.work.closed(now()) if receipt.outcome is Outcome.CLOSED else None
    reply = jsonify(closed=closed and closed.value, unreadable=list(receipt.unreadable))
    reply.status_code = 409 if closed else 200
    return reply


def ask_to_resubmit(variant_id: int) -> Reply:
    """For answers that came with a stale CSRF token: shown again, but not stored."""
    work = _visible(variant_id)
    return _page(work, "stale", 400, uncounted=answers_to(work.variant, typed_answers()))


@pages.post("/retry")
def retry(variant_id: int) -> Reply:
    return go(".show", variant_id=variants.retry(db(), viewer(), variant_id, now()))


@pages.post("/solution")
def solution(variant_id: int) -> Reply:
    open_solution(db(), viewer(), variant_id, now())
    return go(".show", variant_id=variant_id, _anchor="solution")


@pages.get("/data.csv")
def data(variant_id: int) -> Reply:
    return data_download(_visible(variant_id).variant, variant_id)


def _visible(variant_id: int) -> Work:
    work = own_work(db(), viewer(), variant_id)
    if work.assignment is None:
        check_may_practise(db(), viewer().id, now())
    elif not work.assignment.timing.has_opened(now()):
        raise Refused(Closed.NOT_OPEN.value)
    return work


def _ways_on(work: Work) -> Mapping[str, str]:
    if (task := work.assignment) is None:
        return {}
    if task.withdrawn:
        return {"set": url_for("courses.show", course_id=task.course_id)}
    place = url_for("sets.show", course_id=task.course_id, set_id=task.set_id)
    following = {"next": f"{place}/items/{task.next_item_id}"} if task.next_item_id else {}
    return {"set": place, **following}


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
    task, closed, verdicts = work.assignment, work.closed(now()), work.shows_verdicts(now())
    if closed is Closed.NOT_OPEN:
        raise Refused(closed.value)
    if uncounted is not None and not closed:
        answers, marks = uncounted, unreadable or {}
    elif shown := shown or (work.tries[-1] if work.tries else None):
        answers, marks = shown.answers, shown.marking.steps if verdicts else {}
    else:
        answers, marks = {}, {}

    released = work.may_open_solution(now())
    elsewhere = task and released and running_attempt(db(), work.account_id, now(), task.set_id)
    shows_solution = work.shows_solution(now()) and not elsewhere
    return page(
        "problems/work.html",
        status,
        work=work,
        sheet=Sheet.of(work.variant, hints=task is None or task.policy.hints),
        notice=notice,
        closed=closed,
        verdicts=verdicts,
        shown=shown,
        answers=answers,
        marks=marks,
        too_late=uncounted if closed else None,
        other_tries=[each for each in work.tries if verdicts and each is not shown],
        ways_on=_ways_on(work),
        solution=work_out(work.variant) if shows_solution else None,
        may_open_solution=released and not elsewhere,
        timed_elsewhere=elsewhere,
    )
