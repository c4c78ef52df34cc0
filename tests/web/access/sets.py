from tests.web.roles import MEMBERS, SIGNED_IN, STAFF, TEACHER

ALLOWED = {
    "GET courses.home": SIGNED_IN,
    "GET POST courses.create": STAFF,
    "GET courses.show": MEMBERS,
    "GET POST courses.settings": TEACHER,
    "GET sets.show": MEMBERS,
    "GET POST sets.create": TEACHER,
    "GET POST sets.edit": TEACHER,
    "GET POST sets.preview": TEACHER,
    "POST sets.move_up": TEACHER,
    "POST sets.unpublish": TEACHER,
    "POST sets.publish": TEACHER,
    "POST sets.delete": TEACHER,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {}
