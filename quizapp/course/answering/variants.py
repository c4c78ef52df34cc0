"""Issues variants to students. Once issued, a variant never changes."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import compress
from typing import Any

from sqlalchemy import bindparam, func, insert, select
from sqlalchemy.exc import IntegrityError

from quizapp.course import prepared
from quizapp.course import tables as t
from quizapp.course.answering.dealing import deal
from quizapp.course.answering.lesson_examples import in_lessons
from quizapp.course.answering.met import (
    OF_PROBLEM,
    Meeting,
    Met,
    ever_met,
    graded_variants,
    is_among,
    lately_met,
    matches,
)
from quizapp.course.answering.work import Closed, Work, own_work
from quizapp.course.database import Database
from quizapp.course.people.accounts import Account, take_turns
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.course.problem_sets.timings import check_may_practise, timing_on
from quizapp.course.problems.revisions import Revision, current_revision, problem_of
from quizapp.course.refusals import NotFound, Refused
from quizapp.engine import bank
from quizapp.engine.effort import MAX_WORK, Allowance
from quizapp.engine.variant import Variant, draw
from quizapp.errors import QuizappError

MAX_SEARCH = 50  # in search of a variant that the student has not met
FRESH_IN_MIND = timedelta(hours=1)  # a variant that is met again so soon shows no mastery

_LAST_PRACTISED = select(func.max(t.variant.c.id)).where(OF_PROBLEM, t.variant.c.item_id.is_(None))
_UNFINISHED = select(t.variant.c.id).where(
    t.variant.c.id == _LAST_PRACTISED.correlate(None).scalar_subquery(),
    ~t.variant.c.solved,
    t.variant.c.solution_seen_at.is_(None),
)
_DRAWN_SINCE = (
    select(t.variant.c.id)
    .where(t.variant.c.attempt_id == bindparam("attempt"), t.variant.c.item_id == bindparam("item"))
    .where(t.variant.c.draw >= bindparam("draw"))
    .order_by(t.variant.c.draw.desc())
    .limit(1)
)
_TO_ISSUE = (
    select(*t.revision.c["id", "hash", "problem"], t.item.c.pinned)
    .add_columns(_DRAWN_SINCE.scalar_subquery().label("issued"))
    .join_from(t.item, t.revision)
    .where(t.item.c.id == bindparam("item"))
)
_ADD_VARIANT = insert(t.variant).returning(t.variant.c.id)
_REVISION = (  # locked, so that a regrade either sees the new variant or is seen by it
    select(t.item.c.revision_id).where(t.item.c.id == bindparam("item")).with_for_update(read=True)
)
# Should the item have moved to another revision, this one is null, which the table refuses.
_ADD_GRADED = _ADD_VARIANT.values(
    revision_id=_REVISION.where(t.item.c.revision_id == bindparam("revision")).scalar_subquery()
)


class NotStarted(Refused):
    """The set has yet to open, or waits for the student to press Start."""


def read_ahead(db: Database, problem_set: ProblemSet) -> None:
    """Parses one of a set's problems. A class that waits to start thus readies them all."""
    if problem_set.items:
        item = secrets.choice(problem_set.items)
        with suppress(QuizappError):  # which is reported when the problem is opened
            problem_of(db, item.revision)
            in_lessons(item.problem)


def open_item(
    db: Database, student: Account, problem_set: ProblemSet, item: Item, now: datetime
) -> int:
    """The id of the student's latest variant of an item, which is drawn the first time."""
    timing = timing_on(db, problem_set.id, student.id)
    if timing.needs_start or not timing.has_opened(now):
        raise NotStarted("This set has not been started.")
    if item not in deal(db, problem_set, student.id, now):
        raise NotFound
    attempt_id = timing.attempt_id or timing_on(db, problem_set.id, student.id).attempt_id
    return _issue(db, student, attempt_id, item.id, 1, now)


def open_next(db: Database, student: Account, work: Work, now: datetime) -> int | None:
    """As `open_item`, for the item that they were dealt after this one, if there is one."""
    task = work.assignment
    if task is None or task.withdrawn or not (task.next_item_id and task.timing.has_opened(now)):
        return None
    return _issue(db, student, task.timing.attempt_id, task.next_item_id, 1, now)


def retry(db: Database, student: Account, variant_id: int, now: datetime) -> int:
    """The id of the variant for their next try, in a set where each try has new numbers."""
    work = own_work(db, student, variant_id)
    task = work.assignment
    if task is None or work.closed(now) is not Closed.SPENT:
        raise Refused("This problem has no further try on new numbers.")
    return _issue(db, student, task.timing.attempt_id, task.item_id, work.draw + 1, now)


