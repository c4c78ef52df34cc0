"""Adds the first try at a practice variant to the student's skills and habits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import ClauseElement, Connection, Table, bindparam, select, update
from sqlalchemy.dialects import postgresql, sqlite

from quizapp.course import prepared
from quizapp.course import tables as t
from quizapp.course.answering.work import Work
from quizapp.course.practice.exposure import exposed_by_variant
from quizapp.course.practice.records import SKILL_COLUMNS
from quizapp.course.practice.skills import Skill
from quizapp.engine.marks import Marking, Verdict


def _upsert(
    table: Table, returning: Sequence[Any] = (), **changes: Any
) -> dict[str, ClauseElement]:
    """By the database's name: adds a row, or changes the one that has its key."""
    key = list(table.primary_key)
    statements: Mapping[str, Any] = {
        "sqlite": sqlite.insert(table).on_conflict_do_update(key, set_=changes),
        "postgresql": postgresql.insert(table).on_conflict_do_update(None, key, set_=changes),
    }
    return {name: s.returning(*returning) if returning else s for name, s in statements.items()}


_AT = bindparam("at", type_=t.Instant)
_AIDED = select(t.variant.c.aided).where(t.variant.c.id == bindparam("variant"))
_LOCK_SKILL = _upsert(t.skill, SKILL_COLUMNS, run=t.skill.c.run)
_SET_SKILL = update(t.skill).where(
    t.skill.c.account_id == bindparam("account"), t.skill.c.problem == bindparam("of")
)
_MADE = _upsert(t.habit, times=t.habit.c.times + 1, made_at=_AT, made_in=bindparam("of"))
_AVOIDED = _upsert(t.habit, avoided_before=t.habit.c.avoided_at, avoided_at=_AT)


def note_first_try(connection: Connection, work: Work, marking: Marking, at: datetime) -> bool:
    """Goes in the submission's transaction. Says whether this try mastered the problem."""
    database, problem = connection.dialect.name, work.variant.problem.id
    unaided = not prepared.scalar(connection, _AIDED, {"variant": work.id})
    right = {name for name, mark in marking.steps.items() if mark.verdict is Verdict.CORRECT}

    # Adding or touching the row locks it, so one student's tries are noted one at a time.
    blank = {"account_id": work.account_id, "problem": problem, **vars(Skill(at, at))}
    before = Skill(*prepared.rows(connection, _LOCK_SKILL[database], blank)[0])
    clean = unaided and right == marking.steps.keys()
    if clean and work.repeat:
        skill = replace(before, last_at=at, misses=0)
    else:
        skill = before.after(clean=clean, at=at)
    prepared.run(connection, _SET_SKILL, {"account": work.account_id, "of": problem, **vars(skill)})

    made = {mark.mistake for mark in marking.steps.values() if mark.mistake}
    exposed = exposed_by_variant(work.variant) if unaided and not work.repeat else {}
    avoided = {mistake for mistake, steps in exposed.items() if steps <= right} - made
    for statement, mistakes, values in (
        (_MADE, made, {"times": 1, "made_at": at, "made_in": problem, "of": problem}),
        (_AVOIDED, avoided, {"times": 0, "avoided_at": at}),
    ):
        row = {"account_id": work.account_id, "at": at, **values}
        prepared.run(connection, statement[database], *({**row, "mistake": id} for id in mistakes))
    return skill.mastered_at != before.mastered_at
