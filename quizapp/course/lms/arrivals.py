"""Gives a student who arrives from an LMS their one place in the linked course.

Details that match can claim a place that nobody has taken. They never open an account.
"""

import secrets
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, or_, select, update

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.lms import connections, score_changes
from quizapp.course.lms.contexts import Context
from quizapp.course.lms.launches import Launch, Message
from quizapp.course.people import audit
from quizapp.course.people.accounts import (
    ACCOUNTS,
    Account,
    Newcomer,
    Rank,
    account_from,
    add_account,
)
from quizapp.course.people.courses import Course, Role, lock_course
from quizapp.course.people.enrolment import MAX_STUDENTS
from quizapp.course.people.placeholders import give_place
from quizapp.course.people.places import comparable
from quizapp.course.people.roster import Student, read_students
from quizapp.course.problem_sets import mastery
from quizapp.course.refusals import Refused
from quizapp.course.text import alphabetical, folded

_IDENTIFIERS = ("student_id", "login", "email")  # the surest first
_REMOVED = "You were removed from this course in quizapp. Ask its instructor to restore you."
_RETURNING = (
    ACCOUNTS.join(t.lti_person)
    .join(t.lti_member, t.lti_member.c.account_id == t.account.c.id)
    .join(t.membership, t.membership.c.account_id == t.account.c.id)
    .where(t.lti_person.c.platform_id == bindparam("platform"))
    .where(t.lti_person.c.sub == bindparam("sub"), t.lti_member.c.sub == bindparam("sub"))
    .where(t.lti_member.c.context_id == bindparam("context"))
    .where(t.membership.c.course_id == bindparam("course"), t.membership.c.removed_at.is_(None))
)


class Unproved(Exception):
    """They may have an account. If it holds their place on the roster, they have to prove it."""

    def __init__(self, *, required: bool) -> None:
        self.required = required


def admit(
    db: Database,
    launch: Launch,
    context: Context,
    now: datetime,
    *,
    proved: Account | None = None,
    new: bool | None = None,
) -> Account:
    """`proved` is an account that they have signed in to and say is theirs.

    `new` is true on their word that they have none, and false if they seem to have one anyway.
    If they are refused, or have to be asked, nothing changes.
    """
    course, message = context.course, launch.message
    if proved is None:
        who = {"platform": launch.platform.id, "sub": message.sub}
        where = {"context": context.id, "course": course.id}
        with db.read() as connection:
            if row := connection.execute(_RETURNING, who | where).first():
                return account_from(row)

    with db.write() as connection:
        lock_course(connection, course)
        if proved:
            connections.connect(connection, launch, proved)
        accounts = {one.id: one for one in connections.accounts_of(connection, launch)}
        theirs = select(t.membership).filter_by(course_id=course.id)
        held = connection.execute(theirs.where(t.membership.c.account_id.in_(accounts))).all()
        own = next((row for row in held if row.removed_at is None), None)
        if own and own.role != Role.STUDENT:
            return accounts[own.account_id]

        everyone = read_students(connection, course)
        known = connections.known_in(connection, course)[launch.platform.id]
        synced = {account_id for sub, account_id in known if sub == message.sub}
        others = {account_id for sub, account_id in known if sub != message.sub}
        unclaimed = [one for one in everyone if one.account_id not in others]
        place = _place(connection, message, synced, everyone, unclaimed)
        if own is None and (held or (place and place.removed)):
            raise Refused(_REMOVED)
        if own is None and place and not place.waiting:
            raise Unproved(required=True)
        account = accounts[own.account_id] if own else proved or next(iter(accounts.values()), None)
        if account is None and new is None:
            new = not _may_have_account(connection, message, place, unclaimed)
        if account is None and not new:
            raise Unproved(required=False)

        if place and place.waiting and not place.removed and not (own and own.rostered):
            account = _take(connection, course, place, account, now)
        elif own and account:
            if not own.rostered and place is None:
                _vouch(connection, course, account, message)
        elif len(everyone) >= MAX_STUDENTS:
            raise Refused(f"A course holds at most {MAX_STUDENTS:,} students.")
        else:
            account = _enrol(connection, course, account, message, now)
        connections.connect(connection, launch, account)
        _note_member(connection, context, message, account)
        action = f"Arrived from {launch.platform.name} as {message.name or message.sub}."
        audit.record_own(connection, course, account, action, now)
    return account


