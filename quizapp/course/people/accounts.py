"""People's accounts and passwords."""

import re
import secrets
import threading
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import Connection, Row, bindparam, insert, select, update
from sqlalchemy.exc import IntegrityError

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.text import alphabetical, folded, tidy

PASSWORD_LENGTHS = range(8, 257)

_PLACEHOLDER = "place "  # no username that is typed keeps a space
_TAKEN = "That username is taken. If it is yours, sign in."
_EMAIL = re.compile(
    r"(?!.*=\?)[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*@[\w-]+(\.[\w-]+)+"
)

# Argon2id in 19 MiB, so that a class signing in at once fits a small server's memory.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
_ONE_AT_A_TIME = threading.Lock()


class Rank(StrEnum):
    """What an account may do on the site. Inside a course, only its role there counts."""

    STUDENT = "student"
    INSTRUCTOR = "instructor"
    ADMINISTRATOR = "administrator"


@dataclass(frozen=True)
class Account:
    id: int
    username: str
    name: str
    rank: Rank

    @property
    def can_teach(self) -> bool:
        return self.rank is not Rank.STUDENT

    @property
    def is_administrator(self) -> bool:
        return self.rank is Rank.ADMINISTRATOR

    @property
    def is_placeholder(self) -> bool:
        """It holds a rostered student's place until they use their invitation."""
        return self.username.startswith(_PLACEHOLDER)


@dataclass(frozen=True)
class Identity:
    """Who somebody is at the single sign-on provider."""

    issuer: str
    subject: str
    label: str  # what they would know it by


@dataclass(frozen=True)
class Newcomer:
    """The checked details of an account that is yet to be stored."""

    name: str
    username: str
    password_hash: str | None = field(repr=False)
    identity: Identity | None = None


ACCOUNTS = select(*t.account.c["id", "username", "name", "rank"])
IS_PLACEHOLDER = t.account.c.username.startswith(_PLACEHOLDER)
_LOCK = (
    select(t.account.c.id)
    .where(t.account.c.id.in_(bindparam("accounts", expanding=True)))
    .order_by(t.account.c.id)
    .with_for_update(key_share=True)
)


def take_turns(connection: Connection, account_ids: Collection[int]) -> None:
    """Waits for any other transaction that has asked for a turn with one of these accounts."""
    if connection.dialect.name != "sqlite":  # whose writers all take turns
        connection.execute(_LOCK, {"accounts": list(account_ids)}).all()


def account_from(row: Row[*tuple[Any, ...]]) -> Account:
    return Account(row.id, row.username, row.name, Rank(row.rank))


def newcomer(name: str, username: str, password: str | None) -> Newcomer:
    """Checks what was typed. Hashing is slow, so this comes before any transaction."""
    name, username = tidy(name, "name"), read_username(username)
    return Newcomer(name, username, None if password is None else hash_password(password))


def read_username(typed: str) -> str:
    return tidy(folded(tidy(typed, "username")), "username")


def read_email(typed: str) -> str:
    address = tidy(typed.replace("\u200b", "").replace("’", "'"), "email").lower()
    if not _EMAIL.fullmatch(address):
        raise Refused("This is not an email address like name@example.edu.", "email")
    return address


def add_account(connection: Connection, person: Newcomer, rank: Rank, now: datetime) -> Account:
    values = {**_columns(person), "rank": rank, "created_at": now}
    try:
        added = connection.execute(insert(t.account).returning(t.account.c.id), values)
    except IntegrityError:
        raise Refused(_TAKEN, "username") from None
    account = Account(added.scalar_one(), person.username, person.name, rank)
    if person.identity:
        add_identity(connection, account.id, person.identity)
    return account


def add_identity(connection: Connection, account_id: int, identity: Identity) -> None:
    held = select(t.identity).filter_by(account_id=account_id, issuer=identity.issuer)
    if connection.execute(held).first():
        raise Refused("That account is connected to somebody else’s single sign-on.")
    try:
        connection.execute(insert(t.identity), {**vars(identity), "account_id": account_id})
    except IntegrityError:
        raise Refused(f"{identity.label} is connected to another account here.") from None


def placeholder_username() -> str:
    return _PLACEHOLDER + secrets.token_hex(16)


def add_placeholders(connection: Connection, names: Sequence[str], now: datetime) -> list[int]:
    """Accounts that nobody can sign in to. Returns their ids, in order."""
    rows = [
        {"name": name, "username": placeholder_username(), "rank": Rank.STUDENT} for name in names
    ]
    adding = insert(t.account).values(created_at=now).returning(*t.account.c["username", "id"])
    ids = {row.username: row.id for row in connection.execute(adding, rows)}
    return [ids[row["username"]] for row in rows]


def fill_placeholder(connection: Connection, account_id: int, person: Newcomer) -> Account:
    try:
        connection.execute(update(t.account).filter_by(id=account_id).values(_columns(person)))
    except IntegrityError:
        raise Refused(_TAKEN, "username") from None
    if person.identity:
        add_identity(connection, account_id, person.identity)
    return Account(account_id, person.username, person.name, Rank.STUDENT)


def hash_password(password: str) -> str:
    if len(password) not in PASSWORD_LENGTHS:
        shortest, longest = PASSWORD_LENGTHS[0], PASSWORD_LENGTHS[-1]
        raise Refused(f"Use from {shortest} to {longest} characters.", "password")
    with _ONE_AT_A_TIME:
        return _HASHER.hash(unicodedata.normalize("NFKC", password))


def password_matches(password_hash: str | None, password: str) -> bool:
    """Takes as long when there is no hash, so that timing does not tell who has an account."""
    if len(password) not in PASSWORD_LENGTHS:
        return False
    if password_hash is None:
        hash_password(password)
        return False
    try:
        with _ONE_AT_A_TIME:
            return _HASHER.verify(password_hash, unicodedata.normalize("NFKC", password))
    except VerificationError:
        return False


def get_account(db: Database, account_id: int) -> Account:
    with db.read() as connection:
        row = connection.execute(ACCOUNTS.where(t.account.c.id == account_id)).first()
    if row is None:
        raise NotFound
    return account_from(row)


def account_named(db: Database, username: str | None) -> Account:
    """For whoever runs the site. With no username, its first administrator."""
    wanted = t.account.c.rank == Rank.ADMINISTRATOR
    if username is not None:
        wanted = t.account.c.username == read_username(username)
    with db.read() as connection:
        row = connection.execute(ACCOUNTS.where(wanted).order_by(t.account.c.id)).first()
    if row is None and username is None:
        raise NotFound("the site has no administrator yet; `quizapp serve` prints a link for one")
    if row is None:
        raise NotFound(f"nobody has the username {username!r}")
    return account_from(row)


def search_accounts(db: Database, words: str) -> list[Account]:
    """Those whose name or username holds `words`; with no words, those who can teach."""
    wanted = alphabetical(words.strip()[:200])
    people = ACCOUNTS.where(~IS_PLACEHOLDER)
    query = people if wanted else people.where(t.account.c.rank != Rank.STUDENT)
    with db.read() as connection:
        everyone = [account_from(row) for row in connection.execute(query)]
    found = (one for one in everyone if wanted in alphabetical(f"{one.name} {one.username}"))
    return sorted(found, key=lambda one: alphabetical(one.name))


def _columns(person: Newcomer) -> dict[str, str | None]:
    return {"name": person.name, "username": person.username, "password_hash": person.password_hash}
