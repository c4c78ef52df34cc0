"""Sends the site's mail behind the pages, so that none waits for a mail server."""

import logging
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from flask import Blueprint, current_app, url_for
from flask.blueprints import BlueprintSetupState

from quizapp.course.people import invitations, recovery
from quizapp.course.people.accounts import Account
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Staff
from quizapp.course.refusals import Refused
from quizapp.exchange.mail import Letter, Mailer, configured_mailer
from quizapp.exchange.site_address import site_url
from quizapp.web.context import db, now

pages = Blueprint("outbox", __name__)

MAX_QUEUED = 500
BATCH = 50  # letters on one connection

_log = logging.getLogger(__name__)


class Outbox:
    """Two queues, so that a password reset does not wait for a class's invitations."""

    def __init__(self, mailer: Mailer) -> None:
        self.mailer = mailer
        self.urgent, self.bulk = ThreadPoolExecutor(2), ThreadPoolExecutor(1)
        self._room = threading.Semaphore(MAX_QUEUED)

    def link(self, token: str) -> str:
        return _on_site(self.mailer.site_url, token)

    def soon(self, write: Callable[[], Sequence[Letter]]) -> None:
        if not self._room.acquire(blocking=False):
            raise Refused("Too much mail is waiting to be sent. Try again in a few minutes.")
        job = self.urgent.submit(_logging_faults, lambda: self.send(write()))
        job.add_done_callback(lambda _: self._room.release())

    def send(self, letters: Sequence[Letter]) -> list[str | None]:
        outcomes = self.mailer.send(letters) if letters else []
        for cause in set(outcomes) - {None}:
            _log.error("Mail was not sent: %s", cause)
        return outcomes


@pages.record_once
def _install(state: BlueprintSetupState) -> None:
    mailer = configured_mailer(os.environ)
    state.app.extensions.update(outbox=mailer and Outbox(mailer), site_url=site_url(os.environ))
    state.app.jinja_env.globals["MAIL"] = mailer is not None


def can_mail() -> bool:
    return current_app.extensions["outbox"] is not None


def shown_link(token: str) -> str:
    """For a page or download, which goes only to whoever sent this request."""
    site = current_app.extensions["site_url"]
    return _on_site(site, token) if site else url_for("links.follow", token=token, _external=True)


def mail_invitations(staff: Staff, only: Student | None = None) -> int:
    """Queues them, and returns how many. What becomes of each is stored for the People page."""
    outbox, database, course = _outbox(), db(), staff.course
    due = invitations.invite_by_mail(database, staff, now(), only)

    def letter(student: Student, token: str) -> Letter:
        body = (
            f"Hello {student.name},\n\n"
            f"{staff.account.name} has put you on the roster of {course.title}.\n"
            f"Open this link to take your place:\n\n{outbox.link(token)}\n\n"
            f"It works once, within {invitations.LIFETIME.days} days. Do not pass it on.\n"
        )
        return Letter(student.email, f"Your place in {course.title}", body)

    def send() -> None:
        for start in range(0, len(due), BATCH):
            batch = due[start : start + BATCH]
            outcomes = outbox.send([letter(*invitation) for invitation in batch])
            states = {
                student.account_id: cause or invitations.SENT
                for (student, _), cause in zip(batch, outcomes, strict=True)
            }
            invitations.note_mailings(database, course, states, datetime.now(UTC))

    outbox.bulk.submit(_logging_faults, send)
    return len(due)


def mail_resets(typed: str) -> None:
    """Even the search is left until later, so that the reply's timing tells nothing."""
    outbox, database, asked_at = _outbox(), db(), now()

    def letter(account: Account, address: str, token: str) -> Letter:
        body = (
            f"Somebody asked to reset the password of the username {account.username}.\n"
            f"If it was you, open this link within an hour:\n\n{outbox.link(token)}\n\n"
            "If not, ignore this. Your password has not changed.\n"
        )
        return Letter(address, "Reset your quizapp password", body)

    outbox.soon(
        lambda: [letter(*one) for one in recovery.resets_to_mail(database, typed, asked_at)]
    )


def mail_proof(address: str, token: str) -> None:
    outbox = _outbox()
    body = (
        "Open this link within a day, and password resets for your quizapp account\n"
        f"will come to this address:\n\n{outbox.link(token)}\n\n"
        "If you did not ask for this, ignore it.\n"
    )
    outbox.soon(lambda: [Letter(address, "Confirm your address for quizapp", body)])


def _outbox() -> Outbox:
    outbox: Outbox | None = current_app.extensions["outbox"]
    if outbox is None:
        raise Refused("This site is not set up to send mail.")
    return outbox


def _on_site(site: str, token: str) -> str:
    return f"{site}/welcome/{token}"


def _logging_faults(job: Callable[[], object]) -> None:
    try:
        job()
    except Exception:
        _log.exception("Mail was not sent")
