"""Issues variants to students. Once issued, a variant never changes."""

import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, insert, select
from sqlalchemy.exc import IntegrityError

from quizapp.course import tables as t
from quizapp.course.accounts import Account
from quizapp.course.database import Database
from quizapp.course.refusals import Refused
from quizapp.course.revisions import Revision, current_revision, problem_of
from quizapp.course.sets import Item, ProblemSet
from quizapp.engine import bank
from quizapp.engine.variant import Variant, draw

MAX_SEARCH = 50  # in search of a variant that the student has not met

_OF_PROBLEM = (t.variant.c.account_id == bindparam("account")) & t.variant.c.revision_id.in_(
    select(t.revision.c.id).where(t.revision.c.problem == bindparam("problem"))
)
_MET = select(*t.variant.c["givens", "key"]).where(_OF_PROBLEM)
_GRADED = _MET.where(t.variant.c.item_id.is_not(None))
_LAST_PRACTISED = select(func.max(t.variant.c.id)).where(_OF_PROBLEM, t.variant.c.item_id.is_(None))
_ATTEMPT = select(t.attempt.c.id).where(
    t.attempt.c.set_id == bindparam("set"), t.attempt.c.account_id == bindparam("account")
)
_ISSUED = select(t.variant.c.id).where(
    t.variant.c.attempt_id == _ATTEMPT.scalar_subquery(), t.variant.c.item_id == bindparam("item")
)
_ADD_ATTEMPT = insert(t.attempt).returning(t.attempt.c.id)
_ADD_VARIANT = insert(t.variant).returning(t.variant.c.id)


def open_item(
    db: Database, student: Account, problem_set: ProblemSet, item: Item, now: datetime
) -> int:
    """The id of the student's variant of an item, which is drawn the first time."""
    ids = {"account": student.id, "set": problem_set.id, "item": item.id, "problem": item.problem}
    with db.read() as connection:
        issued: int | None = connection.scalar(_ISSUED, ids)
        if issued is not None:
            return issued
        met = connection.execute(_MET, ids).all()
        attempt_id = connection.scalar(_ATTEMPT, ids)

    # A student who has practised every variant that there is must still get one.
    variant, _ = _draw_unlike(db, item.revision, met)
    try:
        with db.write() as connection:
            attempt_id = attempt_id or connection.scalar(
                _ADD_ATTEMPT,
                {"set_id": problem_set.id, "account_id": student.id, "started_at": now},
            )
            return _store(connection, student, item.revision, variant, now, attempt_id, item.id)
    except IntegrityError:
        with db.read() as connection:
            raced = connection.scalar(_ISSUED if attempt_id else _ATTEMPT, ids) is not None
        if not raced:
            raise
        return open_item(db, student, problem_set, item, now)


def resume_practice(db: Database, account: Account, problem_id: str, now: datetime) -> int:
    """The id of their latest practice variant of a problem, or of a first one."""
    last: int | None = None
    if problem_id in bank.entries():
        with db.read() as connection:
            last = connection.scalar(
                _LAST_PRACTISED, {"account": account.id, "problem": problem_id}
            )
    return last or new_practice(db, account, problem_id, now)


def new_practice(db: Database, account: Account, problem_id: str, now: datetime) -> int:
    """The id of a fresh practice variant, which is never one of their graded ones."""
    revision = current_revision(db, problem_id)
    with db.read() as connection:
        graded = connection.execute(_GRADED, {"account": account.id, "problem": problem_id}).all()
    variant, is_new = _draw_unlike(db, revision, graded)
    if not is_new:
        raise Refused("This problem has no variant to practise apart from your graded ones.")
    with db.write() as connection:
        return _store(connection, account, revision, variant, now)


def _draw_unlike(
    db: Database, revision: Revision, met: Sequence[Row[*tuple[Any, ...]]]
) -> tuple[Variant, bool]:
    """A variant, and whether it differs from all those met."""
    problem = problem_of(db, revision)
    for _ in range(MAX_SEARCH):
        variant = draw(problem, secrets.randbits(63))
        givens, key = variant.given_json(), variant.key_json()
        # The same computed answers under another story are the same variant to a student.
        computed = any(isinstance(value, float) for value in key.values())
        if not any(givens == row.givens or (computed and key == row.key) for row in met):
            return variant, True
    return variant, False


def _store(
    connection: Connection,
    account: Account,
    revision: Revision,
    variant: Variant,
    now: datetime,
    attempt_id: int | None = None,
    item_id: int | None = None,
) -> int:
    values = {
        "account_id": account.id,
        "revision_id": revision.id,
        "attempt_id": attempt_id,
        "item_id": item_id,
        "draw": 1,
        "drawn_at": now,
        "tries_used": 0,
        "best_score": 0,
        "solved": False,
        "givens": variant.given_json(),
        "key": variant.key_json(),
    }
    variant_id: int = connection.execute(_ADD_VARIANT, values).scalar_one()
    return variant_id
