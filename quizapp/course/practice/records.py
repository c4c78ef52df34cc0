"""Reads what students' practice adds up to. Graded work is no part of it."""

import sys
from collections.abc import Collection, Mapping
from dataclasses import fields
from datetime import datetime

from sqlalchemy import Connection, bindparam, func, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.practice.skills import Progress, Skill

SKILL_COLUMNS = [t.skill.c[field.name] for field in fields(Skill)]

_SKILLS = select(t.skill.c.problem, *SKILL_COLUMNS).where(
    t.skill.c.account_id == bindparam("account")
)
# A row of joined ids for each student is read many times faster than a row for each problem.
_PROGRESS = (
    select(
        t.skill.c.account_id,
        *(
            func.aggregate_strings(t.skill.c.problem, ",").filter(since <= bindparam("at"))
            for since in t.skill.c["first_at", "mastered_at", "due_at"]
        ),
    )
    .where(t.skill.c.account_id.in_(bindparam("accounts", expanding=True)))
    .group_by(t.skill.c.account_id)
)
_MASTERED = select(*t.skill.c["account_id", "problem", "mastered_at"]).where(
    t.skill.c.account_id.in_(bindparam("accounts", expanding=True)),
    t.skill.c.problem.in_(bindparam("problems", expanding=True)),
    t.skill.c.mastered_at.is_not(None),
)


def skills_of(db: Database, account_id: int) -> Mapping[str, Skill]:
    """By problem, for those that they have tried."""
    with db.read() as connection:
        rows = connection.execute(_SKILLS, {"account": account_id})
        return {problem: Skill(*values) for problem, *values in rows}


def progress_of(db: Database, account_id: int, at: datetime) -> Progress:
    return progress_of_many(db, [account_id], at)[account_id]


def progress_of_many(
    db: Database, account_ids: Collection[int], at: datetime
) -> Mapping[int, Progress]:
    """What each had started and mastered by then. Reviews go by their present schedule."""
    with db.read() as connection:
        rows = connection.execute(_PROGRESS, {"accounts": list(account_ids), "at": at}).all()
    return dict.fromkeys(account_ids, Progress()) | {
        account_id: Progress(*map(_problems, joined)) for account_id, *joined in rows
    }


def _problems(joined: str | None) -> frozenset[str]:
    """A class then shares one copy of each id, which is quicker to count."""
    return frozenset(map(sys.intern, joined.split(",")) if joined else ())


def mastered_times(
    connection: Connection, account_ids: Collection[int], problems: Collection[str]
) -> Mapping[int, Mapping[str, datetime]]:
    """When each student mastered each of these problems, if they have."""
    times: dict[int, dict[str, datetime]] = {id: {} for id in account_ids}
    which = {"accounts": list(account_ids), "problems": list(problems)}
    for account_id, problem, at in connection.execute(_MASTERED, which):
        times[account_id][problem] = at
    return times
