"""Inviting, changing and removing a course's staff."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people import audit, links
from quizapp.course.people.accounts import Account, Newcomer, Rank, add_account
from quizapp.course.people.courses import Course, Role, lock_course
from quizapp.course.people.links import Link, Purpose
from quizapp.course.people.roster import read_students, section_names
from quizapp.course.people.staff import Staff
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.text import alphabetical, tidy

ROLES = {Role.MARKER: "marker", Role.ASSISTANT: "teaching assistant", Role.INSTRUCTOR: "instructor"}


@dataclass(frozen=True)
class Post:
    role: Role
    sections: tuple[str, ...]  # none means all

    def __str__(self) -> str:
        if self.role is Role.INSTRUCTOR:
            return ROLES[self.role]
        return f"{ROLES[self.role]} for {', '.join(self.sections) or 'all sections'}"


@dataclass(frozen=True)
class Colleague:
    account_id: int
    name: str
    username: str
    post: Post


@dataclass(frozen=True)
class Invited:
    token_hash: str
    name: str
    post: Post
    expires_at: datetime


def colleagues(db: Database, course: Course) -> list[Colleague]:
    """Instructors first."""
    with db.read() as connection:
        return _colleagues(connection, course)


def get_colleague(db: Database, course: Course, account_id: int) -> Colleague:
    for colleague in colleagues(db, course):
        if colleague.account_id == account_id:
            return colleague
    raise NotFound


def invited(db: Database, course: Course, now: datetime) -> list[Invited]:
    query = select(t.link).filter_by(course_id=course.id, purpose=Purpose.STAFF)
    with db.read() as connection:
        rows = connection.execute(query.where(t.link.c.expires_at > now).order_by("expires_at"))
        return [
            Invited(row.token_hash, row.post["name"], _stored(row.post), row.expires_at)
            for row in rows
        ]


def offered_post(link: Link) -> Post:
    if link.post is None:
        raise NotFound
    return _stored(link.post)


def invite(
    db: Database, staff: Staff, name: str, role: str, sections: Collection[str], now: datetime
) -> str:
    name = tidy(name, "name")
    with db.write() as connection:
        post = _read_post(connection, staff.course, role, sections)
        audit.record(connection, staff, f"Invited {name} as {post}.", now)
        return links.issue(
            connection,
            Purpose.STAFF,
            now + links.INVITATION_LIFETIME,
            course_id=staff.course.id,
            issued_by=staff.account.id,
            post={"name": name, **vars(post)},
        )


def cancel_invitation(db: Database, staff: Staff, token_hash: str, now: datetime) -> None:
    found = [one for one in invited(db, staff.course, now) if one.token_hash == token_hash]
    if not found:
        raise Refused("That invitation has been used, cancelled or has expired.")
    with db.write() as connection:
        connection.execute(delete(t.link).filter_by(token_hash=token_hash))
        audit.record(connection, staff, f"Cancelled the invitation of {found[0].name}.", now)


def accept(db: Database, link: Link, who: Account | Newcomer, now: datetime) -> Account:
    """Gives a role in this course, and no rank on the site. If refused, the link stays good."""
    if link.course is None:
        raise NotFound
    post = offered_post(link)
    with db.write() as connection:
        lock_course(connection, link.course)
        links.spend(connection, link, Purpose.STAFF)
        account = (
            who if isinstance(who, Account) else add_account(connection, who, Rank.STUDENT, now)
        )
        place = {"course_id": link.course.id, "account_id": account.id}
        member = connection.execute(select(t.membership).filter_by(**place)).first()
        if member is None:
            values = {**place, **vars(post), "student_id": "", "joined_at": now}
            connection.execute(insert(t.membership).values(values))
        elif member.removed_at:
            theirs = update(t.membership).filter_by(**place)
            connection.execute(theirs.values(**vars(post), removed_at=None))
        elif member.role == Role.STUDENT:
            raise Refused(
                "You are a student in this course. Ask its instructor to remove you first."
            )
        else:
            raise Refused("You are on this course’s staff already. The link still works.")
        action = f"Joined the staff as {post}, with the username {account.username}."
        audit.record_own(connection, link.course, account, action, now)
    return account


def change(
    db: Database,
    staff: Staff,
    colleague: Colleague,
    role: str,
    sections: Collection[str],
    now: datetime,
) -> None:
    with db.write() as connection:
        post = _read_post(connection, staff.course, role, sections, colleague.post.sections)
        if post != colleague.post:
            _update(connection, staff.course, colleague, vars(post))
            action = f"Changed {colleague.name} from {colleague.post} to {post}."
            audit.record(connection, staff, action, now)


def remove(db: Database, staff: Staff, colleague: Colleague, now: datetime) -> None:
    with db.write() as connection:
        _update(connection, staff.course, colleague, {"removed_at": now})
        audit.record(connection, staff, f"Removed {colleague.name}, {colleague.post}.", now)


def _update(
    connection: Connection, course: Course, colleague: Colleague, values: dict[str, object]
) -> None:
    """Only an instructor hands out links, and they lapse when that person no longer is one."""
    lock_course(connection, course)
    theirs = update(t.membership).filter_by(course_id=course.id, account_id=colleague.account_id)
    connection.execute(theirs.values(values))
    if all(one.post.role is not Role.INSTRUCTOR for one in _colleagues(connection, course)):
        raise Refused("A course needs an instructor. Make somebody else one first.")
    issued = delete(t.link).filter_by(course_id=course.id, issued_by=colleague.account_id)
    connection.execute(issued.where(t.link.c.email.is_(None)))  # they never saw the mailed ones


def _colleagues(connection: Connection, course: Course) -> list[Colleague]:
    query = (
        select(*t.account.c["id", "name", "username"], *t.membership.c["role", "sections"])
        .join_from(t.account, t.membership)
        .filter_by(course_id=course.id, removed_at=None)
        .where(t.membership.c.role != Role.STUDENT)
    )
    found = [
        Colleague(row.id, row.name, row.username, _stored(row._asdict()))
        for row in connection.execute(query)
    ]
    return sorted(
        found, key=lambda one: (-list(ROLES).index(one.post.role), alphabetical(one.name))
    )


def _read_post(
    connection: Connection,
    course: Course,
    role: str,
    sections: Collection[str],
    held: Collection[str] = (),
) -> Post:
    if role not in ROLES:
        raise Refused("Choose a role.", "role")
    if role == Role.INSTRUCTOR:
        if sections:
            raise Refused("An instructor sees every section. Untick these.", "sections")
    elif not set(sections) <= {*section_names(read_students(connection, course)), *held}:
        raise Refused("Choose sections from the list.", "sections")
    return Post(Role(role), tuple(sorted(set(sections), key=alphabetical)))


def _stored(post: Mapping[str, Any]) -> Post:
    return Post(Role(post["role"]), tuple(post["sections"]))
