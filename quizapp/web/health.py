"""The health check, for a load balancer or a monitor."""

import logging
from concurrent.futures import ThreadPoolExecutor

from flask import Blueprint, Response
from sqlalchemy.exc import SQLAlchemyError

from quizapp.web.context import Reply, db
from quizapp.web.log import named

pages = Blueprint("health", __name__)

PATIENCE_SECONDS = 2

# A hung database holds these threads and not the server's. With two, one lost connection is borne.
_askers = ThreadPoolExecutor(2)


@pages.get("/healthz")
def check() -> Reply:
    asked = _askers.submit(db().check)
    try:
        asked.result(PATIENCE_SECONDS)
    except TimeoutError:
        asked.cancel()
        return _unwell("the database does not answer")
    except SQLAlchemyError as error:
        return _unwell("the database cannot be read", named(error))
    return Response("ok\n", mimetype="text/plain")


def _unwell(what: str, cause: str = "") -> Reply:
    logging.getLogger(__name__).error("Unhealthy: %s. %s", what, cause)
    return Response(f"{what}\n", 503, mimetype="text/plain")