def _issue(
    db: Database, student: Account, attempt_id: int | None, item_id: int, number: int, now: datetime
) -> int:
    ids = {"attempt": attempt_id, "item": item_id, "draw": number}
    with db.read() as connection:
        [item] = prepared.rows(connection, _TO_ISSUE, ids)
        if item.issued:
            return int(item.issued)
        met = ever_met(connection, student.id, item.problem)

    # A student who has practised every variant that there is must still get one.
    revision = Revision(item.id, item.hash)
    variant, _ = draw_unlike(db, revision, [*met, *in_lessons(item.problem)], item.pinned)
    row = _row(student, variant, now) | {"attempt_id": attempt_id, "item_id": item_id}
    try:
        issued = db.write_one(_ADD_GRADED, row | ids | {"revision": revision.id})[0].id
    except IntegrityError:  # another tab got in first, or staff did
        with db.read() as connection:
            issued = connection.scalar(_DRAWN_SINCE, ids)
    if issued is None:
        raise Refused("Staff have just changed this problem. Please open it again.")
    return int(issued)


def resume_practice(db: Database, account: Account, problem_id: str, now: datetime) -> int:
    """The id of their latest practice variant of a problem if unfinished, or of a fresh one."""
    check_may_practise(db, account.id, now)
    last: int | None = None
    if problem_id in bank.entries():
        with db.read() as connection:
            last = prepared.scalar(
                connection, _UNFINISHED, {"account": account.id, "problem": problem_id}
            )
    return last or new_practice(db, account, problem_id, now)


def new_practice(
    db: Database,
    account: Account,
    problem_id: str,
    now: datetime,
    suits: Callable[[Variant], bool] | None = None,
) -> int:
    """The id of a fresh practice variant, which is never one of their graded ones.

    If it can be, it is one that they have not met, and that `suits`. Failing that it is the one
    met longest ago. One that still awaits its first try is given back, never issued twice.
    """
    check_may_practise(db, account.id, now)
    revision = current_revision(db, problem_id)
    graded = graded_variants(db, account.id, problem_id)
    taught = [Meeting(met, now) for met in in_lessons(problem_id)]
    with db.read() as connection:
        lately = sorted(lately_met(connection, account.id, problem_id), key=lambda each: each.at)

    def drawback(variant: Variant) -> int:
        same = matches(variant, [each.met for each in lately + taught])
        recency = max(compress(range(1, len(same) + 1), same), default=0)
        return 2 * recency + bool(suits and not suits(variant))

    variant, is_new = draw_unlike(db, revision, graded, {}, drawback)
    if not is_new:
        raise Refused("This problem has no variant to practise apart from your graded ones.")
    row = _row(account, variant, now) | {"revision_id": revision.id, "draw": 1}
    with db.write() as connection:
        take_turns(connection, [account.id])  # another tab may be drawing
        meetings = lately_met(connection, account.id, problem_id) + taught
        twins = list(compress(meetings, matches(variant, [each.met for each in meetings])))
        if open_id := next((each.open_id for each in twins if each.open_id), None):
            return open_id
        repeat = any(now - each.at < FRESH_IN_MIND for each in twins)
        variant_id: int = prepared.scalar(connection, _ADD_VARIANT, row | {"repeat": repeat})
        return variant_id


def draw_unlike(
    db: Database,
    revision: Revision,
    met: Sequence[Met],
    pinned: Mapping[str, Any],
    drawback: Callable[[Variant], int] = lambda _: 0,
) -> tuple[Variant, bool]:
    """The variant found with the least drawback, and whether it differs from all those met."""
    found: dict[int, Variant] = {}
    problem = problem_of(db, revision)
    with Allowance("find a new variant", 2 * MAX_WORK) as allowance:
        for _ in range(MAX_SEARCH):
            variant = draw(problem, secrets.randbits(63), pinned)
            if not is_among(variant, met):
                found[drawback(variant)] = variant
            if 0 in found or allowance.left < MAX_WORK:
                break
    return (found[min(found)], True) if found else (variant, False)


def _row(account: Account, variant: Variant, now: datetime) -> dict[str, Any]:
    """Made before the transaction, which then waits for no arithmetic."""
    return {
        "account_id": account.id,
        "drawn_at": now,
        "tries_used": 0,
        "best_score": 0,
        "solved": False,
        "givens": variant.given_json(),
        "key": variant.key_json(),
    }
