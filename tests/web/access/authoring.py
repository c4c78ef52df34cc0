from tests.web.roles import STAFF

ALLOWED = {
    "GET bank.browse": STAFF,
    "GET POST bank.preview": STAFF,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {}
