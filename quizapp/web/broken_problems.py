"""The page for a problem that fails as it is drawn, shown or marked."""

from flask import Blueprint, current_app, g, request

from quizapp.course.people.staff import Right
from quizapp.engine.formula import FormulaError
from quizapp.engine.problem import ProblemError
from quizapp.web.context import Reply, page
from quizapp.web.sheet import typed_answers

pages = Blueprint("broken_problems", __name__)


@pages.app_errorhandler(ProblemError)
@pages.app_errorhandler(FormulaError)
def broken(error: Exception) -> Reply:
    """The error may quote a key's formula, so only an instructor sees it."""
    current_app.logger.error("A problem failed at %s: %s", request.path, error)
    message = (
        "The fault is in the problem, not in anything that you did. "
        "Try again, and if this page comes back, tell your instructor."
    )
    if "staff" in g and g.staff.may(Right.MANAGE):
        message = f"Mend the problem in its editor. The fault: {error}"
    heading = "This problem is not working"
    return page(
        "failure.html", 409, heading=heading, message=message, kept=typed_answers(), resend=False
    )
