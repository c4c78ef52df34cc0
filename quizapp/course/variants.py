"""Issues variants to students. Once issued, a variant never changes."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, func, insert, select
from sqlalchemy.exc import IntegrityError

from quizapp.course import tables as t
from quizapp.course.accounts import Account
from quizapp.course.courses import membership
from quizapp.course.database import Database
from quizapp.course.dealing import deal
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.revisions import Revision, current_revision, problem_of
from quizapp.course.sets import Item, ProblemSet, get_set
from quizapp.course.timings import check_may_practise, timing_on
from quizapp.course.work import Closed, own_work
from quizapp.engine import bank
from quizapp.engine.effort import MAX_WORK, Allowance
from quizapp.engine.problem import Kind
from quizapp.engine.variant import Variant, draw

MAX_SEARCH = 50  # in search of a variant that the student has not met
RECENT = 5  # variants of a problem that practice tries not to repeat

Met = Sequence[Any]  # the givens and the key of a variant, as they are stored

_OF_PROBLEM = (t.variant.c.account_id == bindparam("account")) & t.variant.c.revision_id.in_(
    select(t.revision.c.id).where(t.revision.c.problem == bindparam("problem"))
)
_ISSUED = select(*t.variant.c["givens", "key"]).where(_OF_PROBLEM)
_GRADED = _ISSUED.where(t.variant.c.item_id.is_not(None))
_MET = _ISSUED.union_all(
    select(*t.example.c["givens", "key"]).join_from(t.example, t.variant).where(_OF_PROBLEM)
)
_LATELY = (
    _ISSUED.add_columns(*t.example.c["givens", "key"])
    .outerjoin_from(t.variant, t.example)
    .order_by(t.variant.c.id.desc())
    .limit(RECENT)
)
_LAST_PRACTISED = select(func.max(t.variant.c.id)).where(_OF_PROBLEM, t.variant.c.item_id.is_(None))
_DRAWN_SINCE = (
    select(t.variant.c.id)
    .where(t.variant.c.attempt_id == bindparam("attempt"), t.variant.c.item_id == bindparam("item"))
    .where(t.variant.c.draw >= bindparam("draw"))
    .order_by(t.variant.c.draw.desc())
    .limit(1)
)
_REVISION = (  # locked, so that a regrade either sees the new variant or is seen by it
    select(t.item.c.revision_id).where(t.item.c.id == bindparam("item")).with_for_update(read=True)
)
_ADD_VARIANT = insert(t.variant).returning(t.variant.c.id)


class NotStarted(Refused):
    """The set has yet to open, or waits for the student to press Start."""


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
    return _issue(db, student, attempt_id, item, 1, now)


def retry(db: Database, student: Account, variant_id: int, now: datetime) -> int:
    """The id of the variant for their next try, in a set where each try has new numbers."""
    work = own_work(db, student, variant_id)
    task = work.assignment
    if task is None or work.closed(now) is not Closed.SPENT:
        raise Refused("This problem has no further try on new numbers.")
    course = membership(db, student, task.course_id).course
    item = get_set(db, course, task.set_id, drafts=False).item(task.item_id)
    return _issue(db, student, task.timing.attempt_id, item, work.draw + 1, now)


def _issue(
    db: Database, student: Account, attempt_id: int | None, item: Item, number: int, now: datetime
) -> int:
    ids = {"attempt": attempt_id, "item": item.id, "draw": number}
    with db.read() as connection:
        issued: int | None = connection.scalar(_DRAWN_SINCE, ids)
        if issued is not None:
            return issued
        met = connection.execute(_MET, {"account": student.id, "problem": item.problem}).all()

    # A student who has practised every variant that there is must still get one.
    variant, _ = draw_unlike(db, item.revision, met, item.pinned)
    place = {"attempt_id": attempt_id, "item_id": item.id, "draw": number}
    try:
        with db.write() as connection:
            variant_id = _store(connection, student, item.revision, variant, now, place)
            if connection.scalar(_REVISION, ids) != item.revision.id:
                raise Refused("Staff have just changed this problem. Please open it again.")
            return variant_id
    except IntegrityError:  # another tab got in first
        with db.read() as connection:
            raced: int = connection.execute(_DRAWN_SINCE, ids).scalar_one()
            return raced


def resume_practice(db: Database, account: Account, problem_id: str, now: datetime) -> int:
    """The id of their latest practice variant of a problem, or of a first one."""
    check_may_practise(db, account.id, now)
    last: int | None = None
    if problem_id in bank.entries():
        with db.read() as connection:
            last = connection.scalar(
                _LAST_PRACTISED, {"account": account.id, "problem": problem_id}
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

    If it can be, it is also one that `suits`, and that they have not lately met.
    """
    check_may_practise(db, account.id, now)
    revision = current_revision(db, problem_id)
    graded = graded_variants(db, account.id, problem_id)
    with db.read() as connection:
        rows = connection.execute(_LATELY, {"account": account.id, "problem": problem_id}).all()
    lately = [met for row in rows for met in (row[:2], row[2:]) if met[0] is not None]

    def preferred(variant: Variant) -> bool:
        return not is_among(variant, lately) and (suits is None or suits(variant))

    variant, is_new = draw_unlike(db, revision, graded, {}, preferred)
    if not is_new:
        raise Refused("This problem has no variant to practise apart from your graded ones.")
    with db.write() as connection:
        return _store(connection, account, revision, variant, now, {"draw": 1})


def graded_variants(db: Database, account_id: int, problem_id: str) -> Sequence[Met]:
    with db.read() as connection:
        return connection.execute(_GRADED, {"account": account_id, "problem": problem_id}).all()


def is_among(variant: Variant, met: Sequence[Met]) -> bool:
    """To a student, other options or another story around the same answers change nothing."""
    lists = {step.order for step in variant.problem.asked if step.options}

    def facts(givens: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in givens.items() if name not in lists}

    own, own_key = facts(variant.given_json()), variant.key_json()
    computed = any(step.kind in (Kind.NUMBER, Kind.FORMULA) for step in variant.problem.asked)
    return any(facts(givens) == own or (computed and key == own_key) for givens, key in met)


def draw_unlike(
    db: Database,
    revision: Revision,
    met: Sequence[Met],
    pinned: Mapping[str, Any],
    preferred: Callable[[Variant], bool] = lambda _: True,
) -> tuple[Variant, bool]:
    """A variant, and whether it differs from all those met."""
    second_best = None
    problem = problem_of(db, revision)
    with Allowance("find a new variant", 2 * MAX_WORK) as allowance:
        for _ in range(MAX_SEARCH):
            variant = draw(problem, secrets.randbits(63), pinned)
            if not is_among(variant, met):
                if preferred(variant):
                    return variant, True
                second_best = variant
            if allowance.left < MAX_WORK:
                break
    return second_best or variant, second_best is not None


def _store(
    connection: Connection,
    account: Account,
    revision: Revision,
    variant: Variant,
    now: datetime,
    place: Mapping[str, int | None],
) -> int:
    values = {
        "account_id": account.id,
        "revision_id": revision.id,
        **place,
        "drawn_at": now,
        "tries_used": 0,
        "best_score": 0,
        "solved": False,
        "givens": variant.given_json(),
        "key": variant.key_json(),
    }
    variant_id: int = connection.execute(_ADD_VARIANT, values).scalar_one()
    return variant_id
