"""What a student does on the page of a variant."""

from flask import Blueprint, jsonify, redirect, request, url_for

from quizapp.course.answering import handing_in, hints, variants
from quizapp.course.answering.submissions import Outcome, Receipt, answers_to, save, submit
from quizapp.course.answering.work import Closed, Work, open_solution, own_work
from quizapp.course.refusals import Refused
from quizapp.engine.solution import work_out
from quizapp.web.context import Reply, db, go, now, page, typed, viewer
from quizapp.web.sheet import Sheet, data_download, typed_answers
from quizapp.web.work_page import fragment, lesson_links, ways_on, work_page

pages = Blueprint("work", __name__, url_prefix="/variants/<id:variant_id>")


@pages.get("")
def show(variant_id: int) -> Reply:
    work = _visible(variant_id)
    if work.assignment and handing_in.mark_if_ended(db(), work.assignment.timing, now()):
        work = _visible(variant_id)
    # An autosave can land just after the try that it was a draft of.
    if work.draft and not (work.tries and work.tries[-1].answers == work.draft.answers):
        return work_page(work, "draft", uncounted=work.draft.answers)
    return work_page(work)


@pages.post("")
def answer(variant_id: int) -> Reply:
    """Replies with the feedback itself, not a redirect: sending it again uses no try.

    The buttons that only save say what to do `then`.
    """
    answers, then = typed_answers(), typed("then")
    receipt = (save if then else submit)(db(), viewer(), variant_id, answers, now())
    work, outcome = receipt.work, receipt.outcome
    if then and outcome is not Outcome.CLOSED and (onward := _do(then, receipt)):
        return redirect(onward, 303)
    if receipt.as_try:
        return work_page(work, None if then else outcome, shown=receipt.as_try)
    status = 409 if outcome is Outcome.CLOSED else 200
    uncounted = answers_to(work.variant, answers)
    return work_page(work, outcome, status, uncounted=uncounted, unreadable=receipt.unreadable)


def _do(then: str, receipt: Receipt) -> str | None:
    """Where to go next, if anywhere."""
    work = receipt.work
    if then.startswith("hint-"):
        hints.take_hint(db(), work, then.removeprefix("hint-"), now())
        return url_for(".show", variant_id=work.id, _anchor=then)
    if then == "example":
        hints.take_example(db(), work, now())
        return url_for(".example", variant_id=work.id)
    if receipt.unreadable and work.assignment and work.assignment.policy.minutes:
        return None  # they would be handed in as blanks
    if then == "next" and (next_id := variants.open_next(db(), viewer(), work, now())):
        return url_for(".show", variant_id=next_id)
    return ways_on(work).get(then)


@pages.post("/draft")
def autosave(variant_id: int) -> Reply:
    """Replies with how each answer is read."""
    answers = typed_answers()
    receipt = save(db(), viewer(), variant_id, answers, now())
    if receipt.outcome is Outcome.CLOSED and (closed := receipt.work.closed(now())):
        reply = jsonify(closed=closed.value)
        reply.status_code = 409
        return reply
    echoes = Sheet.echoes(receipt.work.variant, answers, receipt.unreadable)
    return jsonify(
        unreadable=list(receipt.unreadable),
        echoes={name: fragment("echo", each) for name, each in echoes.items()},
    )


@pages.post("/hint")
def hint(variant_id: int) -> Reply:
    """For the script, which puts it on the page without leaving."""
    work, step = _visible(variant_id), typed("step")
    hints.take_hint(db(), work, step, now())
    [question] = (q for q in Sheet.of(work.variant, hints=True).questions if q.name == step)
    return jsonify(html=fragment("clue", question, lesson_links(work)))


@pages.get("/example")
def example(variant_id: int) -> Reply:
    work = _visible(variant_id)
    variant = hints.example_for(db(), work, now())
    if "csv" in request.args:
        return data_download(variant, "example")
    return page(
        "problems/example.html",
        work=work,
        sheet=Sheet.of(variant),
        solution=work_out(variant),
        links=lesson_links(work),
    )


def ask_to_resubmit(variant_id: int) -> Reply:
    """For answers that came with a stale CSRF token: shown again, but not stored."""
    work = _visible(variant_id)
    return work_page(work, "stale", 400, uncounted=answers_to(work.variant, typed_answers()))


@pages.post("/retry")
def retry(variant_id: int) -> Reply:
    return go(".show", variant_id=variants.retry(db(), viewer(), variant_id, now()))


@pages.post("/solution")
def solution(variant_id: int) -> Reply:
    open_solution(db(), viewer(), variant_id, now())
    return go(".show", variant_id=variant_id, solution=1, _anchor="solution")


@pages.get("/data.csv")
def data(variant_id: int) -> Reply:
    return data_download(_visible(variant_id).variant, variant_id)


def _visible(variant_id: int) -> Work:
    work = own_work(db(), viewer(), variant_id, now())
    work.check_may_practise()
    if work.assignment and not work.assignment.timing.has_opened(now()):
        raise Refused(Closed.NOT_OPEN.value)
    return work
