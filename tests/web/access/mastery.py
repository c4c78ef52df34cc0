from quizapp.course.answering.submissions import submit
from quizapp.course.answering.variants import new_practice
from tests.course.classroom import NOW, wrong
from tests.web.roles import ADAS_MARKERS, MARKERS, TEACHER

ALLOWED = {
    "GET class_progress.whole_class": MARKERS,
    "GET class_progress.student": ADAS_MARKERS,
    "GET class_progress.variant": ADAS_MARKERS,
    "GET POST mastery_sets.create": TEACHER,
    "POST courses.choose_topics": TEACHER,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    practice_id = new_practice(room.db, room.student, "wald-p-value", NOW)
    submit(room.db, room.student, practice_id, wrong(), NOW)
    return {"practice_id": practice_id}
