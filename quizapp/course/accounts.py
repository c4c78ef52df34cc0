"""People's accounts and passwords."""

import unicodedata
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import Connection, Row, insert, select
from sqlalchemy.exc import IntegrityError

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.text import alphabetical, folded, tidy

PASSWORD_LENGTHS = range(8, 257)

# Argon2id in 19 MiB, so that a class signing in at once fits a small server's memory.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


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


@dataclass(frozen=True)
class Newcomer:
    """The checked details of an account that is yet to be stored."""

    name: str
    username: str
    password_hash: str | None = field(repr=False)


ACCOUNTS = select(*t.account.c["id", "username", "name", "rank"])


def account_from(row: Row[*tuple[Any, ...]]) -> Account:
    return Account(row.id, row.username, row.name, Rank(row.rank))


def newcomer(name: str, username: str, password: str | None) -> Newcomer:
    """Checks what was typed. Hashing is slow, so this comes before any transaction."""
    name, username = tidy(name, "name"), read_username(username)
    return Newcomer(name, username, None if password is None else hash_password(password))


def read_username(typed: str) -> str:
    return tidy(folded(tidy(typed, "username")), "username")


def add_account(connection: Connection, person: Newcomer, rank: Rank, now: datetime) -> Account:
    values = {**vars(person), "rank": rank, "created_at": now}
    try:
        added = connection.execute(insert(t.account).returning(t.account.c.id), values)
    except IntegrityError:
        raise Refused("That username is taken. If it is yours, sign in.", "username") from None
    return Account(added.scalar_one(), person.username, person.name, rank)


def hash_password(password: str) -> str:
    if len(password) not in PASSWORD_LENGTHS:
        shortest, longest = PASSWORD_LENGTHS[0], PASSWORD_LENGTHS[-1]
        raise Refused(f"Use from {shortest} to {longest} characters.", "password")
    return _HASHER.hash(unicodedata.normalize("NFKC", password))


def password_matches(password_hash: str | None, password: str) -> bool:
    """Takes as long when there is no hash, so that timing does not tell who has an account."""
    if len(password) not in PASSWORD_LENGTHS:
        return False
    if password_hash is None:
        hash_password(password)
        return False
    try:
        return _HASHER.verify(password_hash, unicodedata.normalize("NFKC", password))
    except VerificationError:
        return False


def get_account(db: Database, account_id: int) -> Account:
    with db.read() as connection:
        row = connection.execute(ACCOUNTS.where(t.account.c.id == account_id)).first()
    if row is None:
        raise NotFound
    return account_from(row)


def search_accounts(db: Database, words: str) -> list[Account]:
    """Those whose name or username holds `words`; with no words, those who can teach."""
    wanted = alphabetical(words.strip()[:200])
    query = ACCOUNTS if wanted else ACCOUNTS.where(t.account.c.rank != Rank.STUDENT)
    with db.read() as connection:
        everyone = [account_from(row) for row in connection.execute(query)]
    found = (one for one in everyone if wanted in alphabetical(f"{one.name} {one.username}"))
    return sorted(found, key=lambda one: alphabetical(one.name))
