"""Staff's changes to a student's place in a course: their details, and whether they are in it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, update

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.lms import score_changes
from quizapp.course.people import audit
from quizapp.course.people.accounts import read_email
from quizapp.course.people.courses import lock_course
from quizapp.course.people.links import Purpose
from quizapp.course.people.roster import Student, read_students, section_names
from quizapp.course.people.staff import Staff
from quizapp.course.problem_sets import mastery
from quizapp.course.refusals import Refused
from quizapp.course.text import folded, tidy

MAX_SECTIONS = 50  # for one person

IDENTIFIERS = ("student_id", "email", "login")  # the surest first
DETAILS = {
    "name": "name",
    "given_name": "first name",
    "surname": "last name",
    "student_id": "student ID",
    "email": "email",
    "login": "LMS username",
    "sections": "sections",
}


@dataclass(frozen=True)
class Change:
    old: Student
    new: Student

    @property
    def description(self) -> str:
        old, new = self.old, self.new
        sentences = []
        if old.removed != new.removed:
            sentences.append(f"{'Removed from' if new.removed else 'Restored to'} the course.")
        if new.rostered and not old.rostered:
            sentences.append("Confirmed as on the roster.")
        differences = [
            f"{label} from {_shown(getattr(old, field))} to {_shown(getattr(new, field))}"
            for field, label in DETAILS.items()
            if getattr(old, field) != getattr(new, field)
            and (old.name == new.name or field not in ("given_name", "surname"))
        ]
        if differences:
            sentences.append(f"Changed {'; '.join(differences)}.")
        return " ".join(sentences)


def edit_student(
    db: Database,
    staff: Staff,
    student: Student,
    now: datetime,
    *,
    name: str,
    student_id: str,
    email: str,
    login: str,
    sections: str,
    confirm: bool = False,
) -> None:
    """Changes what this course holds. The student's account is their own, and stays as it is."""
    new = replace(
        student,
        name=tidy(name, "name"),
        student_id=tidy(student_id, "student_id", required=False),
        email=read_email(email) if email.strip() else "",
        login=tidy(login, "login", required=False),
        rostered=student.rostered or confirm,
    )
    if new.name != student.name:
        kept = bool(student.surname) and new.name.endswith(f" {student.surname}")
        given = new.name.removesuffix(f" {student.surname}") if kept else ""
        new = replace(new, given_name=given, surname=student.surname if kept else "")
    with db.write() as connection:
        lock_course(connection, staff.course)
        everyone = read_students(connection, staff.course)
        if sections.strip() != ", ".join(student.sections):  # a section's name may hold a comma
            new = replace(new, sections=read_sections(sections, section_names(everyone)))
        _refuse_double(new, everyone)
        apply(connection, staff, [Change(student, new)], now)


def remove_student(db: Database, staff: Staff, student: Student, now: datetime) -> None:
    """Takes them out of the course and its gradebook. Their work is kept."""
    with db.write() as connection:
        apply(connection, staff, [Change(student, replace(student, removed=True))], now)


def restore_student(db: Database, staff: Staff, student: Student, now: datetime) -> None:
    restored = replace(student, removed=False)
    with db.write() as connection:
        lock_course(connection, staff.course)
        _refuse_double(restored, read_students(connection, staff.course))
        apply(connection, staff, [Change(student, restored)], now)


def apply(connection: Connection, staff: Staff, changes: Sequence[Change], now: datetime) -> None:
    """Stores and logs them. Invitations lapse on removal, or if they went to a wrong address."""
    changes = [change for change in changes if change.old != change.new]
    if not changes:
        return
    theirs = update(t.membership).filter_by(course_id=staff.course.id, account_id=bindparam("who"))
    connection.execute(
        theirs,
        [
            {field: getattr(new, field) for field in (*DETAILS, "rostered")}
            | {"who": new.account_id, "removed_at": now if new.removed else None}
            for new in (change.new for change in changes)
        ],
    )
    back = [each.new.account_id for each in changes if each.old.removed and not each.new.removed]
    mastery.credit_joining(connection, staff.course.id, back)
    if any(each.old.removed != each.new.removed for each in changes):
        score_changes.note_course(connection, staff.course.id)
    lapsed = [
        {"who": old.account_id}
        for old, new in ((change.old, change.new) for change in changes)
        if old.waiting and (new.removed or old.email not in ("", new.email))
    ]
    if lapsed:
        invitations = delete(t.link).filter_by(purpose=Purpose.STUDENT, account_id=bindparam("who"))
        connection.execute(invitations, lapsed)
        connection.execute(theirs.values(mailing=None, mailed_at=None), lapsed)
    actions = {change.old.account_id: change.description for change in changes}
    audit.record_each(connection, staff, actions, now)


def read_sections(typed: str, known: Collection[str]) -> tuple[str, ...]:
    """Names with commas between them. One that the course has takes the course's spelling."""
    spellings = {folded(name): name for name in known}
    parts = [typed] if folded(typed) in spellings else re.split("[,;]", typed)
    if len(parts) > MAX_SECTIONS:
        raise Refused(f"Name at most {MAX_SECTIONS} sections.", "sections")
    names = (tidy(part, "sections") for part in parts if part.strip())
    return tuple(dict.fromkeys(spellings.get(folded(name), name) for name in names))


def comparable(field: str, value: str) -> str:
    """An identifier without its letter case, or the leading zeros that spreadsheets lose."""
    return folded(value).lstrip("0") if field == "student_id" else folded(value)


def _refuse_double(student: Student, everyone: list[Student]) -> None:
    if not student.rostered or student.removed:
        return
    others = [one for one in everyone if one.rostered and not one.removed]
    for field in IDENTIFIERS:
        wanted = comparable(field, getattr(student, field))
        for other in others if wanted else ():
            same = comparable(field, getattr(other, field)) == wanted
            if same and other.account_id != student.account_id:
                raise Refused(f"{other.name} is on the roster with this {DETAILS[field]}.", field)


def _shown(value: str | tuple[str, ...]) -> str:
    text = value if isinstance(value, str) else ", ".join(value)
    return f"“{text}”" if text else "none"
