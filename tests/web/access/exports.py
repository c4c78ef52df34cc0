from tests.web.roles import ADJUSTERS

ALLOWED = {
    "GET exports.choose": ADJUSTERS,
    "GET exports.download": ADJUSTERS,
    "POST exports.fill": ADJUSTERS,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {}
