"""The written answers that wait for staff, and which of them a marker is shown next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

from sqlalchemy import ColumnElement, select, true

from quizapp.course import tables as t
from quizapp.course.answering import standing
from quizapp.course.database import Database
from quizapp.course.grades.written import Answer, staff_marks
from quizapp.course.people.staff import Staff, enrolled, their_student
from quizapp.course.problem_sets.sets import Item, ProblemSet, get_set, list_sets
from quizapp.course.problems.revisions import problem_of
from quizapp.course.refusals import NotFound
from quizapp.engine.problem import Kind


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
