"""A student flags a graded problem with a note, and staff reply."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, insert, select, update

from quizapp.course import tables as t
from quizapp.course.answering.work import Work
from quizapp.course.database import Database
from quizapp.course.notes import read_note
from quizapp.course.people import audit
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Staff, enrolled, their_student
from quizapp.course.refusals import NotFound, Refused

MAX_PER_VARIANT = 5
MAX_OPEN = 10  # for one student in one course


@dataclass(frozen=True)
class Flag:
    id: int
    variant_id: int
    account_id: int
    set_id: int
    set_title: str
    item_id: int
    removed: bool  # from its set
    title: str
    note: str
    raised_at: datetime
    reply: str | None
    resolver: str | None
    resolved_at: datetime | None


_FLAGS = (
    select(
        *t.flag.c["id", "variant_id"],
        *t.variant.c["account_id", "item_id"],
        *t.item.c["set_id", "removed"],
        t.problem_set.c.title.label("set_title"),
        t.revision.c.title,
        *t.flag.c["note", "raised_at", "reply"],
        t.account.c.name.label("resolver"),
        t.flag.c.resolved_at,
    )
    .select_from(t.flag)
    .join(t.variant, t.variant.c.id == t.flag.c.variant_id)
    .join(t.revision, t.revision.c.id == t.variant.c.revision_id)
    .join(t.item, t.item.c.id == t.variant.c.item_id)
    .join(t.problem_set, t.problem_set.c.id == t.item.c.set_id)
    .outerjoin(t.account, t.account.c.id == t.flag.c.resolved_by)
    .order_by(t.flag.c.id)
)
_IS_OPEN = t.flag.c.resolved_at.is_(None)


def raise_flag(db: Database, work: Work, typed: str, now: datetime) -> None:
    """Sending the same note again adds nothing."""
    if work.assignment is None:
        raise NotFound
    note, course_id = read_note(typed, "note"), work.assignment.course_id
    their_turn = select(t.membership).filter_by(course_id=course_id, account_id=work.account_id)
    theirs = (t.flag.c.course_id == course_id) & (t.variant.c.account_id == work.account_id)
    with db.write() as connection:
        connection.execute(their_turn.with_for_update())
        raised = _flags(connection, theirs)
        here = [flag for flag in raised if flag.variant_id == work.id]
        if any(flag.note == note and not flag.resolved_at for flag in here):
            return
        if len(here) >= MAX_PER_VARIANT:
            raise Refused(f"A problem takes {MAX_PER_VARIANT} flags at most. Ask staff in person.")
        if sum(not flag.resolved_at for flag in raised) >= MAX_OPEN:
            raise Refused(f"You have {MAX_OPEN} flags open in this course. Wait for a reply first.")
        values = {"course_id": course_id, "variant_id": work.id, "note": note, "raised_at": now}
        connection.execute(insert(t.flag), values)


def flags_on(db: Database, variant_id: int) -> list[Flag]:
    """The oldest first."""
    with db.read() as connection:
        return _flags(connection, t.flag.c.variant_id == variant_id)


def their_flags(db: Database, staff: Staff, *, resolved: bool) -> list[tuple[Flag, Student]]:
    """Open ones with the longest wait first, or resolved ones with the latest reply first."""
    students = {each.account_id: each for each in enrolled(db, staff)}
    which = (t.flag.c.course_id == staff.course.id) & (~_IS_OPEN if resolved else _IS_OPEN)
    with db.read() as connection:
        flags = _flags(connection, which)
    flags.sort(key=lambda flag: flag.resolved_at or flag.raised_at, reverse=resolved)
    return [(flag, students[flag.account_id]) for flag in flags if flag.account_id in students]


def their_flag(db: Database, staff: Staff, flag_id: int) -> tuple[Flag, Student]:
    with db.read() as connection:
        found = _flags(
            connection, (t.flag.c.course_id == staff.course.id) & (t.flag.c.id == flag_id)
        )
    if not found:
        raise NotFound
    return found[0], their_student(db, staff, found[0].account_id)


def resolve(db: Database, staff: Staff, flag_id: int, typed: str, now: datetime) -> None:
    """The first reply stands."""
    flag, _ = their_flag(db, staff, flag_id)
    reply = read_note(typed, "reply")
    this = t.flag.c.id == flag.id
    values = {"reply": reply, "resolved_by": staff.account.id, "resolved_at": now}
    with db.write() as connection:
        if connection.execute(update(t.flag).where(this, _IS_OPEN), values).rowcount:
            action = f"Resolved a flag on {flag.title} in {flag.set_title}."
            audit.record(connection, staff, action, now, [flag.account_id])
        elif (first := _flags(connection, this)[0]).reply != reply:
            raise Refused(f"{first.resolver} replied while you were writing. Yours was not sent.")


def _flags(connection: Connection, which: ColumnElement[bool]) -> list[Flag]:
    return [Flag(**row._asdict()) for row in connection.execute(_FLAGS.where(which))]
