"""Getting back into an account whose password is forgotten, or whose sign-on has changed."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, select, update

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people import audit, links, sign_ins
from quizapp.course.people.accounts import (
    ACCOUNTS,
    Account,
    Identity,
    Rank,
    account_from,
    add_identity,
    hash_password,
    read_email,
    read_username,
)
from quizapp.course.people.courses import Role
from quizapp.course.people.links import Link, Purpose
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Staff
from quizapp.course.refusals import NotFound, Refused

RESET_LIFETIME = timedelta(days=1)
MAILED_LIFETIME = timedelta(hours=1)
MAX_LETTERS = 3  # of each kind for one account, in the time for which guesses are counted
MAX_ACCOUNTS = 5  # that are mailed about when they share an address

_OPENERS = t.identity, t.lti_person  # the ways into an account that need no password


def offer_reset(db: Database, account: Account, now: datetime) -> str:
    """For whoever runs the site. The old password works until the link is used."""
    if account.is_placeholder:
        raise NotFound
    with db.write() as connection:
        connection.execute(delete(t.link).filter_by(account_id=account.id, purpose=Purpose.RESET))
        return links.issue(connection, Purpose.RESET, now + RESET_LIFETIME, account_id=account.id)


def offer_student_reset(db: Database, staff: Staff, student: Student, now: datetime) -> str:
    """Replaces any earlier link from this course."""
    theirs = {"account_id": student.account_id, "course_id": staff.course.id}
    with db.write() as connection:
        if not _only_studies(connection, **theirs):
            raise Refused(
                f"You cannot reset {student.name}’s password: only that of an enrolled student "
                "whose account is used in no other course and is not connected to single "
                "sign-on or an LMS. The site’s administrator can."
            )
        connection.execute(delete(t.link).filter_by(**theirs, purpose=Purpose.RESET))
        audit.record(connection, staff, "Made a password reset link.", now, [student.account_id])
        return links.issue(
            connection, Purpose.RESET, now + RESET_LIFETIME, **theirs, issued_by=staff.account.id
        )


def resets_to_mail(db: Database, typed: str, now: datetime) -> list[tuple[Account, str, str]]:
    """Each account with this username or proved address, with that address and a token."""
    wanted = read_username(typed)
    query = (
        ACCOUNTS.add_columns(t.account.c.email)
        .where(t.account.c.email.is_not(None))
        .where((t.account.c.username == wanted) | (t.account.c.email == wanted))
    )
    with db.read() as connection:
        rows = connection.execute(query.order_by(t.account.c.id).limit(MAX_ACCOUNTS)).all()
    resets = []
    for row in rows:
        with db.write() as connection:
            if sign_ins.count_try(connection, f"reset {row.id}", now) <= MAX_LETTERS:
                end = now + MAILED_LIFETIME
                token = links.issue(
                    connection, Purpose.RESET, end, account_id=row.id, email=row.email
                )
                resets.append((account_from(row), row.email, token))
    return resets


def reset_password(db: Database, link: Link, password: str) -> Account:
    password_hash = hash_password(password)
    with db.write() as connection:
        return _reset(connection, link, password_hash)


def reset_identity(db: Database, link: Link, identity: Identity) -> Account:
    """Makes single sign-on the way in, in place of the password and any earlier identity."""
    with db.write() as connection:
        account = _reset(connection, link, None)
        connection.execute(delete(t.identity).filter_by(account_id=account.id))
        add_identity(connection, account.id, identity)
    return account


def proved_address(db: Database, account: Account) -> str | None:
    with db.read() as connection:
        address: str | None = connection.scalar(select(t.account.c.email).filter_by(id=account.id))
    return address


def claim_address(
    db: Database, account: Account, typed: str, now: datetime, arrived_by: Link | None = None
) -> str | None:
    """The token to mail there, or none if the address is proved by the link that they came by.

    The owner must name the address too, or staff could mail an invitation to themselves, pass it
    on, and reset the password ever after.
    """
    address = read_email(typed)
    with db.write() as connection:
        if arrived_by and arrived_by.email == address:
            _set_address(connection, account, address)
            return None
        if sign_ins.count_try(connection, f"address {account.id}", now) > MAX_LETTERS:
            raise Refused(f"Wait {sign_ins.GUESS_MINUTES} minutes before asking for more mail.")
        connection.execute(delete(t.link).filter_by(account_id=account.id, purpose=Purpose.ADDRESS))
        end = now + RESET_LIFETIME
        return links.issue(connection, Purpose.ADDRESS, end, account_id=account.id, email=address)


def prove_address(db: Database, link: Link, account: Account) -> None:
    """Needs the account's own sign-in, so that a mistyped address gives a stranger nothing."""
    if link.account != account:
        raise Refused("This link is for another account. Sign out, and open it again.")
    with db.write() as connection:
        links.spend(connection, link, Purpose.ADDRESS)
        _set_address(connection, account, link.email)


def _reset(connection: Connection, link: Link, password_hash: str | None) -> Account:
    if link.account is None:
        raise NotFound(links.SPENT)
    links.spend(connection, link, Purpose.RESET)
    if link.course and not _only_studies(connection, link.account.id, link.course.id):
        raise NotFound(links.SPENT)
    sign_ins.replace_password(connection, link.account, password_hash)
    if link.email is None:  # whoever had the account before may have left themselves a way in
        _set_address(connection, link.account, None)
        for opener in _OPENERS:
            connection.execute(delete(opener).filter_by(account_id=link.account.id))
    return link.account


def _set_address(connection: Connection, account: Account, address: str | None) -> None:
    connection.execute(update(t.account).filter_by(id=account.id).values(email=address))
    connection.execute(delete(t.link).filter_by(account_id=account.id, purpose=Purpose.RESET))


def _only_studies(connection: Connection, account_id: int, course_id: int) -> bool:
    """Whether all that the account can reach is its place here. A course it has left counts.

    One that single sign-on or an LMS opens will reach other courses without its password.
    """
    for opener in _OPENERS:
        if connection.execute(select(opener).filter_by(account_id=account_id)).first():
            return False
    rank = connection.scalar(select(t.account.c.rank).filter_by(id=account_id))
    places = select(*t.membership.c["course_id", "role", "removed_at", "waiting"])
    held = [tuple(row) for row in connection.execute(places.filter_by(account_id=account_id))]
    return rank == Rank.STUDENT and held == [(course_id, Role.STUDENT, None, False)]
