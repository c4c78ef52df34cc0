"""Written answers, which wait in a queue until staff mark them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from zlib import crc32

from sqlalchemy import ColumnElement, Connection, insert, select, true

from quizapp.course import tables as t
from quizapp.course.answering import standing
from quizapp.course.database import Database
from quizapp.course.grades import grading
from quizapp.course.notes import read_note
from quizapp.course.people import audit
from quizapp.course.people.staff import Staff, enrolled, their_student
from quizapp.course.points import as_points
from quizapp.course.problem_sets.sets import Item, ProblemSet, get_set, list_sets
from quizapp.course.problems.revisions import problem_of
from quizapp.course.refusals import NotFound, Refused
from quizapp.engine.marks import Marking, Verdict
from quizapp.engine.problem import Kind, Problem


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


@dataclass(frozen=True)
class Pile:
    problem_set: ProblemSet
    item: Item
    waiting: int  # students


def piles(db: Database, staff: Staff) -> list[Pile]:
    """The items that have written answers, with those that are all marked last."""
    sets = list_sets(db, staff.course, drafts=True)
    ids = [item.id for each in sets for item in each.items]
    theirs = {student.account_id for student in enrolled(db, staff)}
    unmarked = (
        select(t.standing.c.item_id, t.attempt.c.account_id)
        .join_from(t.standing, t.attempt)
        .where(t.standing.c.pending == true())  # of any course: few rows, by their index
    )
    has_marks = select(t.written_mark).where(t.written_mark.c.item_id == t.item.c.id).exists()
    with db.read() as connection:
        waiting = Counter(item for item, who in connection.execute(unmarked) if who in theirs)
        marked = set(connection.scalars(select(t.item.c.id).where(t.item.c.id.in_(ids), has_marks)))
    found = [
        Pile(each, item, waiting[item.id])
        for each in sets
        for item in each.items
        if waiting[item.id] or item.id in marked
    ]
    return sorted(found, key=lambda pile: not pile.waiting)


def their_answers(db: Database, staff: Staff, item: Item) -> list[Answer]:
    """By the student's name, with each text at the first try that gave it."""
    order = {student.account_id: place for place, student in enumerate(enrolled(db, staff))}
    first: dict[tuple[int, str, str], Answer] = {}
    for answer in _answers(db, item, true()):
        if answer.account_id in order:
            first.setdefault((answer.variant_id, answer.step, answer.text), answer)
    return sorted(first.values(), key=lambda answer: order[answer.account_id])


def place_of(db: Database, staff: Staff, submission_id: int) -> tuple[ProblemSet, Item]:
    items = select(*t.item.c["set_id", "id"]).select_from(t.submission.join(t.variant).join(t.item))
    with db.read() as connection:
        row = connection.execute(items.where(t.submission.c.id == submission_id)).first()
    if row is None:
        raise NotFound
    problem_set = get_set(db, staff.course, row.set_id, drafts=True)
    return problem_set, problem_set.item(row.id)


def their_answer(db: Database, staff: Staff, item: Item, submission_id: int, step: str) -> Answer:
    its_variant = select(t.submission.c.variant_id).filter_by(id=submission_id).correlate(None)
    for answer in _answers(
        db, item, t.variant.c.id == its_variant.scalar_subquery(), replaced=True
    ):
        if (answer.submission_id, answer.step) == (submission_id, step):
            their_student(db, staff, answer.account_id)
            return answer
    raise NotFound


def next_waiting(staff: Staff, answers: Sequence[Answer], after: Answer | None) -> Answer | None:
    """Step by step. Each marker has an order of their own, so that two seldom meet."""

    def place(answer: Answer) -> tuple[str, int, int]:
        shuffled = crc32(f"{staff.account.id} {answer.variant_id}".encode())
        return answer.step, shuffled, answer.submission_id

    waiting = sorted((answer for answer in answers if answer.mark is None), key=place)
    if after:
        later = [answer for answer in waiting if place(answer) > place(after)]
        waiting = later or [answer for answer in waiting if place(answer) < place(after)]
    return waiting[0] if waiting else None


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


def _answers(
    db: Database, item: Item, variants: ColumnElement[bool], *, replaced: bool = False
) -> list[Answer]:
    """One for each try and step. Those that the student has `replaced` no longer count."""
    asked = problem_of(db, item.revision).asked
    steps = [s.name for s in asked if s.kind is Kind.WRITTEN and s.name not in item.voided]
    if not steps:
        return []
    its_set = select(t.item.c.set_id).filter_by(id=item.id).scalar_subquery()
    with db.read() as connection:
        marks = staff_marks(connection, item, variants)
        rows = connection.execute(
            select(*t.submission.c["id", "variant_id", "try_number", "answers", "blind", "late"])
            .add_columns(t.variant.c.account_id)
            .select_from(t.submission.join(t.variant).join(t.attempt))
            # By way of the set's attempts, since no index finds an item's variants.
            .where(t.attempt.c.set_id == its_set, t.variant.c.item_id == item.id, variants)
            .order_by(t.submission.c.variant_id, t.submission.c.try_number)
        ).all()

    answers = []
    for row, later in zip(rows, (*rows[1:], None), strict=False):
        if standing.is_replaced(row, later) and not replaced:
            continue
        for step in steps:
            if text := row.answers.get(step):
                ids = row.id, row.variant_id, row.account_id, row.try_number
                answers.append(Answer(*ids, step, text, marks.get((row.variant_id, step, text))))
    return answers
