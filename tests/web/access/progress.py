from tests.web.roles import SIGNED_IN

ALLOWED = {
    "POST practice.next": SIGNED_IN,
    "GET progress.mine": SIGNED_IN,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {}
