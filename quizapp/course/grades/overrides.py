"""Staff override a score, excuse a set, or take either back. The marks beneath are untouched."""

import re
from datetime import datetime
from decimal import Decimal

from sqlalchemy import insert

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.grades.adjustments import Kind
from quizapp.course.grades.reports import SetReport, Standing, report
from quizapp.course.grades.totals import add
from quizapp.course.lms import score_changes
from quizapp.course.people import audit
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Staff
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.course.refusals import Refused
from quizapp.course.text import folded, tidy

_NUMBER = r"\d{1,7}(?:\.\d{0,2})?|\.\d{1,2}"


def override(
    db: Database,
    staff: Staff,
    student: Student,
    problem_set: ProblemSet,
    item: Item | None,
    points: str,
    reason: str,
    now: datetime,
) -> None:
    """Sets the score on an item, or on the whole set, whatever is tried or regraded later."""
    whole, old = _as_it_stands(db, staff, student, problem_set, item, now)
    if item and (whole.override or whole.excusal):
        raise Refused("The whole set is overridden or excused. Remove that first.", "item")
    new, reason = _read_score(points, old.points), tidy(reason, "reason")
    if not (old.override and (old.earned, old.override.reason) == (new, reason)):
        change = f"Overrode {_name(problem_set, item)} from {_state(old)} to {new}/{old.points}"
        _append(db, staff, student, whole, old, Kind.OVERRIDE, new, reason, change, now)


def excuse(
    db: Database,
    staff: Staff,
    student: Student,
    problem_set: ProblemSet,
    reason: str,
    now: datetime,
) -> None:
    """Leaves the set out of the student's total. It replaces an override of the whole set."""
    whole, _ = _as_it_stands(db, staff, student, problem_set, None, now)
    reason = tidy(reason, "reason")
    if not (whole.excusal and whole.excusal.reason == reason):
        change = f"Excused {_name(problem_set, None)}, which was {_state(whole)}"
        _append(db, staff, student, whole, whole, Kind.EXCUSAL, Decimal(0), reason, change, now)


def remove_adjustment(
    db: Database,
    staff: Staff,
    student: Student,
    problem_set: ProblemSet,
    item: Item | None,
    now: datetime,
) -> None:
    """Lets the marks count again. The override or excusal stays in the history."""
    whole, old = _as_it_stands(db, staff, student, problem_set, item, now)
    if old.override or (item is None and whole.excusal):
        what = f"override ({_state(old)})" if old.override else "excusal"
        new = "not started" if old.marked is None else f"{old.marked}/{old.points}"
        change = f"Removed the {what} of {_name(problem_set, item)}, which is now {new}"
        _append(db, staff, student, whole, old, Kind.REMOVAL, Decimal(0), "", change, now)


def _as_it_stands(
    db: Database,
    staff: Staff,
    student: Student,
    problem_set: ProblemSet,
    item: Item | None,
    now: datetime,
) -> tuple[SetReport, SetReport | Standing]:
    (whole,) = report(db, staff.course, student.account_id, [problem_set], now, for_staff=True).sets
    if item is None:
        return whole, whole
    for standing in whole.standings:
        if standing.item.id == item.id:
            return whole, standing
    raise Refused("This student was not given that problem. Override the whole set.", "item")


def _append(
    db: Database,
    staff: Staff,
    student: Student,
    whole: SetReport,
    target: SetReport | Standing,
    kind: Kind,
    points: Decimal,
    reason: str,
    change: str,
    now: datetime,
) -> None:
    adjustment = insert(t.adjustment).values(
        set_id=whole.problem_set.id,
        account_id=student.account_id,
        item_id=target.item.id if isinstance(target, Standing) else None,
        kind=kind,
        hundredths=int(points * 100),
        out_of=int(target.points * 100),
        reason=reason,
        by_id=staff.account.id,
        at=now,
    )
    with db.write() as connection:
        connection.execute(adjustment)
        score_changes.note_set(connection, whole.problem_set.id)
        action = f"{change}. Reason: {reason}" if reason else f"{change}."
        audit.record(connection, staff, action, now, [student.account_id])


def _name(problem_set: ProblemSet, item: Item | None) -> str:
    return f"“{item.title}” in “{problem_set.title}”" if item else f"“{problem_set.title}”"


def _state(target: SetReport | Standing) -> str:
    if isinstance(target, SetReport) and target.excusal:
        return "excused"
    return "not started" if target.earned is None else f"{target.earned}/{target.points}"


def _read_score(typed: str, most: Decimal) -> Decimal:
    """Reads 8, 7,5 or 8/10."""
    match = re.fullmatch(rf"({_NUMBER})(?:/({_NUMBER}))?", folded(typed).replace(",", "."))
    if match and match[2] and Decimal(match[2]) != most:
        raise Refused(f"This is marked out of {most}, not {match[2]}.", "points")
    if not match or Decimal(match[1]) > most:
        raise Refused(f"Give from 0 to {most} points, to two decimals at most.", "points")
    return add([Decimal(match[1])])
