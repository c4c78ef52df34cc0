"""One-time links: how they are issued, found and spent, and those that make an instructor."""

import hmac
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.accounts import (
    ACCOUNTS,
    Account,
    Newcomer,
    Rank,
    add_account,
    get_account,
)
from quizapp.course.people.courses import Course, get_course
from quizapp.course.people.sign_ins import digest
from quizapp.course.refusals import NotFound, Refused

INVITATION_LIFETIME = timedelta(days=7)

SPENT = "This link has been used or has expired. Sign in, or ask for a new link."


class Purpose(StrEnum):
    FIRST_ADMINISTRATOR = "first_administrator"
    INSTRUCTOR = "instructor"
    STAFF = "staff"
    STUDENT = "student"
    RESET = "reset"
    ADDRESS = "address"


@dataclass(frozen=True)
class Link:
    token_hash: str
    purpose: Purpose
    account: Account | None  # whose password, place or address it is for
    course: Course | None  # whose staff issued it
    email: str | None  # where it was mailed, if nobody was shown it
    post: Mapping[str, Any] | None


def first_administrator_token(db: Database, secret: str) -> str | None:
    """The same token at every start, until the site has an administrator."""
    token = hmac.new(secret.encode(), b"first administrator", "sha256").hexdigest()[:32]
    with db.exclusive() as connection:
        if _has_administrator(connection):
            return None
        connection.execute(delete(t.link).where(t.link.c.purpose == Purpose.FIRST_ADMINISTRATOR))
        connection.execute(
            insert(t.link).values(token_hash=digest(token), purpose=Purpose.FIRST_ADMINISTRATOR)
        )
    return token


def invite_instructor(db: Database, now: datetime) -> str:
    with db.write() as connection:
        return issue(connection, Purpose.INSTRUCTOR, now + INVITATION_LIFETIME)


def find_link(db: Database, token: str, now: datetime) -> Link:
    return stored_link(db, digest(token), now)


def stored_link(db: Database, token_hash: str, now: datetime) -> Link:
    with db.read() as connection:
        row = connection.execute(select(t.link).filter_by(token_hash=token_hash)).first()
    if row is None or (row.expires_at and row.expires_at <= now):
        raise NotFound(SPENT)
    account = get_account(db, row.account_id) if row.account_id else None
    course = get_course(db, row.course_id) if row.course_id else None
    return Link(row.token_hash, Purpose(row.purpose), account, course, row.email, row.post)


def accept_invitation(db: Database, link: Link, who: Account | Newcomer, now: datetime) -> Account:
    """Makes the account, or raises a student's. If that is refused, the link stays good."""
    rank = {Purpose.FIRST_ADMINISTRATOR: Rank.ADMINISTRATOR, Purpose.INSTRUCTOR: Rank.INSTRUCTOR}
    with db.write() as connection:
        spend(connection, link, link.purpose)
        if link.purpose is Purpose.FIRST_ADMINISTRATOR and _has_administrator(connection):
            raise NotFound(SPENT)
        if isinstance(who, Newcomer):
            return add_account(connection, who, rank[link.purpose], now)
        if who.can_teach:
            raise Refused("You can teach here already. The link still works for somebody else.")
        connection.execute(update(t.account).filter_by(id=who.id).values(rank=rank[link.purpose]))
    return replace(who, rank=rank[link.purpose])


def issue(connection: Connection, purpose: Purpose, end: datetime, **details: object) -> str:
    return issue_many(connection, purpose, end, [details])[0]


def issue_many(
    connection: Connection, purpose: Purpose, end: datetime, details: Sequence[Mapping[str, object]]
) -> list[str]:
    """A token for each. Only its digest is stored, so it cannot be shown again."""
    tokens = [secrets.token_hex(16) for _ in details]
    rows = [
        {**row, "token_hash": digest(token)} for row, token in zip(details, tokens, strict=True)
    ]
    if rows:
        connection.execute(insert(t.link).values(purpose=purpose, expires_at=end), rows)
    return tokens


def spend(connection: Connection, link: Link, purpose: Purpose) -> None:
    """Of several requests that race, only one deletes the row."""
    row = delete(t.link).filter_by(token_hash=link.token_hash, purpose=purpose)
    if not connection.execute(row).rowcount:
        raise NotFound(SPENT)


def _has_administrator(connection: Connection) -> bool:
    administrators = ACCOUNTS.where(t.account.c.rank == Rank.ADMINISTRATOR)
    return connection.execute(administrators).first() is not None
