from tests.web.roles import ADMINISTRATOR, ANYONE, SIGNED_IN, TEACHER

ALLOWED = {
    "GET assets.health": ANYONE,
    "GET assets.static": ANYONE,
    "GET POST accounts.sign_in": ANYONE,
    "GET POST accounts.follow_link": ANYONE,
    "GET POST accounts.account": SIGNED_IN,
    "GET admin.people": ADMINISTRATOR,
    "POST admin.invite": ADMINISTRATOR,
    "POST admin.offer_reset": ADMINISTRATOR,
    "POST admin.revoke": ADMINISTRATOR,
    "GET roster.students": TEACHER,
    "POST roster.remove": TEACHER,
    "POST roster.restore": TEACHER,
    "GET roster.enter_code": ANYONE,
    "GET POST roster.join": ANYONE,
    "POST roster.set_joining": TEACHER,
    "POST accounts.sign_out": SIGNED_IN,
    "POST accounts.sign_out_everywhere": SIGNED_IN,
}


def ids(room):
    """Values for the URL arguments that only these routes have."""
    return {}
