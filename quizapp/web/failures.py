"""Pages for requests that fail. Any answers that were typed come back with them."""

from flask import Blueprint, current_app, g, request
from flask_wtf.csrf import CSRFError
from sqlalchemy.exc import InterfaceError, OperationalError, TimeoutError
from werkzeug.exceptions import HTTPException

from quizapp.course.problem_sets.timings import AttemptRunning
from quizapp.course.refusals import NotFound, Refused
from quizapp.web import accounts, work
from quizapp.web.context import Reply, go, page
from quizapp.web.guard import MAX_REQUEST_BYTES
from quizapp.web.sheet import typed_answers

pages = Blueprint("failures", __name__)

_MAX_DISCARDED_MB = 64
_REPEATABLE = ("work.answer", "attempts.finish")  # sending these twice is sending them once
_STALE = "This page was opened before you last signed in or out, or cookies are blocked."


@pages.app_errorhandler(401)
def signed_out(_error: HTTPException) -> Reply:
    if request.method != "POST":
        return go("accounts.sign_in", next=request.full_path.removesuffix("?"))
    if request.endpoint == "work.answer" and request.view_args:
        return accounts.sign_in_page(accounts.typed_trip(request.view_args["variant_id"]), 401)
    g.refusal = Refused("Your sign-in had ended, so nothing was changed.")
    return accounts.sign_in_page(accounts.typed_trip(), 401)


@pages.app_errorhandler(CSRFError)
def stale_form(_error: CSRFError) -> Reply:
    if request.endpoint in ("accounts.sign_in", "sign_on.start", "sign_on.first"):
        g.refusal = Refused(f"{_STALE} Please sign in again.")
        return accounts.sign_in_page(accounts.typed_trip(), 400)
    if request.endpoint == "work.answer" and request.view_args:
        try:
            return work.ask_to_resubmit(request.view_args["variant_id"])
        except NotFound as error:
            return not_found(error)
        except Refused as error:
            return refused(error)
    return _failure(400, "Nothing was changed", f"{_STALE} Go back, reload it and try again.")


@pages.app_errorhandler(NotFound)
def not_found(error: NotFound) -> Reply:
    return _failure(404, "Not found", str(error))


@pages.app_errorhandler(Refused)
def refused(error: Refused) -> Reply:
    return _failure(409, "That cannot be done", str(error))


@pages.app_errorhandler(AttemptRunning)
def attempt_running(error: AttemptRunning) -> Reply:
    return page("problems/shut.html", 409, running=error, kept=typed_answers())


@pages.app_errorhandler(OperationalError)
@pages.app_errorhandler(InterfaceError)
@pages.app_errorhandler(TimeoutError)
def database_failed(error: Exception) -> Reply:
    current_app.logger.error("The database failed: %s", getattr(error, "orig", error))
    message = "The site cannot use its database just now. Try again in a moment."
    return _failure(503, "Not saved" if request.method == "POST" else "Not available", message)


@pages.app_errorhandler(413)
def too_large(_error: HTTPException) -> Reply:
    # A sender that is cut off part-way sees a broken connection, and never this page.
    for _ in range(_MAX_DISCARDED_MB):
        if not request.input_stream.read(1 << 20):
            break
    message = (
        f"That was more than the {MAX_REQUEST_BYTES >> 20} MB that a form may hold. Nothing was "
        "saved and no try was used. Go back, shorten what you typed and send it again."
    )
    return page("failure.html", 413, heading="Too long", message=message, kept={}, resend=False)


@pages.app_errorhandler(HTTPException)
def any_other(error: HTTPException) -> Reply:
    if error.code == 404:
        return not_found(NotFound())
    if error.code == 500:
        return _failure(500, "Something went wrong", "The fault is the site's, and is in its log.")
    return _failure(error.code or 400, error.name, "The site cannot answer that request.")


def _failure(status: int, heading: str, message: str) -> Reply:
    kept = typed_answers()
    resend = status >= 500 and request.endpoint in _REPEATABLE and request.method == "POST"
    return page("failure.html", status, heading=heading, message=message, kept=kept, resend=resend)
