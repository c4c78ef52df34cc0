"""What a course, and one's own account, are linked to in an LMS."""

from flask import Blueprint, flash, request, url_for

from quizapp.course.lms import connections, contexts, platforms
from quizapp.course.people.staff import Right
from quizapp.course.refusals import Refused
from quizapp.web import guard, lti
from quizapp.web.accounts import sign_in_afresh
from quizapp.web.context import Reply, db, go, now, page, staff, viewer

pages = Blueprint("lti_courses", __name__)


@pages.app_template_global()
def has_lms() -> bool:
    return bool(platforms.platforms(db()))


@pages.get("/courses/<id:course_id>/lms")
def links(course_id: int) -> Reply:
    course = staff(course_id, Right.ADJUST).course
    return page("lti/course.html", course=course, linked=contexts.linked(db(), course))


@pages.post("/courses/<id:course_id>/lms/<id:context_id>/unlink")
def unlink(course_id: int, context_id: int) -> Reply:
    contexts.unlink_course(db(), staff(course_id, Right.MANAGE), context_id, now())
    flash("Unlinked. Students keep their places and their work.")
    return go(".links", course_id=course_id)


@pages.route("/account/lms", methods=["GET", "POST"])
def account() -> Reply:
    code = None
    if request.method == "POST":
        _require_own_sign_in()
        if not guard.is_fresh():
            return sign_in_afresh(url_for(".account"), lti.PROVE_AGAIN)
        code = connections.issue_code(db(), viewer(), now())
    values = {"code": code, "minutes": connections.CODE_MINUTES, "from_lms": guard.from_lms()}
    return page("lti/account.html", connected=connections.connected(db(), viewer()), **values)


@pages.post("/account/lms/disconnect")
def disconnect() -> Reply:
    _require_own_sign_in()
    connections.disconnect(db(), viewer(), request.form.get("platform", 0, int))
    guard.sign_in(viewer())
    flash("Disconnected, and your other devices are signed out.")
    return go(".account")


def _require_own_sign_in() -> None:
    if guard.from_lms():
        raise Refused("Your LMS signed you in. For this, sign out and sign in to quizapp itself.")
