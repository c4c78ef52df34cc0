from quizapp.course.problems import authoring
from quizapp.engine import bank
from tests.course.classroom import NOW
from tests.web.roles import STAFF, TEACHER

ALLOWED = {
    "GET bank.browse": STAFF,
    "GET POST bank.preview": STAFF,
    "GET authoring.problems": TEACHER,
    "GET authoring.choose": TEACHER,
    "GET POST authoring.duplicate": TEACHER,
    "GET POST authoring.create": TEACHER,
    "GET POST authoring.edit": TEACHER,
    "POST authoring.preview": TEACHER,
    "GET authoring.download": TEACHER,
    "POST authoring.retire": TEACHER,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    draft = authoring.Draft.of(bank.starters()["written"].source)
    return {"own_key": authoring.save(room.db, room.staff(), draft, NOW), "revision_number": 1}
