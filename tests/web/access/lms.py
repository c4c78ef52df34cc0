from tests.course.linking import Linked, register
from tests.web.roles import ADJUSTERS, TEACHER

ALLOWED = {
    "GET lms_scores.show": ADJUSTERS,
    "GET lms_scores.assignment": ADJUSTERS,
    "POST lms_scores.send_again": ADJUSTERS,
    "GET POST lms_roster.preview": TEACHER,
    "POST lms_roster.confirm": TEACHER,
}


def ids(room):
    """Values for the URL arguments that only these routes have. The LMS has nothing to call."""
    linked = Linked(room.db, room.course, register(room.db, "http://127.0.0.1", "no services"))
    return {"assignment_id": linked.assign(room.set.id, None)}
