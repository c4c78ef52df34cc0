"""One-time links: for the first administrator, a new instructor, or a forgotten password."""

import hmac
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import Connection, delete, insert, select

from quizapp.course import tables as t
from quizapp.course.accounts import (
    ACCOUNTS,
    Account,
    Newcomer,
    Rank,
    add_account,
    get_account,
    hash_password,
)
from quizapp.course.database import Database
from quizapp.course.refusals import NotFound
from quizapp.course.sign_ins import digest, replace_password

INVITATION_LIFETIME = timedelta(days=7)
RESET_LIFETIME = timedelta(days=1)

_SPENT = "This link has been used or has expired. Sign in, or ask for a new link."


class Purpose(StrEnum):
    FIRST_ADMINISTRATOR = "first_administrator"
    INSTRUCTOR = "instructor"
    RESET = "reset"


@dataclass(frozen=True)
class Link:
    token_hash: str
    purpose: Purpose
    account: Account | None  # whose password it resets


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
        return _issue(connection, Purpose.INSTRUCTOR, None, now + INVITATION_LIFETIME)


def offer_reset(db: Database, account: Account, now: datetime) -> str:
    """Replaces any earlier reset link. The old password works until the link is used."""
    with db.write() as connection:
        connection.execute(delete(t.link).where(t.link.c.account_id == account.id))
        return _issue(connection, Purpose.RESET, account.id, now + RESET_LIFETIME)


def find_link(db: Database, token: str, now: datetime) -> Link:
    with db.read() as connection:
        row = connection.execute(select(t.link).where(t.link.c.token_hash == digest(token))).first()
    if row is None or (row.expires_at and row.expires_at <= now):
        raise NotFound(_SPENT)
    account = get_account(db, row.account_id) if row.account_id else None
    return Link(row.token_hash, Purpose(row.purpose), account)


def accept_invitation(db: Database, link: Link, person: Newcomer, now: datetime) -> Account:
    """Makes the account. If that is refused, the link stays good."""
    rank = {Purpose.FIRST_ADMINISTRATOR: Rank.ADMINISTRATOR, Purpose.INSTRUCTOR: Rank.INSTRUCTOR}
    with db.write() as connection:
        _spend(connection, link)
        if link.purpose is Purpose.FIRST_ADMINISTRATOR and _has_administrator(connection):
            raise NotFound(_SPENT)
        return add_account(connection, person, rank[link.purpose], now)


def reset_password(db: Database, link: Link, password: str) -> Account:
    if link.account is None:
        raise NotFound(_SPENT)
    password_hash = hash_password(password)
    with db.write() as connection:
        _spend(connection, link)
        replace_password(connection, link.account, password_hash)
    return link.account


def _issue(connection: Connection, purpose: Purpose, account_id: int | None, end: datetime) -> str:
    token = secrets.token_hex(16)
    connection.execute(
        insert(t.link).values(
            token_hash=digest(token), purpose=purpose, account_id=account_id, expires_at=end
        )
    )
    return token


def _spend(connection: Connection, link: Link) -> None:
    """Of several requests that race, only one deletes the row."""
    if not connection.execute(delete(t.link).filter_by(token_hash=link.token_hash)).rowcount:
        raise NotFound(_SPENT)


def _has_administrator(connection: Connection) -> bool:
    administrators = ACCOUNTS.where(t.account.c.rank == Rank.ADMINISTRATOR)
    return connection.execute(administrators).first() is not None
