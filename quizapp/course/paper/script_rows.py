"""Stores a script as an ordinary attempt, variants, submissions and grades."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, delete, func, insert, select, update

from quizapp.course import tables as t
from quizapp.course.answering.judging import is_pending
from quizapp.course.grades import grading, written
from quizapp.course.paper.papers import Paper, Printed
from quizapp.course.paper.scripts import Entry, Script, new_credits
from quizapp.course.paper.transcription import Marked
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Staff
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.problems.refit import wording
from quizapp.course.refusals import Refused
from quizapp.engine.marks import Verdict

_UNTRIED = {"tries_used": 0, "score": 0, "solved": False, "pending": False}


def begin(connection: Connection, problem_set: ProblemSet, student: Student, now: datetime) -> int:
    ids = {"set_id": problem_set.id, "account_id": student.account_id}
    attempt = insert(t.attempt).values(**ids, started_at=now, finished_at=now)
    attempt_id: int = connection.execute(attempt.returning(t.attempt.c.id)).scalar_one()
    return attempt_id


def issue(
    connection: Connection,
    problem_set: ProblemSet,
    student: Student,
    attempt_id: int,
    paper: Paper,
    old: Script,
    now: datetime,
) -> dict[int, int]:
    """Gives the student this paper's problems in place of any others. The variants, by item."""
    order = [each.item.id for each in paper.problems]
    others = [item for item in problem_set.items if item.pool_id and item.id not in order]
    theirs = t.variant.c.attempt_id == attempt_id
    drafted = set(
        connection.scalars(
            select(t.variant.c.item_id).where(theirs, t.variant.c.draft_at.is_not(None))
        )
    )
    for item in others:
        if item.id in old.online | drafted:
            raise Refused(
                f"{student.name} answered {item.title} online, and paper {paper.number} drew "
                "another problem from its pool. Both cannot count, so give an override instead."
            )

    variants = {
        each.item.id: _add_variant(connection, student, attempt_id, each, now)
        for each in paper.problems
    }
    dropped = [item.id for item in others]
    unwanted = theirs & (
        t.variant.c.id.in_([entry.variant_id for entry in old.entries.values()])
        | t.variant.c.item_id.in_(dropped)
    )
    unwanted_rows = connection.execute(select(*t.variant.c["id", "item_id"]).where(unwanted)).all()
    for variant_id, item_id in unwanted_rows:  # a flag is often how a wrong number comes to light
        flags = update(t.flag).filter_by(variant_id=variant_id)
        connection.execute(flags.values(variant_id=variants.get(item_id, variants[order[0]])))
    _erase(connection, [row.id for row in unwanted_rows])

    _zero(connection, attempt_id)
    dealt = delete(t.standing).filter_by(attempt_id=attempt_id)
    connection.execute(dealt.where(t.standing.c.item_id.in_(order + dropped)))
    places = [{"item_id": id, "position": place} for place, id in enumerate(order)]
    connection.execute(insert(t.standing).values(attempt_id=attempt_id, **_UNTRIED), places)
    connection.execute(update(t.attempt).filter_by(id=attempt_id).values(paper_number=paper.number))
    return variants


def _add_variant(
    connection: Connection, student: Student, attempt_id: int, printed: Printed, now: datetime
) -> int:
    place = {"attempt_id": attempt_id, "item_id": printed.item.id}
    drawn = connection.scalar(select(func.max(t.variant.c.draw)).filter_by(**place)) or 0
    regraded = printed.revision != printed.item.revision
    values = {
        **place,
        "account_id": student.account_id,
        "revision_id": printed.item.revision.id,
        "draw": drawn + 1,
        "drawn_at": now,
        "tries_used": 0,
        "best_score": 0,
        "solved": False,
        "regrades": int(regraded),
        "givens": printed.original.given_json(),
        "key": printed.variant.key_json(),
    }
    variant_id: int = connection.execute(
        insert(t.variant).returning(t.variant.c.id), values
    ).scalar_one()
    if regraded:  # so that the wording on their paper stays readable
        reworded = wording(printed.original) != wording(printed.variant)
        record = {"revision_id": printed.revision.id, "reworded": reworded, "kept": False}
        connection.execute(insert(t.regraded).values(variant_id=variant_id, at=now), record)
    return variant_id


def submit(
    connection: Connection,
    staff: Staff,
    variant_id: int,
    new: Marked,
    old: Entry | None,
    now: datetime,
) -> None:
    """It is blind, as in an exam, so it replaces the entry before it and is no further try."""
    item, number = new.printed.item, old.try_number + 1 if old else 1
    values = {"variant_id": variant_id, "try_number": number, "answers": new.answers}
    submission = insert(t.submission).values(submitted_at=now, blind=True, on_paper=True)
    submission_id = connection.execute(submission.returning(t.submission.c.id), values).scalar_one()
    connection.execute(update(t.variant).filter_by(id=variant_id).values(tries_used=number))

    for step, percent in new_credits(new, old).items():
        comment = old.staff_marks[step].comment if old and step in old.staff_marks else ""
        mark = {"step": step, "percent": percent, "comment": comment, "marked_at": now}
        place = {"item_id": item.id, "submission_id": submission_id}
        connection.execute(insert(t.written_mark).values(marked_by=staff.account.id), place | mark)
    marking = new.marking
    if is_pending(marking):
        given = written.staff_marks(connection, item, t.variant.c.id == variant_id)
        for (_, step, text), each in given.items():
            if new.answers.get(step) == text and marking.steps[step].verdict is Verdict.PENDING:
                marking = written.with_mark(marking, step, each.percent, each.comment)

    if old:  # a typist's slip is no mistake of the student's
        connection.execute(delete(t.mistake_made).filter_by(submission_id=old.submission_id))
    markings = {submission_id: marking}
    grading.append_grades(connection, staff, markings, item.revision.id, "Typed from paper", now)


def remove(connection: Connection, old: Script) -> None:
    """Leaves the attempt as it was before the paper, or none if there was none."""
    _erase(connection, [entry.variant_id for entry in old.entries.values()])
    _zero(connection, old.attempt_id)

    attempt = t.attempt.c.id == old.attempt_id
    if connection.scalar(select(t.variant.c.id).filter_by(attempt_id=old.attempt_id).limit(1)):
        connection.execute(update(t.attempt).where(attempt).values(paper_number=None))
    else:
        connection.execute(delete(t.standing).filter_by(attempt_id=old.attempt_id))
        connection.execute(delete(t.attempt).where(attempt))


def _erase(connection: Connection, variant_ids: Sequence[int]) -> None:
    submissions = select(t.submission.c.id).where(t.submission.c.variant_id.in_(variant_ids))
    for table in (t.grade, t.mistake_made, t.written_mark):
        connection.execute(delete(table).where(table.c.submission_id.in_(submissions)))
    for table in (t.submission, t.regraded, t.example, t.flag):
        connection.execute(delete(table).where(table.c.variant_id.in_(variant_ids)))
    connection.execute(delete(t.variant).where(t.variant.c.id.in_(variant_ids)))


def _zero(connection: Connection, attempt_id: int | None) -> None:
    """`standing.restate` rewrites only the standings that still have a submission."""
    connection.execute(update(t.standing).filter_by(attempt_id=attempt_id), _UNTRIED)
