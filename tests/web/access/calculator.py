from tests.web.roles import SIGNED_IN

ALLOWED = {"GET calculator.calculate": SIGNED_IN, "GET calculator.table": SIGNED_IN}


def ids(room):
    return {"family_id": "binomial"}
