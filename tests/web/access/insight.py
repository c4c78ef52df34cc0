from tests.web.roles import MARKERS

ALLOWED = {
    "GET insight.course": MARKERS,
    "GET insight.totals": MARKERS,
    "GET insight.for_set": MARKERS,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {}
