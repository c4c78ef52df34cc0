"""Importing a roster: what it would change, and changing it."""

import dataclasses
import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection, insert

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people import audit, places
from quizapp.course.people.accounts import add_placeholders
from quizapp.course.people.courses import Role, lock_course
from quizapp.course.people.places import Change
from quizapp.course.people.roster import Student, read_students, students
from quizapp.course.people.staff import Staff
from quizapp.course.refusals import Refused
from quizapp.course.text import alphabetical, folded

MAX_STUDENTS = 10_000

_IDENTIFIERS = ("student_id", "email", "login")

Key = tuple[str, str]


@dataclass(frozen=True)
class Entry:
    """A student as a roster lists them. What it does not give is empty."""

    row: int
    name: str = ""
    given_name: str = ""
    surname: str = ""
    student_id: str = ""
    email: str = ""
    login: str = ""
    section: str = ""  # as written
    sections: tuple[str, ...] = ()
    account_id: int | None = None  # where their place is known for certain, as to a linked LMS
    # The places that its LMS knows to be some user's.
    claimed: Collection[int] = dataclasses.field(default=(), compare=False, repr=False)

    def identifiers(self) -> list[Key]:
        return _identifiers(self)

    def rules_out(self, student: Student) -> bool:
        """Whether the place is another user's. Only a student ID shows a user to be remade."""
        if student.account_id not in self.claimed:
            return False
        shared = set(self.identifiers()) & set(_identifiers(student))
        return "student_id" not in dict(shared)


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
    found = _match(rostered, entries)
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
    alike = _lookalikes(self_joined, adds)
    return Plan(adds, changes, len(found) - len(changes), absent, alike, found)


def _match(rostered: list[Student], entries: Sequence[Entry]) -> dict[Entry, Student]:
    known = {
        key: student
        for student in sorted(rostered, key=lambda one: not one.removed)  # the enrolled win
        if student.rostered
        for key in _identifiers(student)
    }
    by_account = {student.account_id: student for student in rostered}
    found: dict[Entry, Student] = {}
    rows: dict[int, int] = {}
    for entry in entries:
        same = [known[key] for key in entry.identifiers() if key in known]
        same = [one for one in same if not entry.rules_out(one)]
        same = [one for one in same if not one.removed] or same[:1]
        if certain := by_account.get(entry.account_id or 0):
            same = [certain, *(one for one in same if not one.removed)]
        if not same:
            continue
        student = same[0]
        if other := next((one for one in same if one is not student), None):
            raise Refused(
                f"Row {entry.row} has details of two students, {student.name} and {other.name}. "
                "Mend the row, or edit one of them first."
            )
        renamed = entry.name and _name(entry) != _name(student)
        if renamed and not certain and _contradicts(entry, student):
            raise Refused(
                f"Row {entry.row}, {entry.name}, shares an ID, address or username with "
                f"{student.name} but seems to be somebody else. Mend the row, or edit them first."
            )
        if student.account_id in rows:
            raise Refused(
                f"Rows {rows[student.account_id]} and {entry.row} are both {student.name}."
            )
        found[entry], rows[student.account_id] = student, entry.row

    # Two systems' lists may have only names in common.
    namesakes = _index((_name(one), one) for one in rostered if one.account_id not in rows)
    rest = [entry for entry in entries if entry not in found and entry.name]
    listed = Counter(map(_name, rest))
    for entry in rest:
        same = [one for one in namesakes[_name(entry)][:20] if not _contradicts(entry, one)]
        same = [one for one in same if not entry.rules_out(one)]
        if len(same) == 1 and listed[_name(entry)] == 1:
            found[entry] = same[0]
        elif same:
            raise Refused(
                f"Row {entry.row}: more than one student is called {entry.name}. "
                "Add a column that tells them apart, such as the student ID."
            )
    return found


def _lookalikes(self_joined: list[Student], adds: list[Entry]) -> list[tuple[Entry, Student]]:
    """Pairs that nobody else resembles on either side."""
    typed = _index(
        (key, student)
        for student in self_joined
        for key in {
            *_identifiers(student),
            ("email", student.username),
            ("login", student.username),
            _name(student),
        }
    )
    pairs = []
    for entry in adds:
        alike = {one for key in (*entry.identifiers(), _name(entry)) for one in typed[key][:2]}
        alike = {one for one in alike if not entry.rules_out(one)}
        if len(alike) == 1:
            pairs.append((entry, alike.pop()))
    times = Counter(student.account_id for _, student in pairs)
    return [(entry, student) for entry, student in pairs if times[student.account_id] == 1]


def _index(pairs: Iterable[tuple[Key, Student]]) -> dict[Key, list[Student]]:
    index = defaultdict(list)
    for key, student in pairs:
        index[key].append(student)
    return index


def _identifiers(person: Entry | Student) -> list[Key]:
    values = ((field, getattr(person, field)) for field in _IDENTIFIERS)
    return [(field, places.comparable(field, value)) for field, value in values if value]


def _name(person: Entry | Student) -> Key:
    return "name", folded(alphabetical(person.name))


def _contradicts(entry: Entry, student: Student) -> bool:
    """Whether the surest identifier that both have differs."""
    theirs = dict(_identifiers(student))
    shared = (theirs[field] != value for field, value in entry.identifiers() if field in theirs)
    return next(shared, False)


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
