from tests.web.roles import OWNER, SIGNED_IN, STUDENTS

ALLOWED = {
    "GET practice.choose": SIGNED_IN,
    "GET practice.resume": SIGNED_IN,
    "POST practice.another": SIGNED_IN,
    "GET practice.history": SIGNED_IN,
    "GET work.show": OWNER,
    "GET work.data": OWNER,
    "POST work.answer": OWNER,
    "POST work.solution": OWNER,
    "POST work.autosave": OWNER,
    "POST work.hint": OWNER,
    "GET work.example": OWNER,
    "POST work.retry": OWNER,
    "GET attempts.open_problem": STUDENTS,
    "POST attempts.start": STUDENTS,
    "GET attempts.clock": STUDENTS,
    "GET POST attempts.finish": STUDENTS,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {}
