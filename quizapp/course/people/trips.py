"""A browser's trip to the sign-on provider and back. It is a row, so any worker can end it."""

import hmac
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import delete, func, insert, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.sign_ins import digest
from quizapp.course.refusals import Refused
from quizapp.errors import QuizappError

LIFETIME = timedelta(minutes=30)
KEPT = timedelta(days=1)  # so that a trip that took too long still gives its answers back
MAX_WITH_ANSWERS = 2000  # anybody can start a trip, so the room that they take is bounded


class ProviderFailed(QuizappError):
    """Its message is for the server's log."""


class Busy(Exception):
    """Too many calls to the provider are under way. Nothing was sent."""


@dataclass(frozen=True)
class Trip:
    """What is to be done on coming back."""

    next_page: str = "/"
    variant_id: int | None = None
    answers: Mapping[str, str] = field(default_factory=dict)  # typed as a sign-in ended
    account_id: int | None = None  # a signed-in account to connect
    link_hash: str | None = None  # a reset link whose account to connect


@dataclass(frozen=True)
class Secrets:
    """Derived from the browser's own key, so that the database holds none of them."""

    state: str
    browser: str = field(repr=False)

    @property
    def nonce(self) -> str:
        return self._derived("nonce")

    @property
    def verifier(self) -> str:
        return self._derived("verifier")

    def _derived(self, use: str) -> str:
        return hmac.new(self.browser.encode(), f"{use} {self.state}".encode(), "sha256").hexdigest()


def start(db: Database, trip: Trip, browser: str, now: datetime) -> str:
    """Returns its state."""
    state, trips = secrets.token_urlsafe(24), t.sign_on_trip
    with db.write() as connection:
        connection.execute(delete(trips).where(trips.c.started_at <= now - KEPT))
        held = select(func.count(trips.c.variant_id))
        if trip.variant_id and connection.execute(held).scalar_one() >= MAX_WITH_ANSWERS:
            raise Refused("Your answers cannot be held just now. Copy them, then sign in afresh.")
        keys = {"state_hash": digest(state), "browser_hash": digest(browser), "started_at": now}
        connection.execute(insert(trips), {**vars(trip), **keys})
    return state


def find(db: Database, keys: Secrets, now: datetime) -> tuple[Trip | None, bool]:
    """This browser's trip, and whether it is still in time.

    Some providers leave the state out of a refusal. That finds the newest trip, never in time, so
    that its answers can be given back.
    """
    query = select(t.sign_on_trip).filter_by(browser_hash=digest(keys.browser))
    if keys.state:
        query = query.filter_by(state_hash=digest(keys.state))
    with db.read() as connection:
        row = connection.execute(query.order_by(t.sign_on_trip.c.started_at.desc())).first()
    if row is None:
        return None, False
    trip = Trip(row.next_page, row.variant_id, row.answers, row.account_id, row.link_hash)
    return trip, bool(keys.state) and now < row.started_at + LIFETIME


def end(db: Database, keys: Secrets) -> bool:
    """Of several requests that race, true for only one."""
    with db.write() as connection:
        row = delete(t.sign_on_trip).filter_by(state_hash=digest(keys.state))
        return bool(connection.execute(row).rowcount)
