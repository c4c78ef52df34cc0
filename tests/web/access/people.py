from quizapp.course.people.courses import Role
from tests.web.roles import ADJUSTERS, ADMINISTRATOR, ANYONE, MARKERS, SIGNED_IN, TEACHER

ALLOWED = {
    "GET health.check": ANYONE,
    "GET assets.static": ANYONE,
    "GET POST accounts.sign_in": ANYONE,
    "GET POST accounts.forgotten": ANYONE,
    "GET POST links.follow": ANYONE,
    "GET POST accounts.account": SIGNED_IN,
    "POST accounts.set_address": SIGNED_IN,
    "GET admin.people": ADMINISTRATOR,
    "POST admin.invite": ADMINISTRATOR,
    "POST admin.offer_reset": ADMINISTRATOR,
    "POST admin.revoke": ADMINISTRATOR,
    "GET POST admin.student_data": ADMINISTRATOR,
    "GET admin.download_data": ADMINISTRATOR,
    "GET audit.log": ADJUSTERS,
    "GET roster.students": MARKERS,
    "GET POST roster.edit": TEACHER,
    "POST roster.invite": TEACHER,
    "POST roster.offer_reset": TEACHER,
    "POST roster.remove": TEACHER,
    "POST roster.restore": TEACHER,
    "POST roster.download_links": TEACHER,
    "POST roster.mail_links": TEACHER,
    "GET POST roster_import.preview": TEACHER,
    "POST roster_import.confirm": TEACHER,
    "GET POST team.invite": TEACHER,
    "POST team.cancel": TEACHER,
    "GET POST team.edit": TEACHER,
    "POST team.remove": TEACHER,
    "GET roster.enter_code": ANYONE,
    "GET POST roster.join": ANYONE,
    "POST roster.set_joining": TEACHER,
    "POST accounts.sign_out": SIGNED_IN,
    "POST accounts.sign_out_everywhere": SIGNED_IN,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {"colleague_id": room.hire("Colleague", Role.MARKER).id}
