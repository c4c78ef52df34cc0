from sqlalchemy import insert

from quizapp.course import tables
from quizapp.course.lms import platforms
from tests.web.roles import ADJUSTERS, ADMINISTRATOR, ANYONE, SIGNED_IN, TEACHER

ALLOWED = {
    "GET POST lti.login": ANYONE,
    "GET lti.ask": ANYONE,
    "POST lti.launch": ANYONE,
    "GET lti.keys": ANYONE,
    "GET lti_arrival.enter": ANYONE,
    "POST lti_arrival.connect": ANYONE,
    "POST lti_arrival.link_course": SIGNED_IN,
    "POST lti_arrival.choose_set": SIGNED_IN,
    "GET lti_admin.index": ADMINISTRATOR,
    "GET POST lti_admin.add": ADMINISTRATOR,
    "GET POST lti_admin.edit": ADMINISTRATOR,
    "POST lti_admin.switch": ADMINISTRATOR,
    "GET lti_courses.links": ADJUSTERS,
    "POST lti_courses.unlink": TEACHER,
    "GET POST lti_courses.account": SIGNED_IN,
    "POST lti_courses.disconnect": SIGNED_IN,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    urls = ("origins", "issuer", "login_url", "token_url", "keys_url")
    form = {"name": "Campus", "client_id": "routes", **dict.fromkeys(urls, "https://lms.invalid")}
    platform = platforms.register(room.db, form)
    row = {"deployment": "1", "lms_id": "c", "title": "Statistics", "course_id": room.course.id}
    adding = insert(tables.lti_context).values(platform_id=platform.id, **row)
    with room.db.write() as connection:
        context_id = connection.scalar(adding.returning(tables.lti_context.c.id))
    return {"platform_id": platform.id, "context_id": context_id}
