"""Signing in and out. A sign-in is a row, so that any worker can check or revoke it."""

import hashlib
import secrets
from datetime import datetime, timedelta

from sqlalchemy import Connection, bindparam, delete, insert, select, text, update

from quizapp.course import prepared
from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.accounts import (
    ACCOUNTS,
    Account,
    account_from,
    hash_password,
    password_matches,
    read_username,
)
from quizapp.course.refusals import Refused

LIFETIME = timedelta(days=14)
FRESH = timedelta(minutes=15)
MAX_GUESSES = 10
GUESS_MINUTES = 15

_SIGNED_IN = ACCOUNTS.join(t.sign_in).where(
    t.sign_in.c.token_hash == bindparam("token_hash"), t.sign_in.c.expires_at > bindparam("now")
)
_COUNT_GUESS = text(
    "INSERT INTO password_guess (username_hash, guesses, since) VALUES (:username_hash, 1, :now) "
    "ON CONFLICT (username_hash) DO UPDATE SET guesses = password_guess.guesses + 1 "
    "RETURNING guesses"
).bindparams(bindparam("now", type_=t.Instant))


class TooManyGuesses(Refused):
    def __init__(self) -> None:
        super().__init__(
            f"Too many wrong passwords for this username. Wait {GUESS_MINUTES} minutes, "
            "or reset your password."
        )


def digest(token: str) -> str:
    """What is stored in place of a token, so that a copy of the database lets nobody in."""
    return hashlib.sha256(token.encode()).hexdigest()


def authenticate(db: Database, username: str, password: str, now: datetime) -> Account:
    account = _check_password(db, read_username(username), password, now)
    if account is None:
        raise Refused("That username and password do not match.")
    return account


def start(db: Database, account: Account, now: datetime) -> str:
    """Signs the account in, and returns the token that proves it."""
    token = secrets.token_urlsafe(24)
    expired = (t.sign_in.c.account_id == account.id) & (t.sign_in.c.expires_at <= now)
    with db.write() as connection:
        connection.execute(delete(t.sign_in).where(expired))
        connection.execute(
            insert(t.sign_in),
            {"token_hash": digest(token), "account_id": account.id, "expires_at": now + LIFETIME},
        )
    return token


def signed_in(db: Database, token: str, now: datetime) -> Account | None:
    with db.read() as connection:
        row = prepared.first(connection, _SIGNED_IN, {"token_hash": digest(token), "now": now})
    return account_from(row) if row else None


def is_fresh(db: Database, token: str, now: datetime) -> bool:
    return signed_in(db, token, now + LIFETIME - FRESH) is not None


def sign_out(db: Database, token: str) -> None:
    with db.write() as connection:
        connection.execute(delete(t.sign_in).where(t.sign_in.c.token_hash == digest(token)))


def sign_out_everywhere(db: Database, account: Account) -> None:
    with db.write() as connection:
        connection.execute(delete(t.sign_in).where(t.sign_in.c.account_id == account.id))


def has_password(db: Database, account: Account) -> bool:
    with db.read() as connection:
        return bool(connection.scalar(select(t.account.c.password_hash).filter_by(id=account.id)))


def require_password(
    db: Database, account: Account, password: str, field: str, now: datetime
) -> None:
    if _check_password(db, account.username, password, now) is None:
        raise Refused("That is not your current password.", field)


def change_password(db: Database, account: Account, old: str, new: str, now: datetime) -> None:
    require_password(db, account, old, "current", now)
    password_hash = hash_password(new)
    with db.write() as connection:
        replace_password(connection, account, password_hash)


def replace_password(connection: Connection, account: Account, password_hash: str | None) -> None:
    """Also ends the account's sign-ins, links and LMS code, and lifts its limit on guesses."""
    connection.execute(
        update(t.account).where(t.account.c.id == account.id).values(password_hash=password_hash)
    )
    for table in t.sign_in, t.link, t.lti_code:
        connection.execute(delete(table).filter_by(account_id=account.id))
    _forget_guesses(connection, account.username)


def count_try(connection: Connection, key: str, now: datetime) -> int:
    """How many there have been lately, with this one. A key with a space is nobody's username."""
    stale = t.password_guess.c.since <= now - timedelta(minutes=GUESS_MINUTES)
    connection.execute(delete(t.password_guess).where(stale))
    tries: int = connection.scalar(_COUNT_GUESS, {"username_hash": digest(key), "now": now})
    return tries


def _check_password(db: Database, username: str, password: str, now: datetime) -> Account | None:
    # The guess is counted before it is checked, so parallel requests get no extra ones.
    with db.write() as connection:
        guesses = count_try(connection, username, now)
        row = connection.execute(select(t.account).where(t.account.c.username == username)).first()
    if guesses > MAX_GUESSES:
        raise TooManyGuesses

    if not password_matches(row.password_hash if row else None, password) or row is None:
        return None
    with db.write() as connection:
        _forget_guesses(connection, username)
    return account_from(row)


def _forget_guesses(connection: Connection, username: str) -> None:
    guesses = t.password_guess
    connection.execute(delete(guesses).where(guesses.c.username_hash == digest(username)))
