from tests.web.roles import ANYONE, SIGNED_IN

ALLOWED = {
    "POST sign_on.start": ANYONE,
    "GET sign_on.leave": ANYONE,
    "GET sign_on.come_back": ANYONE,
    "POST sign_on.first": ANYONE,
    "POST sign_on.recover": ANYONE,
    "POST sign_on.connect": SIGNED_IN,
    "POST sign_on.disconnect": SIGNED_IN,
}


def ids(room):
    return {}
