from tests.web.roles import ADAS_ADJUSTERS, ADJUSTERS, MARKERS, MEMBERS, SIGNED_IN, STAFF, TEACHER

ALLOWED = {
    "GET courses.home": SIGNED_IN,
    "GET POST courses.create": STAFF,
    "GET courses.show": MEMBERS,
    "GET POST courses.settings": TEACHER,
    "GET sets.show": MEMBERS,
    "GET POST sets.create": TEACHER,
    "GET POST sets.edit": TEACHER,
    "GET POST courses.copy": TEACHER,
    "GET previews.whole_set": MARKERS,
    "GET POST previews.problem": MARKERS,
    "GET POST extensions.for_set": ADJUSTERS,
    "POST extensions.remove": ADAS_ADJUSTERS,
    "GET POST extensions.accommodations": ADJUSTERS,
    "GET extensions.list_attempts": MARKERS,
    "POST extensions.add_time": TEACHER,
    "GET POST extensions.reopen": ADAS_ADJUSTERS,
    "GET POST sets.pin": TEACHER,
    "POST sets.make_pool": TEACHER,
    "POST sets.undo_pool": TEACHER,
    "POST sets.copy": TEACHER,
    "POST sets.move_up": TEACHER,
    "POST sets.unpublish": TEACHER,
    "POST sets.publish": TEACHER,
    "POST sets.delete": TEACHER,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {}