def _place(
    connection: Connection,
    message: Message,
    synced: set[int],
    everyone: list[Student],
    unclaimed: list[Student],
) -> Student | None:
    """Their place on the roster: as it was synced, or else by an identifier, or else by name."""
    if found := [one for one in everyone if one.account_id in synced and one.rostered]:
        return max(found, key=lambda one: (not one.removed, one.waiting))

    def agreements(student: Student) -> list[bool]:
        pairs = ((f, getattr(student, f), getattr(message, f)) for f in _IDENTIFIERS)
        return [comparable(f, a) == comparable(f, b) for f, a, b in pairs if a and b]

    def same_name(student: Student) -> bool:
        return folded(alphabetical(student.name)) == folded(alphabetical(message.name))

    rostered = [(one, agreements(one)) for one in unclaimed if one.rostered]
    alike = [(one, has) for one, has in rostered if any(has) and (has[0] or same_name(one))]
    if alike:
        return max(alike, key=lambda pair: (not pair[0].removed, pair[1]))[0]
    # People can rename themselves in some LMSs, so a name claims only a place that holds nothing.
    namesakes = [one for one, has in rostered if not has and same_name(one) and not one.removed]
    if len(namesakes) == 1 and namesakes[0].waiting and _is_bare(connection, namesakes[0]):
        return namesakes[0]
    return None


def _is_bare(connection: Connection, student: Student) -> bool:
    tables = t.attempt, t.adjustment, t.extension, t.accommodation
    holds = (exists().where(table.c.account_id == student.account_id) for table in tables)
    return not connection.scalar(select(or_(*holds)))


def _may_have_account(
    connection: Connection, message: Message, place: Student | None, unclaimed: list[Student]
) -> bool:
    """Here under details that prove nothing, or in another course under these."""
    active = [one for one in unclaimed if not one.waiting and not one.removed]
    if any(place is None or not one.rostered for one in active):
        return True
    names = [folded(text) for text in (message.email, message.login) if text]
    given = {field: text.lower() for field in _IDENTIFIERS if (text := getattr(message, field))}
    if not given:
        return False
    account = exists().where(t.account.c.username.in_(names) | t.account.c.email.in_(names))
    same = (func.lower(t.membership.c[field]) == text for field, text in given.items())
    member = exists().where(~t.membership.c.waiting, or_(*same))
    return bool(connection.scalar(select(account | member)))


def _take(
    connection: Connection, course: Course, place: Student, account: Account | None, now: datetime
) -> Account:
    account = account or add_account(connection, _newcomer(place.name), Rank.STUDENT, now)
    give_place(connection, course, place.account_id, account)
    return account


def _enrol(
    connection: Connection, course: Course, account: Account | None, message: Message, now: datetime
) -> Account:
    account = account or add_account(connection, _newcomer(message.name), Rank.STUDENT, now)
    key = {"course_id": course.id, "account_id": account.id}
    values = {**key, **_details(message), "role": Role.STUDENT, "joined_at": now}
    connection.execute(insert(t.membership).values(values))
    mastery.credit_joining(connection, course.id, [account.id])
    return account


def _vouch(connection: Connection, course: Course, account: Account, message: Message) -> None:
    """The LMS's details replace what they typed on joining by code, so that rosters find them."""
    if any(getattr(message, field) for field in _IDENTIFIERS):
        details = {k: v for k, v in _details(message).items() if v or k == "student_id"}
        theirs = update(t.membership).filter_by(course_id=course.id, account_id=account.id)
        connection.execute(theirs.values(details))


def _details(message: Message) -> dict[str, object]:
    given = {field: getattr(message, field) for field in (*_IDENTIFIERS, "given_name", "surname")}
    return {**given, "name": message.name or None, "rostered": True}


def _newcomer(name: str) -> Newcomer:
    """With no password, and a username that takes nobody's."""
    username = f"lms-{secrets.token_hex(6)}"
    return Newcomer(name or f"Student {username}", username, None)


def _note_member(
    connection: Connection, context: Context, message: Message, account: Account
) -> None:
    row = {"context_id": context.id, "sub": message.sub, "account_id": account.id}
    if connection.execute(select(t.lti_member).filter_by(**row)).first() is None:
        either = (t.lti_member.c.sub == message.sub) | (t.lti_member.c.account_id == account.id)
        connection.execute(delete(t.lti_member).filter_by(context_id=context.id).where(either))
        connection.execute(insert(t.lti_member).values(row))
        score_changes.note_course(connection, context.course.id)
