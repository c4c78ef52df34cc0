from tests.web.roles import SIGNED_IN

ALLOWED = {
    "GET lessons.index": SIGNED_IN,
    "GET lessons.show": SIGNED_IN,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {"lesson_id": "bernoulli-mle"}
