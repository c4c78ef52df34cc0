"""The one-time links by which rostered students take their places."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import (
    Connection,
    bindparam,
    delete,
    select,
    update,
)

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people import audit, links
from quizapp.course.people.accounts import Account, Newcomer, fill_placeholder
from quizapp.course.people.courses import Course, lock_course
from quizapp.course.people.links import Link, Purpose
from quizapp.course.people.placeholders import end_wait, give_place
from quizapp.course.people.roster import Student, read_students
from quizapp.course.people.staff import Staff
from quizapp.course.refusals import NotFound, Refused

LIFETIME = timedelta(days=30)
SENDING, SENT = "sending", "sent"

_GIVEN_UP = timedelta(hours=1)  # by when a server that was stopped while sending is assumed


@dataclass(frozen=True)
class Mailing:
    state: str  # SENDING, SENT, or why it failed
    at: datetime

    @property
    def failed(self) -> bool:
        return self.state not in (SENDING, SENT)


def invite_waiting(db: Database, staff: Staff, now: datetime) -> list[tuple[Student, str]]:
    """A new token for everybody who is waiting. Those handed out before still work."""
    with db.write() as connection:
        waiting = _waiting(connection, staff.course)
        if waiting:
            audit.record(connection, staff, f"Downloaded invitation links: {len(waiting)}.", now)
        return _issue(connection, staff, waiting, now, mailed=False)


def invite_again(db: Database, staff: Staff, student: Student, now: datetime) -> str:
    """A token that replaces all the student's earlier ones."""
    if not student.waiting or student.removed:
        raise Refused(f"{student.name} is not waiting for an invitation.")
    with db.write() as connection:
        connection.execute(delete(t.link).filter_by(account_id=student.account_id))
        place = {"course_id": staff.course.id, "account_id": student.account_id}
        connection.execute(
            update(t.membership).filter_by(**place).values(mailing=None, mailed_at=None)
        )
        audit.record(connection, staff, "Made a new invitation link.", now, [student.account_id])
        return _issue(connection, staff, [student], now, mailed=False)[0][1]


def invite_by_mail(
    db: Database, staff: Staff, now: datetime, only: Student | None = None
) -> list[tuple[Student, str]]:
    """Tokens to be mailed and never shown: one student's, or of all who have not been mailed."""
    with db.write() as connection:
        lock_course(connection, staff.course)
        waiting = _waiting(connection, staff.course)
        mailed = _mailings(connection, staff.course, now)
        if only:
            due = [one for one in waiting if one.account_id == only.account_id and one.email]
        else:
            due = unmailed(waiting, mailed)
        if due:
            ids = [student.account_id for student in due]
            _note(connection, staff.course, dict.fromkeys(ids, SENDING), now)
            audit.record(connection, staff, "Asked for an invitation to be mailed.", now, ids)
        return _issue(connection, staff, due, now, mailed=True)


def unmailed(students: Sequence[Student], mailed: Mapping[int, Mailing]) -> list[Student]:
    done = {account_id for account_id, mailing in mailed.items() if not mailing.failed}
    waiting = (one for one in students if one.waiting and not one.removed)
    return [one for one in waiting if one.email and one.account_id not in done]


def mailings(db: Database, course: Course, now: datetime) -> dict[int, Mailing]:
    with db.read() as connection:
        return _mailings(connection, course, now)


def note_mailings(db: Database, course: Course, states: Mapping[int, str], now: datetime) -> None:
    with db.write() as connection:
        _note(connection, course, states, now)


def accept_as_newcomer(db: Database, link: Link, person: Newcomer) -> Account:
    """If that is refused, the link stays good."""
    with db.write() as connection:
        course, placeholder = _spend(connection, link)
        end_wait(connection, course, placeholder)
        return fill_placeholder(connection, placeholder, person)


def accept(db: Database, link: Link, account: Account) -> None:
    with db.write() as connection:
        give_place(connection, *_spend(connection, link), account)


def _spend(connection: Connection, link: Link) -> tuple[Course, int]:
    if link.account is None or link.course is None:
        raise NotFound
    lock_course(connection, link.course)
    links.spend(connection, link, Purpose.STUDENT)
    return link.course, link.account.id


def _waiting(connection: Connection, course: Course) -> list[Student]:
    return [one for one in read_students(connection, course) if one.waiting and not one.removed]


def _issue(
    connection: Connection, staff: Staff, students: list[Student], now: datetime, *, mailed: bool
) -> list[tuple[Student, str]]:
    source = {"course_id": staff.course.id, "issued_by": staff.account.id}
    details = [
        {**source, "account_id": student.account_id, "email": student.email if mailed else None}
        for student in students
    ]
    tokens = links.issue_many(connection, Purpose.STUDENT, now + LIFETIME, details)
    return list(zip(students, tokens, strict=True))


def _mailings(connection: Connection, course: Course, now: datetime) -> dict[int, Mailing]:
    """Those whose links have yet to expire."""
    query = (
        select(*t.membership.c["account_id", "mailing", "mailed_at"])
        .filter_by(course_id=course.id)
        .where(t.membership.c.mailed_at > now - LIFETIME)
    )
    lost = "the site was stopped while sending"
    return {
        account_id: Mailing(lost if state == SENDING and now - at > _GIVEN_UP else state, at)
        for account_id, state, at in connection.execute(query)
    }


def _note(connection: Connection, course: Course, states: Mapping[int, str], now: datetime) -> None:
    theirs = update(t.membership).filter_by(course_id=course.id, account_id=bindparam("who"))
    rows = [{"who": who, "mailing": state, "mailed_at": now} for who, state in states.items()]
    connection.execute(theirs.filter_by(waiting=True), rows)
