"""Launches under way. Each is a row, so that any worker can go on with it and none twice."""

import secrets
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import delete, insert, select, update

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.lms.platforms import Platform, get_platform
from quizapp.course.people.sign_ins import digest
from quizapp.course.refusals import Refused

TO_ANSWER = timedelta(minutes=10)  # for the LMS
TO_ARRIVE = timedelta(minutes=30)  # for a person who has to sign in or choose

_SPENT = "This launch has been used or has expired. Open the link in your LMS again."


class LmsRole(StrEnum):
    """What somebody is in the LMS's course. None of these makes them staff here."""

    LEARNER = "learner"
    INSTRUCTOR = "instructor"
    OTHER_STAFF = "other_staff"


@dataclass(frozen=True)
class Message:
    """What the LMS signed. What it withheld is empty."""

    deployment: str
    sub: str
    role: str
    name: str
    given_name: str
    surname: str
    email: str
    login: str
    student_id: str
    context_id: str
    context_title: str
    context_label: str
    memberships_url: str
    link_id: str
    link_title: str
    line_item_url: str
    set_id: str  # with the title, as deep linking left it in the LMS, whose staff can edit it
    set_title: str
    deep_linking: dict[str, Any] | None


@dataclass(frozen=True)
class Launch:
    state: str
    platform: Platform
    message: Message


def begin(db: Database, platform: Platform, browser: str, now: datetime) -> tuple[str, str]:
    """A state and a nonce."""
    state, nonce = secrets.token_hex(24), secrets.token_hex(24)
    row = {"state_hash": digest(state), "browser_hash": digest(browser), "nonce": nonce}
    with db.write() as connection:
        connection.execute(delete(t.lti_launch).where(t.lti_launch.c.expires_at <= now))
        connection.execute(
            insert(t.lti_launch).values(**row, platform_id=platform.id, expires_at=now + TO_ANSWER)
        )
    return state, nonce


def awaited(db: Database, state: str, now: datetime) -> tuple[Platform, str]:
    """Who was asked, and the nonce that their answer must hold."""
    query = select(t.lti_launch).filter_by(state_hash=digest(state))
    with db.read() as connection:
        row = connection.execute(query.where(t.lti_launch.c.expires_at > now)).first()
    if row is None or row.nonce is None:
        raise Refused(_SPENT)
    return get_platform(db, row.platform_id), row.nonce


def accept(db: Database, state: str, nonce: str, message: Message, now: datetime) -> str:
    """Spends the nonce. Of several requests that race, only one finds it.

    The launch goes on under the state that is returned. Whoever began it knows the old one, and
    could have had somebody else's browser fetch the LMS's answer.
    """
    renewed = secrets.token_hex(24)
    unspent = update(t.lti_launch).filter_by(state_hash=digest(state), nonce=nonce)
    values = {"nonce": None, "message": asdict(message), "expires_at": now + TO_ARRIVE}
    with db.write() as connection:
        if not connection.execute(unspent.values(**values, state_hash=digest(renewed))).rowcount:
            raise Refused(_SPENT)
    return renewed


def accepted(db: Database, state: str, browser: str, now: datetime) -> Launch:
    """Only for the browser that began it."""
    query = select(t.lti_launch).filter_by(state_hash=digest(state), browser_hash=digest(browser))
    with db.read() as connection:
        row = connection.execute(query.where(t.lti_launch.c.expires_at > now)).first()
    if row is None or row.message is None:
        raise Refused(_SPENT)
    return Launch(state, get_platform(db, row.platform_id), Message(**row.message))


def finish(db: Database, launch: Launch) -> None:
    with db.write() as connection:
        connection.execute(delete(t.lti_launch).filter_by(state_hash=digest(launch.state)))
