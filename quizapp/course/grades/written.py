"""The marks that staff give to written answers."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal

from sqlalchemy import ColumnElement, Connection, insert, select

from quizapp.course import tables as t
from quizapp.course.answering import standing
from quizapp.course.database import Database
from quizapp.course.grades import grading
from quizapp.course.notes import read_note
from quizapp.course.people import audit
from quizapp.course.people.staff import Staff
from quizapp.course.points import as_points
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.course.refusals import Refused
from quizapp.engine.marks import Marking, Verdict
from quizapp.engine.problem import Problem


@dataclass(frozen=True)
class StaffMark:
    id: int
    percent: int
    comment: str
    marker: str
    at: datetime


@dataclass(frozen=True)
class Answer:
    """A try's text for one step. Its mark is shared by the variant's tries with that text."""

    submission_id: int
    variant_id: int
    account_id: int
    try_number: int
    step: str
    text: str
    mark: StaffMark | None


@dataclass(frozen=True)
class Judgement:
    """What a marker gives, and the id of the mark that their page showed, if it showed one."""

    percent: int
    comment: str
    replaces: str = ""


def worth(item: Item, problem: Problem, step: str) -> Decimal:
    """A step's points, to the nearest hundredth."""
    share = problem.steps[step].weight / sum(each.weight for each in problem.asked)
    return as_points(round(int(item.points * 100) * share))


def read_credit(typed: str) -> int:
    found = re.fullmatch(r"\s*(\d{1,3})\s*%?\s*", typed)
    if not found or int(found[1]) > 100:
        raise Refused("Give a whole percentage from 0 to 100, such as 50 for half.", "credit")
    return int(found[1])


def mark_answer(
    db: Database,
    staff: Staff,
    problem_set: ProblemSet,
    item: Item,
    answer: Answer,
    given: Judgement,
    now: datetime,
) -> None:
    """Refuses to replace a mark that the marker has not seen. The same mark again adds nothing."""
    percent, comment = given.percent, read_note(given.comment, "comment", required=False)
    this = t.variant.c.id == answer.variant_id
    theirs = (t.variant.c.account_id == answer.account_id) & (t.variant.c.item_id == item.id)
    with db.write() as connection:
        held = grading.hold(connection, theirs)
        revision_id, voided = connection.execute(
            select(*t.item.c["revision_id", "voided"]).filter_by(id=item.id)
        ).one()
        if revision_id != item.revision.id or answer.step in voided:
            raise Refused("This problem has just been regraded. Check the question and save again.")
        old = staff_marks(connection, item, this).get((answer.variant_id, answer.step, answer.text))
        if old and (old.percent, old.comment) == (percent, comment):
            return
        if old and str(old.id) != given.replaces:
            raise Refused(
                f"{old.marker} gave this answer {old.percent}% while you had it open, so yours was "
                "not saved. Save again to replace theirs."
            )

        values = {"item_id": item.id, "submission_id": answer.submission_id, "step": answer.step}
        values |= {"percent": percent, "comment": comment, "marked_by": staff.account.id}
        connection.execute(insert(t.written_mark), values | {"marked_at": now})
        markings = {
            row.id: with_mark(Marking.from_json(row.marks), answer.step, percent, comment)
            for row in connection.execute(grading.GRADED.where(this))
            if row.answers.get(answer.step) == answer.text
        }
        grading.append_grades(connection, staff, markings, revision_id, "Written answer", now)
        grading.touch(connection, held)
        standing.restate(connection, problem_set.id, [answer.account_id], item.id)
        action = (
            f"Marked the written answer “{answer.step}” to {item.title} in {problem_set.title}: "
            f"from {f'{old.percent}%' if old else 'unmarked'} to {percent}%."
        )
        audit.record(connection, staff, action, now, [answer.account_id])


def with_mark(marking: Marking, step: str, percent: int, comment: str) -> Marking:
    """Credit from staff lifts the cap, which is for work that shows no understanding."""
    mark = replace(
        marking.steps[step],
        verdict=Verdict.CORRECT if percent == 100 else Verdict.WRONG,
        credit=percent / 100,
        reason=comment or "Marked by staff.",
    )
    return Marking({**marking.steps, step: mark}, marking.capped and not percent)


def staff_marks(
    connection: Connection, item: Item, variants: ColumnElement[bool]
) -> dict[tuple[int, str, str], StaffMark]:
    """The marks that stand, by variant, step and text."""
    rows = connection.execute(
        select(t.written_mark, *t.submission.c["variant_id", "answers"], t.account.c.name)
        .select_from(t.written_mark.join(t.submission).join(t.variant))
        .join(t.account, t.account.c.id == t.written_mark.c.marked_by)
        .where(t.written_mark.c.item_id == item.id, variants)
        .order_by(t.written_mark.c.id)
    )
    return {
        (row.variant_id, row.step, row.answers[row.step]): StaffMark(
            row.id, row.percent, row.comment, row.name, row.marked_at
        )
        for row in rows
    }
