from tests.web.roles import TEACHER

ALLOWED = {
    "GET grades.book": TEACHER,
    "GET grades.student": TEACHER,
    "GET grades.review": TEACHER,
    "GET grades.data": TEACHER,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {}
