"""What each worker does unasked, in threads beside its requests."""

import logging
import threading
import time
from datetime import UTC, datetime, timedelta

from flask import Flask
from sqlalchemy.exc import SQLAlchemyError

from quizapp.course.answering.handing_in import mark_all_ended
from quizapp.course.database import Database
from quizapp.course.lms.outbox import due_links
from quizapp.engine import bank, lessons
from quizapp.engine.variant import draw
from quizapp.exchange import lti
from quizapp.web.log import named
from quizapp.web.sheet import Sheet
from quizapp.web.traffic import Traffic

WARMING_SECONDS = 0.5  # from the start, for any request that was already waiting
CLOSING_SECONDS = 5  # between each worker's looks for timed attempts that have ended
SENDING_SECONDS = 5  # between its looks for scores to send to an LMS

_STUDENTS_TEMPLATES = (
    *("base.html", "accounts/sign_in.html", "grades/parts.html"),
    *(f"macros/{name}.html" for name in ("attempt", "courses", "forms", "sheet", "site")),
    *(f"problems/{name}.html" for name in ("actions", "result", "work")),
    *(f"sets/{name}.html" for name in ("finish", "start", "studying")),
)

_log = logging.getLogger(__name__)


def start(app: Flask, db: Database, traffic: Traffic) -> None:
    threading.Thread(target=_warm_up, args=(app, traffic), daemon=True).start()
    threading.Thread(target=_keep_closing_attempts, args=(db, traffic), daemon=True).start()
    threading.Thread(target=_keep_sending_scores, args=(db,), daemon=True).start()


def _warm_up(app: Flask, traffic: Traffic) -> None:
    """Loads what students' pages need, so that no crowd has to wait for it."""
    time.sleep(WARMING_SECONDS)
    for name in _STUDENTS_TEMPLATES:
        traffic.give_way()
        app.jinja_env.get_template(name)
    lessons.entries()
    Sheet.of(draw(bank.load("t-test"), 0))


def _keep_closing_attempts(db: Database, traffic: Traffic) -> None:
    while True:
        time.sleep(CLOSING_SECONDS)
        try:
            # Behind the queue and a little more, so that answers sent in time land first.
            mark_all_ended(db, traffic.answered_until() - timedelta(seconds=2), traffic.give_way)
        except SQLAlchemyError as error:  # nothing is lost by waiting for the next round
            _log.error("Timed attempts could not be closed: %s", named(error))


def _keep_sending_scores(db: Database) -> None:
    """In a thread of its own, so that a silent LMS holds up no timed attempt."""
    while lti.installed():
        time.sleep(SENDING_SECONDS)
        try:
            if due_links(db, datetime.now(UTC)):
                from quizapp.exchange.lti.scores import send_due

                send_due(db)
        except Exception:  # the outbox keeps everything for the next round
            _log.exception("Scores could not be sent to an LMS")
