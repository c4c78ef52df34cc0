from tests.web.roles import SIGNED_IN

ALLOWED = {
    "GET labs.index": SIGNED_IN,
    "GET labs.show": SIGNED_IN,
    "GET labs.outcome": SIGNED_IN,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {"lab_id": "power"}
