"""Importing a roster: what it would change, and changing it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection, insert

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people import audit, matching, places
from quizapp.course.people.accounts import add_placeholders
from quizapp.course.people.courses import Role, lock_course
from quizapp.course.people.matching import Entry as Entry
from quizapp.course.people.places import Change
from quizapp.course.people.roster import Student, read_students, students
from quizapp.course.people.staff import Staff
from quizapp.course.refusals import Refused

MAX_STUDENTS = 10_000


@dataclass(frozen=True)
class Plan:
    adds: list[Entry]
    changes: list[Change]
    unchanged: int
    absent: list[Student]  # rostered before, and not listed now
    lookalikes: list[tuple[Entry, Student]]  # of the adds, those like somebody who joined by code
    found: Mapping[Entry, Student]

    @property
    def is_empty(self) -> bool:
        return not (self.adds or self.changes or self.absent)

    @property
    def fingerprint(self) -> str:
        """Differs if anybody else would be added, changed, matched or dropped."""
        effects = (
            [entry.row for entry in self.adds],
            [(change.old.account_id, change.description) for change in self.changes],
            [student.account_id for student in self.absent],
            [(entry.row, student.account_id) for entry, student in self.lookalikes],
            [(entry.row, student.account_id) for entry, student in self.found.items()],
        )
        return hashlib.sha256(repr(effects).encode()).hexdigest()


@dataclass(frozen=True)
class Imported:
    added: int
    changed: int
    dropped: int


def plan_import(db: Database, staff: Staff, entries: Sequence[Entry]) -> Plan:
    return _plan(students(db, staff.course), entries)


def import_roster(
    db: Database,
    staff: Staff,
    entries: Sequence[Entry],
    previewed: str,
    now: datetime,
    *,
    drop: bool = False,
    match: bool = False,
) -> Imported:
    """Does what the plan with the fingerprint `previewed` showed, or nothing."""
    with db.write() as connection:
        return carry_out(connection, staff, entries, previewed, now, drop=drop, match=match)[0]


def carry_out(
    connection: Connection,
    staff: Staff,
    entries: Sequence[Entry],
    previewed: str,
    now: datetime,
    *,
    drop: bool,
    match: bool,
) -> tuple[Imported, dict[Entry, int]]:
    """`import_roster` within a transaction. It also gives each entry's account."""
    lock_course(connection, staff.course)
    plan = _plan(read_students(connection, staff.course), entries)
    if plan.fingerprint != previewed:
        raise Refused("The class has changed since that preview. Nothing more was imported.")
    matches = dict(plan.lookalikes if match else [])
    adds = [entry for entry in plan.adds if entry not in matches]
    changes = plan.changes + [Change(old, _updated(old, entry)) for entry, old in matches.items()]
    drops = [Change(old, replace(old, removed=True)) for old in plan.absent if drop]
    accounts = dict(zip(adds, _add(connection, staff, adds, now), strict=True))
    accounts |= {entry: one.account_id for entry, one in {**plan.found, **matches}.items()}
    places.apply(connection, staff, changes + drops, now)
    return Imported(len(adds), len(changes), len(drops)), accounts


def _plan(everyone: list[Student], entries: Sequence[Entry]) -> Plan:
    """Only rostered students are matched: what the others typed about themselves proves nothing."""
    certain = {entry.account_id for entry in entries}
    rostered = [one for one in everyone if one.rostered or one.account_id in certain]
    found = matching.match(rostered, entries)
    adds = [entry for entry in entries if entry not in found]
    if len(everyone) + len(adds) > MAX_STUDENTS:
        raise Refused(f"A course holds at most {MAX_STUDENTS:,} students.")
    listed = {student.account_id for student in found.values()}
    updates = (Change(old, _updated(old, entry)) for entry, old in found.items())
    changes = [change for change in updates if change.old != change.new]
    absent = [one for one in rostered if not one.removed and one.account_id not in listed]
    self_joined = [
        one for one in everyone if not (one.rostered or one.removed or one.account_id in certain)
    ]
    alike = matching.lookalikes(self_joined, adds)
    return Plan(adds, changes, len(found) - len(changes), absent, alike, found)


def _updated(student: Student, entry: Entry) -> Student:
    """A roster blanks nothing, and an id that a spreadsheet has stripped keeps its zeros.

    It does not vouch for an id that the student typed, which may be a classmate's.
    """
    if not student.rostered:
        student = replace(student, student_id="")
    new = replace(student, removed=False, rostered=True)
    if entry.name and (entry.name != student.name or entry.surname):
        new = replace(new, name=entry.name, given_name=entry.given_name, surname=entry.surname)
    stripped = entry.student_id == student.student_id.lstrip("0")
    return replace(
        new,
        student_id=entry.student_id if entry.student_id and not stripped else student.student_id,
        email=entry.email or student.email,
        login=entry.login or student.login,
        sections=entry.sections or student.sections,
    )


def _add(connection: Connection, staff: Staff, entries: list[Entry], now: datetime) -> list[int]:
    if not entries:
        return []
    names = [entry.name or entry.email or entry.login for entry in entries]
    ids = add_placeholders(connection, names, now)
    shared = {"course_id": staff.course.id, "role": Role.STUDENT, "joined_at": now}
    rows = [
        {field: getattr(entry, field) for field in places.DETAILS}
        | {**shared, "account_id": id, "name": name, "rostered": True, "waiting": True}
        for entry, id, name in zip(entries, ids, names, strict=True)
    ]
    connection.execute(insert(t.membership), rows)
    audit.record(connection, staff, "Added to the course from a roster.", now, ids)
    return list(ids)
