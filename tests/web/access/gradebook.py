from quizapp.course.grades.categories import save_category
from tests.course.classroom import NOW
from tests.web.roles import ADAS_ADJUSTERS, ADAS_MARKERS, MARKERS, TEACHER

ALLOWED = {
    "GET grades.book": MARKERS,
    "GET grades.student": ADAS_MARKERS,
    "POST grades.override": ADAS_ADJUSTERS,
    "POST grades.excuse": ADAS_ADJUSTERS,
    "POST grades.restore": ADAS_ADJUSTERS,
    "GET POST grades.review": ADAS_MARKERS,
    "GET grades.data": ADAS_MARKERS,
    "GET POST categories.show": TEACHER,
    "GET POST categories.edit": TEACHER,
    "POST categories.place": TEACHER,
    "POST categories.delete": TEACHER,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {"category_id": save_category(room.db, room.staff(), "Homework", "40", "0", NOW).id}
