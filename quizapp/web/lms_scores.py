"""What was sent to the LMS, what failed and why, and sending it again."""

from flask import Blueprint, flash

from quizapp.course.lms import deliveries
from quizapp.course.people.staff import Right
from quizapp.exchange import lti
from quizapp.web.context import Reply, db, go, now, page, staff, typed
from quizapp.web.wording import count

pages = Blueprint("lms_scores", __name__, url_prefix="/courses/<id:course_id>/lms/scores")


@pages.get("")
def show(course_id: int) -> Reply:
    me = staff(course_id, Right.ADJUST)
    return page(
        "lms_scores/overview.html",
        course=me.course,
        overview=deliveries.overview(db(), me),
        to_install=None if lti.installed() else lti.INSTALL,
    )


@pages.get("/<id:assignment_id>")
def assignment(course_id: int, assignment_id: int) -> Reply:
    me = staff(course_id, Right.ADJUST)
    found = deliveries.assignment(db(), me, assignment_id)
    return page(
        "lms_scores/assignment.html",
        course=me.course,
        assignment=found,
        deliveries=deliveries.deliveries(db(), me, found),
    )


@pages.post("/<id:assignment_id>")
def send_again(course_id: int, assignment_id: int) -> Reply:
    me = staff(course_id, Right.ADJUST)
    found = deliveries.assignment(db(), me, assignment_id)
    queued = deliveries.send_again(db(), me, found, now(), sent_too=bool(typed("all")))
    flash(f"Queued {count(queued, 'score')} to be sent again.")
    return go("lms_scores.assignment", course_id=course_id, assignment_id=assignment_id)
