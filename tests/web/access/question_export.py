from tests.web.roles import STAFF, TEACHER

ALLOWED = {
    "GET POST question_export.of_set": TEACHER,
    "GET POST question_export.of_problem": STAFF,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {}
