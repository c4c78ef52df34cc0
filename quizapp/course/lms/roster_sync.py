"""Brings a course's roster into line with its LMS courses, by the rules of any other roster."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, insert, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.lms import connections, score_changes
from quizapp.course.people import audit, enrolment
from quizapp.course.people.courses import Course, Role, lock_course
from quizapp.course.people.enrolment import Entry, Imported, Plan
from quizapp.course.people.places import comparable
from quizapp.course.people.roster import Student, read_students
from quizapp.course.people.staff import Staff
from quizapp.course.refusals import Refused


@dataclass(frozen=True)
class Source:
    """A linked LMS course."""

    context_id: int
    platform_id: int
    title: str
    platform: str
    enabled: bool
    memberships_url: str | None


@dataclass(frozen=True)
class Member:
    """A student as an LMS course lists them. What it withholds is empty."""

    context_id: int
    sub: str
    name: str = ""
    given_name: str = ""
    surname: str = ""
    student_id: str = ""
    email: str = ""


@dataclass(frozen=True)
class Preview:
    entries: list[Entry]
    skipped: list[tuple[int, str]]  # by row, with why
    plan: Plan
    pairs: list[tuple[Entry, Student]]  # students here whom the LMS's list is the first to match


_SOURCES = (
    select(*t.lti_context.c["id", "platform_id", "title"], *t.lti_platform.c["name", "enabled"])
    .add_columns(t.lti_context.c.memberships_url)
    .join_from(t.lti_context, t.lti_platform)
    .where(t.lti_context.c.course_id == bindparam("course"))
    .order_by(t.lti_context.c.id)
)
_MEMBERS = (
    select(t.lti_member).join(t.lti_context).where(t.lti_context.c.course_id == bindparam("course"))
)
_STAFF = select(t.membership.c.account_id).where(
    t.membership.c.course_id == bindparam("course"), t.membership.c.role != Role.STUDENT
)
_FORGET = delete(t.lti_member).where(
    t.lti_member.c.context_id == bindparam("context_id"),
    (t.lti_member.c.sub == bindparam("sub"))
    | (t.lti_member.c.account_id == bindparam("account_id")),
)


def sources(db: Database, course: Course) -> list[Source]:
    with db.read() as connection:
        return [Source(*row) for row in connection.execute(_SOURCES, {"course": course.id})]


def preview(db: Database, staff: Staff, members: Sequence[Member]) -> Preview:
    with db.read() as connection:
        listed, skipped = _entries(connection, staff.course, members)
        stored = _stored(connection, staff.course)
    plan = enrolment.plan_import(db, staff, list(listed))
    pairs = [
        (entry, student)
        for entry, student in plan.found.items()
        if any((one.context_id, one.sub, student.account_id) not in stored for one in listed[entry])
    ]
    return Preview(list(listed), skipped, plan, pairs)


def sync(
    db: Database,
    staff: Staff,
    members: Sequence[Member],
    previewed: str,
    now: datetime,
    *,
    drop: bool = False,
    match: bool = False,
) -> Imported:
    """Also records whose score goes to which of the LMS's users. That signs nobody in."""
    with db.write() as connection:
        lock_course(connection, staff.course)
        listed, _ = _entries(connection, staff.course, members)
        done, accounts = enrolment.carry_out(
            connection, staff, list(listed), previewed, now, drop=drop, match=match
        )
        stored = _stored(connection, staff.course)
        new = [
            {"context_id": one.context_id, "sub": one.sub, "account_id": accounts[entry]}
            for entry, same in listed.items()
            for one in same
            if (one.context_id, one.sub, accounts[entry]) not in stored
        ]
        if new:
            connection.execute(_FORGET, new)
            connection.execute(insert(t.lti_member), new)
            score_changes.note_course(connection, staff.course.id)
            action = f"Synced the roster with the LMS. Students newly matched: {len(new)}."
            audit.record(connection, staff, action, now)
    return done


def _stored(connection: Connection, course: Course) -> set[tuple[int, str, int]]:
    rows = connection.execute(_MEMBERS, {"course": course.id})
    return {(row.context_id, row.sub, row.account_id) for row in rows}


def _entries(
    connection: Connection, course: Course, members: Sequence[Member]
) -> tuple[dict[Entry, list[Member]], list[tuple[int, str]]]:
    """One entry for each person, in however many LMS courses, and the rows that are skipped."""
    ours = {"course": course.id}
    platform_of = {row.id: row.platform_id for row in connection.execute(_SOURCES, ours)}
    staff = set(connection.scalars(_STAFF, ours))
    users = connections.known_in(connection, course)
    known = {(id, sub): account for id, pairs in users.items() for sub, account in pairs}
    claimed = {id: frozenset(account for _, account in users[id]) for id in platform_of.values()}
    people: dict[tuple[int, str], list[Member]] = defaultdict(list)
    for member in members:
        if member.context_id not in platform_of:
            raise Refused("That LMS course is no longer linked. Fetch the roster again.")
        people[platform_of[member.context_id], member.sub].append(member)

    listed, skipped = {}, []
    for row, (who, same) in enumerate(people.items(), 1):
        one = same[0]
        details = one.name, one.given_name, one.surname, one.student_id, one.email
        if known.get(who) in staff:
            skipped.append((row, f"{one.name or 'Somebody'} is on this course’s staff."))
        elif who in known or one.name or one.email:
            listed[Entry(row, *details, account_id=known.get(who), claimed=claimed[who[0]])] = same
        else:
            skipped.append((row, "The LMS withholds this student’s name and address."))
    shared = Counter(key for entry in listed for key in entry.identifiers())
    addressed = {
        comparable("email", one.email): one
        for one in read_students(connection, course)
        if one.email and not one.removed
    }

    def distinct(entry: Entry) -> Entry:
        """Without an ID or address that two of the LMS's users have, which identifies neither."""
        doubled = {field for field, value in entry.identifiers() if shared[field, value] > 1}
        holder = addressed.get(comparable("email", entry.email))
        if holder and holder.account_id != entry.account_id and entry.rules_out(holder):
            doubled.add("email")
        return replace(
            entry,
            name=entry.name or (entry.email if "email" in doubled else ""),
            student_id="" if "student_id" in doubled else entry.student_id,
            email="" if "email" in doubled else entry.email,
        )

    return {distinct(entry): same for entry, same in listed.items()}, skipped
