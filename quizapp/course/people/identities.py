"""Which account somebody who signs on has, and which rostered places are theirs.

Only the provider's issuer and subject lead to an account. A roster's details, which any course's
staff can type, lead only to places that nobody holds.
"""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, exists, func, select, update

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people import audit
from quizapp.course.people.accounts import (
    ACCOUNTS,
    Account,
    Identity,
    Newcomer,
    Rank,
    account_from,
    add_account,
    add_identity,
)
from quizapp.course.people.courses import Course, Role, get_course, lock_course
from quizapp.course.people.placeholders import give_place
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.text import folded


@dataclass(frozen=True)
class Arrival:
    """Somebody for whom the provider has just vouched."""

    identity: Identity
    name: str
    field: str  # of the roster: email, login or student_id
    value: str  # theirs for that field; empty unless the provider has verified it


def account_of(db: Database, identity: Identity) -> Account | None:
    theirs = {"issuer": identity.issuer, "subject": identity.subject}
    query = ACCOUNTS.add_columns(t.identity.c.label).join(t.identity).filter_by(**theirs)
    with db.read() as connection:
        row = connection.execute(query).first()
    if row and row.label != identity.label:
        with db.write() as connection:
            connection.execute(update(t.identity).filter_by(**theirs).values(label=identity.label))
    return account_from(row) if row else None


def connected_as(db: Database, account: Account, issuer: str) -> str | None:
    """The label of the account's identity at this provider."""
    query = select(t.identity.c.label).filter_by(account_id=account.id)
    with db.read() as connection:
        label: str | None = connection.scalar(
            query.where(t.identity.c.issuer.in_([issuer, f"{issuer}/"]))
        )
    return label


def connect(db: Database, account: Account, identity: Identity) -> None:
    """For somebody who has proved both. It never replaces an identity."""
    if account_of(db, identity) != account:
        with db.write() as connection:
            add_identity(connection, account.id, identity)


def disconnect(db: Database, account: Account) -> None:
    with db.write() as connection:
        connection.execute(delete(t.identity).filter_by(account_id=account.id))


def as_newcomer(db: Database, arrival: Arrival) -> Newcomer:
    """Their username is only shown, so one that is taken gets an ending."""
    username = folded(arrival.identity.label)[:110]
    with db.read() as connection:
        if connection.scalar(select(t.account.c.id).filter_by(username=username)):
            username += f"-{secrets.token_hex(3)}"
    return Newcomer(arrival.name, username, None, arrival.identity)


def admit(db: Database, arrival: Arrival, now: datetime) -> Account:
    """Makes an account for somebody whom a roster is waiting for."""
    if not waiting_in(db, arrival):
        raise Refused("No course is holding a place for you.")
    person = as_newcomer(db, arrival)
    with db.write() as connection:
        return add_account(connection, person, Rank.STUDENT, now)


def waiting_in(db: Database, arrival: Arrival) -> list[Course]:
    return [course for course, _ in _waiting_places(db, arrival)]


def may_have_account(db: Database, arrival: Arrival) -> bool:
    """Whether one that is not connected looks like theirs. That is a reason to ask, no more."""
    if not arrival.value:
        return False
    value = folded(arrival.value)
    holders = select(t.membership.c.account_id).where(_names(arrival), ~t.membership.c.waiting)
    alike = t.account.c.id.in_(holders) | (t.account.c.username == value)
    connected = exists().where(
        t.identity.c.account_id == t.account.c.id, t.identity.c.issuer == arrival.identity.issuer
    )
    query = select(t.account.c.id).where(alike | (t.account.c.email == value), ~connected)
    with db.read() as connection:
        return connection.scalar(query.limit(1)) is not None


def take_places(db: Database, account: Account, arrival: Arrival, now: datetime) -> list[Course]:
    """Takes each that is waiting for them, except where they have a rostered place or teach."""
    taken = []
    for course, placeholder in _waiting_places(db, arrival):
        with suppress(NotFound, Refused):
            with db.write() as connection:
                lock_course(connection, course)
                _take(connection, course, placeholder, account, arrival, now)
            taken.append(course)
    return taken


def _take(
    connection: Connection,
    course: Course,
    placeholder: int,
    account: Account,
    arrival: Arrival,
    now: datetime,
) -> None:
    place = select(t.membership.c.name).filter_by(course_id=course.id, account_id=placeholder)
    row = connection.execute(place.where(_names(arrival))).first()
    if row is None:  # staff have just edited it
        raise NotFound
    give_place(connection, course, placeholder, account)
    action = f"Took the place of {row.name} by single sign-on, as {arrival.value}."
    audit.record_own(connection, course, account, action, now)


def _waiting_places(db: Database, arrival: Arrival) -> list[tuple[Course, int]]:
    if not arrival.value:
        return []
    query = (
        select(*t.membership.c["course_id", "account_id"])
        .filter_by(role=Role.STUDENT, waiting=True, removed_at=None)
        .where(_names(arrival))
        .order_by(*t.membership.c["course_id", "account_id"])
    )
    with db.read() as connection:
        rows = connection.execute(query).all()
    return [(get_course(db, course_id), placeholder) for course_id, placeholder in rows]


def _names(arrival: Arrival) -> ColumnElement[bool]:
    """Case is ignored only in ASCII, so that a look-alike letter matches nobody else."""
    listed: ColumnElement[str] = t.membership.c[arrival.field]
    value = arrival.value
    if arrival.field == "student_id" and value.strip("0"):  # spreadsheets lose leading zeros
        listed, value = func.ltrim(listed, "0"), value.lstrip("0")
    return func.lower(listed) == value.lower() if value.isascii() else listed == value
