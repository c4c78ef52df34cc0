"""Help with a variant: hints, and a worked example on other numbers."""

from datetime import datetime

from sqlalchemy import bindparam, insert, select, update

from quizapp.course import tables as t
from quizapp.course.answering.met import as_met, graded_variants, is_among, lately_met
from quizapp.course.answering.variants import draw_unlike
from quizapp.course.answering.work import Work
from quizapp.course.database import Database
from quizapp.course.problems.revisions import Revision, problem_of
from quizapp.course.refusals import Refused
from quizapp.engine.variant import Variant, restore

_THE_VARIANT = update(t.variant).where(t.variant.c.id == bindparam("variant"))
# Judged by the database, since a first try may be landing. It also locks the row.
_AID = _THE_VARIANT.values(aided=t.variant.c.aided | (t.variant.c.tries_used == 0))
_EXAMPLE = (
    select(*t.example.c["revision_id", "givens"], t.revision.c.hash)
    .join_from(t.example, t.revision)
    .where(t.example.c.variant_id == bindparam("variant"))
)
_NO_EXAMPLE = "This problem has no example that differs from your own variants."


def offers_hints(work: Work) -> bool:
    return not work.timed_elsewhere and (work.assignment is None or work.assignment.policy.hints)


def offers_example(work: Work, now: datetime) -> bool:
    """Never of an instructor's own problem, whose solution the set's rules may be hiding."""
    task = work.assignment
    if task and (task.withdrawn or not task.policy.hints or not task.timing.has_opened(now)):
        return False
    return work.is_from_bank and work.is_open_book(now)


def take_hint(db: Database, work: Work, step: str, now: datetime) -> None:
    """Adds a step to those whose hints the student is shown."""
    if work.timed_elsewhere:
        raise work.timed_elsewhere
    if not offers_hints(work):
        raise Refused("This set offers no hints.")
    if closed := work.closed(now):
        raise Refused(closed.value)
    if not any(each.name == step and each.hint for each in work.variant.problem.asked):
        raise Refused("That step has no hint.")
    which = {"variant": work.id}
    with db.write() as connection:
        taken = connection.scalar(_AID.returning(t.variant.c.hints), which) or ()
        connection.execute(_THE_VARIANT, {**which, "hints": sorted({*taken, step})})


def take_example(db: Database, work: Work, now: datetime) -> None:
    """Draws the variant's example, unless it has one."""
    _check_example(work, now)
    own = work.variant
    shunned = [as_met(own), *graded_variants(db, work.account_id, own.problem.id)]
    with db.read() as connection:
        lately = lately_met(connection, work.account_id, own.problem.id)
    shunned += [each.met for each in lately if each.open_id]
    drawn, is_new = draw_unlike(db, work.revision, shunned, {})
    if not is_new:
        raise Refused(_NO_EXAMPLE)
    which = {"variant": work.id}
    values = {"revision_id": work.revision.id, "givens": drawn.given_json(), "taken_at": now}
    with db.write() as connection:
        connection.execute(_AID, which)
        if connection.execute(_EXAMPLE, which).first() is None:
            connection.execute(
                insert(t.example), {"variant_id": work.id, "key": drawn.key_json(), **values}
            )


def example_for(db: Database, work: Work, now: datetime) -> Variant:
    """The example that was taken."""
    _check_example(work, now)
    with db.read() as connection:
        row = connection.execute(_EXAMPLE, {"variant": work.id}).first()
    if row is None:
        raise Refused("Ask for a worked example on the problem's page.")
    example = restore(problem_of(db, Revision(row.revision_id, row.hash)), row.givens)
    # A problem with few variants may since have had to deal this one for marks.
    if is_among(example, graded_variants(db, work.account_id, example.problem.id)):
        raise Refused(_NO_EXAMPLE)
    return example


def _check_example(work: Work, now: datetime) -> None:
    if work.closed_book_elsewhere:
        raise work.closed_book_elsewhere
    if not offers_example(work, now):
        raise Refused("No worked example is offered for this problem.")
