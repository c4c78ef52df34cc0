"""Which of a set's items a student is given, and in what order."""

import random
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, exists, insert, select, update
from sqlalchemy.exc import IntegrityError

from quizapp.course import prepared
from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.course.tables.work import SET_STANDING

_chance = random.SystemRandom()

_THEIRS = (t.attempt.c.set_id == bindparam("set")) & (
    t.attempt.c.account_id == bindparam("account")
)
_HELD = select(*t.standing.c["item_id", "position"]).join(t.attempt).where(_THEIRS)
_HAS_DRAFT = exists().where(
    t.variant.c.attempt_id == t.standing.c.attempt_id,
    t.variant.c.item_id == t.standing.c.item_id,
    t.variant.c.draft_at.is_not(None),
)
_PROGRESS = _HELD.add_columns(*t.standing.c["tries_used", "solved"], _HAS_DRAFT)
# Changes nothing, but makes two requests that would deal at once take turns.
_LOCK = update(t.attempt).where(_THEIRS).values(set_id=t.attempt.c.set_id).returning(t.attempt.c.id)
_ADD_ATTEMPT = insert(t.attempt).returning(t.attempt.c.id)
_ADD_STANDING = insert(t.standing)


class Progress(NamedTuple):
    """How far a student has got with one of their items."""

    item: Item
    tries_used: int = 0
    solved: bool = False  # which is a verdict, and not always theirs to see
    has_draft: bool = False


def deal(db: Database, problem_set: ProblemSet, account_id: int, now: datetime) -> list[Item]:
    """The student's items. It starts their attempt, or brings it up to date with the set."""
    ids = {"set": problem_set.id, "account": account_id}
    with db.read() as connection:
        held = _held(connection, ids)
    if not held:
        attempt = {"set_id": problem_set.id, "account_id": account_id, "started_at": now}
        with suppress(IntegrityError), db.write() as connection:  # another tab got in first
            attempt_id = prepared.scalar(connection, _ADD_ATTEMPT, attempt)
            return _in_order(problem_set, _top_up(connection, problem_set, attempt_id, {}))
    if not held or _positions(problem_set, held) != held:
        with db.write() as connection:
            attempt_id = connection.execute(_LOCK, ids).scalar_one()
            held = _top_up(connection, problem_set, attempt_id, _held(connection, ids))
    return _in_order(problem_set, held)


def progress(
    db: Database, problem_set: ProblemSet, account_id: int, now: datetime
) -> list[Progress]:
    """Looking starts no attempt, unless the list itself must be drawn."""
    with db.read() as connection:
        rows = prepared.rows(connection, _PROGRESS, {"set": problem_set.id, "account": account_id})
    held, so_far = {row[0]: row[1] for row in rows}, {row[0]: row[2:] for row in rows}
    if not (held or problem_set.pools or problem_set.policy.shuffle):
        items = list(problem_set.items)
    elif _positions(problem_set, held) == held:
        items = _in_order(problem_set, held)
    else:
        items = deal(db, problem_set, account_id, now)
    return [Progress(item, *so_far.get(item.id, ())) for item in items]


def hand(problem_set: ProblemSet) -> list[Item]:
    """A fresh deal that is nobody's yet, as for a printed paper."""
    return _in_order(problem_set, _positions(problem_set, {}))


def _held(connection: Connection, ids: Mapping[str, int]) -> dict[int, int]:
    return {row.item_id: row.position for row in prepared.rows(connection, _HELD, ids)}


def _in_order(problem_set: ProblemSet, held: Mapping[int, int]) -> list[Item]:
    return sorted((item for item in problem_set.items if item.id in held), key=lambda i: held[i.id])


def _top_up(
    connection: Connection, problem_set: ProblemSet, attempt_id: int, held: Mapping[int, int]
) -> dict[int, int]:
    positions = _positions(problem_set, held)
    untried = {"attempt_id": attempt_id, "tries_used": 0, "score": 0, "solved": False}
    added = [
        {**untried, "item_id": i, "position": p} for i, p in positions.items() if i not in held
    ]
    moved = [
        {"attempt": attempt_id, "item": item_id, "position": positions[item_id]}
        for item_id in held
        if positions[item_id] != held[item_id]
    ]
    prepared.run(connection, _ADD_STANDING, *added)
    prepared.run(connection, SET_STANDING, *moved)
    return positions


def _positions(problem_set: ProblemSet, held: Mapping[int, int]) -> dict[int, int]:
    """By item. Nothing that was given is taken back, and a shuffled order stays."""
    unheld = [item for item in problem_set.items if item.id not in held]
    new = [item.id for item in unheld if item.pool_id not in problem_set.pools]
    for pool_id, draws in problem_set.pools.items():
        spare = [item.id for item in unheld if item.pool_id == pool_id]
        wanted = draws - sum(i.pool_id == pool_id and i.id in held for i in problem_set.items)
        new += _chance.sample(spare, max(min(wanted, len(spare)), 0))

    if problem_set.policy.shuffle:
        _chance.shuffle(new)
        first = max(held.values(), default=-1) + 1
        return {**held, **{item_id: first + offset for offset, item_id in enumerate(new)}}
    places = {item.id: place for place, item in enumerate(problem_set.items)}
    return {item_id: places.get(item_id, held.get(item_id, 0)) for item_id in (*held, *new)}
