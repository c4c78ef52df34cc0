from tests.web.roles import TEACHER

ALLOWED = {
    "GET grades.export": TEACHER,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {}
