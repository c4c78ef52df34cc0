"""The variants of a problem that a student has met, and whether another is the same as one."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from quizapp.course import prepared
from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.engine.problem import Kind
from quizapp.engine.variant import Variant

RECENT = 50  # variants of a problem that practice looks back over

Met = Sequence[Any]  # the givens and the key of a variant, as they are stored


class Meeting(NamedTuple):
    met: Met
    at: datetime  # when it was last drawn, answered or solved for them
    open_id: int | None = None  # if it is a practice variant that awaits its first try


OF_PROBLEM = (t.variant.c.account_id == bindparam("account")) & t.variant.c.revision_id.in_(
    select(t.revision.c.id).where(t.revision.c.problem == bindparam("problem"))
)
_ISSUED = select(*t.variant.c["givens", "key"]).where(OF_PROBLEM)
_GRADED = _ISSUED.where(t.variant.c.item_id.is_not(None))
_EVER = _ISSUED.union_all(
    select(*t.example.c["givens", "key"]).join_from(t.example, t.variant).where(OF_PROBLEM)
)
_TRIED_AT = select(func.max(t.submission.c.submitted_at)).where(
    t.submission.c.variant_id == t.variant.c.id
)
_LATELY = (
    _ISSUED.add_columns(
        *t.variant.c["id", "item_id", "drawn_at", "solution_seen_at"],
        _TRIED_AT.scalar_subquery().label("tried_at"),
        *(each.label(f"example_{each.name}") for each in t.example.c["givens", "key", "taken_at"]),
    )
    .outerjoin_from(t.variant, t.example)
    .order_by(t.variant.c.id.desc())
    .limit(RECENT)
)


def as_met(variant: Variant) -> Met:
    return variant.given_json(), variant.key_json()


def graded_variants(db: Database, account_id: int, problem_id: str) -> Sequence[Met]:
    with db.read() as connection:
        return prepared.rows(connection, _GRADED, {"account": account_id, "problem": problem_id})


def ever_met(connection: Connection, account_id: int, problem_id: str) -> Sequence[Met]:
    """Their variants, and the worked examples that they took."""
    return prepared.rows(connection, _EVER, {"account": account_id, "problem": problem_id})


def lately_met(connection: Connection, account_id: int, problem_id: str) -> list[Meeting]:
    """Their latest variants, and the worked examples that they took."""
    meetings = []
    for row in prepared.rows(connection, _LATELY, {"account": account_id, "problem": problem_id}):
        used = [at for at in (row.tried_at, row.solution_seen_at) if at]
        is_open = not used and row.item_id is None
        meetings.append(Meeting(row[:2], max([row.drawn_at, *used]), row.id if is_open else None))
        if row.example_taken_at:
            meetings.append(Meeting((row.example_givens, row.example_key), row.example_taken_at))
    return meetings


def is_among(variant: Variant, met: Sequence[Met]) -> bool:
    return any(matches(variant, met))


def matches(variant: Variant, met: Sequence[Met]) -> list[bool]:
    """To a student, other options or another story around the same answers change nothing."""
    if not met:
        return []
    lists = {step.order for step in variant.problem.asked if step.options}

    def facts(givens: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in givens.items() if name not in lists}

    own, own_key = facts(variant.given_json()), variant.key_json()
    computed = any(step.kind in (Kind.NUMBER, Kind.FORMULA) for step in variant.problem.asked)
    return [facts(givens) == own or (computed and key == own_key) for givens, key in met]
