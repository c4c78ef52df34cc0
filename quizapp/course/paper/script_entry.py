"""Entering, correcting and withdrawing a student's script. Each is logged."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection, select

from quizapp.course import tables as t
from quizapp.course.answering import handing_in, standing
from quizapp.course.database import Database
from quizapp.course.grades import grading
from quizapp.course.grades.scores import EARNED
from quizapp.course.paper import script_rows
from quizapp.course.paper.papers import Paper
from quizapp.course.paper.scripts import Entry, Script, new_credits, read_script
from quizapp.course.paper.transcription import Marked
from quizapp.course.people import audit
from quizapp.course.people.accounts import take_turns
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Staff
from quizapp.course.points import as_points
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.problem_sets.timings import timing_on
from quizapp.course.refusals import Refused


class Overtaken(Refused):
    """The script has changed since the typist's page was made."""


def enter(
    db: Database,
    staff: Staff,
    problem_set: ProblemSet,
    student: Student,
    paper: Paper,
    marked: Sequence[Marked],
    version: str,
    now: datetime,
) -> str:
    """Stores a script, or corrects it, and says in words what the student has for the problems.

    A corrected answer is a further submission that replaces the last. A corrected number takes
    out what was stored, since those variants were never the student's.
    """
    timing = timing_on(db, problem_set.id, student.account_id)
    if timing.seconds_left(now) is not None:
        raise Refused(f"{student.name} is in a timed attempt at this set. Wait until it ends.")
    handing_in.mark_if_ended(db, timing, now)  # its drafts count before the paper ends it

    with db.write() as connection:
        old = _hold(connection, problem_set, student)
        _check_unchanged(connection, problem_set, paper)
        kept = old.entries if old.number == paper.number else {}
        changed = [each for each in marked if _differs(each, kept.get(each.printed.item.id))]
        if not changed:
            return _points(connection, problem_set, old.attempt_id)
        if version != old.version:
            raise Overtaken(
                f"Somebody has saved or marked paper {old.number} for {student.name} while you had "
                "this open, so yours was not saved. Save again to replace theirs."
                if old.number
                else "This entry was withdrawn while you had it open. Save again to restore it."
            )

        before = _points(connection, problem_set, old.attempt_id)
        attempt_id = old.attempt_id or script_rows.begin(connection, problem_set, student, now)
        variants = {item_id: entry.variant_id for item_id, entry in kept.items()}
        if not kept:
            variants = script_rows.issue(
                connection, problem_set, student, attempt_id, paper, old, now
            )
        for each in changed:
            item_id = each.printed.item.id
            script_rows.submit(connection, staff, variants[item_id], each, kept.get(item_id), now)
        standing.restate(connection, problem_set.id, [student.account_id])

        after = _points(connection, problem_set, attempt_id)
        what = f"paper {paper.number} of {problem_set.title}"
        if kept:
            changes = "; ".join(_changes(paper, changed, kept))
            action = f"Corrected {what}: {after} (was {before}). {changes}."
        elif old.number:
            action = f"Corrected the number to {what} (was {old.number}): {after} (was {before})."
            action += f" The answers were: {_in_words(old)}."
        else:
            action = f"Typed in {what}: {after}" + f" (was {before}, online)" * bool(old.online)
            action += "."
        audit.record(connection, staff, action, now, [student.account_id])
    return after


def withdraw(
    db: Database, staff: Staff, problem_set: ProblemSet, student: Student, now: datetime
) -> None:
    """Takes out a script that was typed for the wrong student. The log keeps its answers."""
    with db.write() as connection:
        old = _hold(connection, problem_set, student)
        if old.number is None:
            return
        before = _points(connection, problem_set, old.attempt_id)
        variant_ids = [entry.variant_id for entry in old.entries.values()]
        flags = t.flag.c.variant_id.in_(variant_ids)
        if connection.scalar(select(t.flag.c.id).where(flags, t.flag.c.resolved_at.is_(None))):
            raise Refused(f"{student.name} has flagged a problem on this paper. Reply to it first.")
        script_rows.remove(connection, old)
        standing.restate(connection, problem_set.id, [student.account_id])
        action = (
            f"Withdrew paper {old.number} of {problem_set.title}: "
            f"{_points(connection, problem_set, old.attempt_id)} (was {before}). "
            f"The answers were: {_in_words(old)}."
        )
        audit.record(connection, staff, action, now, [student.account_id])


def _hold(connection: Connection, problem_set: ProblemSet, student: Student) -> Script:
    """Makes other typists wait, and has any online submission that is under way judged again."""
    take_turns(connection, [student.account_id])
    attempt = select(t.attempt.c.id).filter_by(set_id=problem_set.id, account_id=student.account_id)
    held = grading.hold(connection, t.variant.c.attempt_id.in_(attempt))
    script = read_script(connection, problem_set, student)
    if script.number is None:
        grading.touch(connection, held)
    return script


def _check_unchanged(connection: Connection, problem_set: ProblemSet, paper: Paper) -> None:
    """Locked, so that a regrade or a discard either sees this script or is seen by it."""
    items = select(*t.item.c["id", "revision_id", "voided"]).filter_by(set_id=problem_set.id)
    rows = connection.execute(items.with_for_update(read=True))
    current = {id: (revision_id, tuple(voided)) for id, revision_id, voided in rows}
    for item in (each.item for each in paper.problems):
        if current[item.id] != (item.revision.id, item.voided):
            raise Refused(f"{item.title} has just been regraded. Save again.")
    there = select(t.paper.c.number).filter_by(set_id=problem_set.id, number=paper.number)
    if not connection.execute(there.with_for_update(read=True)).all():
        raise Refused(f"Paper {paper.number} has just been discarded.")


def _differs(new: Marked, old: Entry | None) -> bool:
    return old is None or new.answers != old.answers or bool(new_credits(new, old))


def _points(connection: Connection, problem_set: ProblemSet, attempt_id: int | None) -> str:
    """Before any override."""
    earned = select(EARNED, t.standing.c.pending).join_from(t.standing, t.item)
    earned = earned.where(t.standing.c.attempt_id == attempt_id, t.standing.c.tries_used > 0)
    rows = connection.execute(earned.where(~t.item.c.removed)).all()
    if not rows:
        return "no score"
    so_far = " so far" * any(row.pending for row in rows)
    return f"{as_points(sum(row[0] for row in rows))} of {problem_set.points} points{so_far}"


def _changes(paper: Paper, changed: Sequence[Marked], old: Mapping[int, Entry]) -> list[str]:
    changes = []
    for each in changed:
        problem, was = (
            f"Problem {paper.problems.index(each.printed) + 1}",
            old[each.printed.item.id],
        )
        for step, text in each.answers.items():
            if text != (before := was.answers.get(step, "")):
                changes.append(f"{problem}, {step}: {_quoted(text)} (was {_quoted(before)})")
        for step, percent in new_credits(each, was).items():
            mark = was.staff_marks.get(step)
            before = f"{mark.percent}%" if mark else "unmarked"
            changes.append(f"{problem}, {step}: {percent}% (was {before})")
    return changes


def _in_words(script: Script) -> str:
    def answers(entry: Entry) -> str:
        credits = {step: f" at {mark.percent}%" for step, mark in entry.staff_marks.items()}
        return ", ".join(
            f"{step} {_quoted(text)}{credits.get(step, '')}" for step, text in entry.answers.items()
        )

    return "; ".join(f"({n}) {answers(each)}" for n, each in enumerate(script.entries.values(), 1))


def _quoted(text: str) -> str:
    return f"“{text}”" if text else "blank"
