ALLOWED = {}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {}
