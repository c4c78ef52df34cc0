"""Reads students' timings, each in one query."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Exists,
    Row,
    Select,
    bindparam,
    exists,
    func,
    select,
)

from quizapp.course import prepared
from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.accounts import Account
from quizapp.course.people.courses import is_student
from quizapp.course.problem_sets.deadlines import Timing, time_allowed
from quizapp.course.problem_sets.policy import Aid, Policy
from quizapp.course.refusals import NotFound, Refused

Query = Select[*tuple[Any, ...]]

_anybody = t.accommodation.alias("anybody")
_LONGEST = select(func.max(_anybody.c.time_percent)).where(
    _anybody.c.course_id == t.problem_set.c.course_id
)


class AttemptRunning(Refused):
    """Something that could help with a timed attempt was asked for during one."""

    def __init__(self, course_id: int, set_id: int, title: str, policy: Policy) -> None:
        super().__init__(f"Practice and other help are closed until you finish {title}.")
        self.course_id, self.set_id, self.title, self.policy = course_id, set_id, title, policy


def with_timing(query: Query, account_id: ColumnElement[int]) -> Query:
    """Adds what `timing_of` reads to a query that has joined the set and the attempt."""
    extended = (t.extension.c.set_id == t.problem_set.c.id) & (
        t.extension.c.account_id == account_id
    )
    accommodated = (t.accommodation.c.course_id == t.problem_set.c.course_id) & (
        t.accommodation.c.account_id == account_id
    )
    return (
        query.add_columns(
            *t.problem_set.c["policy", "extra_minutes"],
            t.extension.c.due_at.label("extension_due_at"),
            t.accommodation.c.time_percent,
            _LONGEST.scalar_subquery().label("longest_percent"),
            t.attempt.c.id.label("attempt_id"),
            *t.attempt.c["started_at", "reopened_until", "finished_at", "timed_out"],
            *t.attempt.c["paper_number", "awaits_marks"],
        )
        .outerjoin(t.extension, extended)
        .outerjoin(t.accommodation, accommodated)
    )


def timing_of(row: Row[*tuple[Any, ...]]) -> Timing:
    return Timing(
        Policy.from_json(row.policy),
        row.extension_due_at,
        row.time_percent,
        row.extra_minutes,
        row.attempt_id,
        row.started_at,
        row.reopened_until,
        row.finished_at,
        bool(row.timed_out),
        row.longest_percent,
        row.paper_number,
        bool(row.awaits_marks),
    )


ATTEMPTS = with_timing(
    select(
        *t.attempt.c["set_id", "account_id"], *t.problem_set.c["course_id", "title"]
    ).select_from(t.attempt.join(t.problem_set)),
    t.attempt.c.account_id,
)
# False for a paper that was typed into a draft set, of which its student must see nothing yet.
HANDED_BACK = t.attempt.c.paper_number.is_(None) | t.problem_set.c.published
_timed = t.problem_set.alias("timed")
_IS_TIMED = _timed.c.published & _timed.c.policy["minutes"].as_integer().is_not(None)
_THEIR_TIMED = ATTEMPTS.where(
    t.attempt.c.set_id.in_(select(_timed.c.id).where(_IS_TIMED)),
    t.attempt.c.account_id == bindparam("account"),
    t.attempt.c.finished_at.is_(None) | t.attempt.c.timed_out,  # which more time would resume
)
_UNFINISHED = t.attempt.c.finished_at.is_(None)
_BEING_SAT = select(*_timed.c["id", "course_id", "policy", "extra_minutes"]).where(
    _IS_TIMED, exists().where(t.attempt.c.set_id == _timed.c.id, _UNFINISHED)
)
_MAY_HAVE_RUN_OUT = ATTEMPTS.where(
    t.attempt.c.set_id == bindparam("set"),
    _UNFINISHED,
    (t.attempt.c.started_at <= bindparam("by")) | t.attempt.c.reopened_until.is_not(None),
)
_HANDED_IN = (
    select(*t.attempt.c["set_id", "account_id"], t.problem_set.c.course_id)
    .join(t.problem_set)
    .where(t.attempt.c.awaits_marks)
)
_THEIRS = with_timing(
    select(t.problem_set.c.id).outerjoin(
        t.attempt,
        (t.attempt.c.set_id == t.problem_set.c.id)
        & (t.attempt.c.account_id == bindparam("account")),
    ),
    bindparam("account"),
)
_ON_SET = _THEIRS.where(t.problem_set.c.id == bindparam("set"))
_AS_STUDENT = _ON_SET.where(
    t.problem_set.c.course_id == bindparam("course"),
    t.problem_set.c.published,
    is_student(t.problem_set.c.course_id, bindparam("account")),
)
_IN_COURSE = _THEIRS.where(t.problem_set.c.course_id == bindparam("course"))


def timing_on(db: Database, set_id: int, account_id: int) -> Timing:
    return _timing(db, _ON_SET, {"set": set_id, "account": account_id})


def own_timing(db: Database, student: Account, course_id: int, set_id: int) -> Timing:
    """For ids from a request: they must be a student of the course, and the set published in it."""
    return _timing(db, _AS_STUDENT, {"set": set_id, "account": student.id, "course": course_id})


def _timing(db: Database, query: Query, ids: Mapping[str, int]) -> Timing:
    with db.read() as connection:
        row = prepared.first(connection, query, ids)
    if row is None:
        raise NotFound
    return timing_of(row)


def timings_in(db: Database, course_id: int, account_id: int) -> Mapping[int, Timing]:
    """One student's, by the set's id."""
    with db.read() as connection:
        rows = prepared.rows(connection, _IN_COURSE, {"course": course_id, "account": account_id})
        return {row.id: timing_of(row) for row in rows}


def running_attempts(db: Database, account_id: int, now: datetime) -> list[AttemptRunning]:
    with db.read() as connection:
        rows = prepared.rows(connection, _THEIR_TIMED, {"account": account_id})
    return [
        AttemptRunning(row.course_id, row.set_id, row.title, timing.policy)
        for row in rows
        if (timing := timing_of(row)).seconds_left(now) is not None
    ]


def being_marked(
    connection: Connection, now: datetime, course_id: int | None = None
) -> list[tuple[int, int]]:
    """The set and account of each attempt that is. It reads none with time clearly left."""
    found = []
    for each in connection.execute(_BEING_SAT).all():
        if course_id in (None, each.course_id):
            policy = Policy.from_json(each.policy)
            shortest = time_allowed(policy.minutes or 0, None, each.extra_minutes)
            which = {"set": each.id, "by": now if policy.has_ended(now) else now - shortest}
            rows = connection.execute(_MAY_HAVE_RUN_OUT, which)
            found += [row for row in rows if timing_of(row).being_marked(now)]
    found += [row for row in connection.execute(_HANDED_IN) if course_id in (None, row.course_id)]
    return [(row.set_id, row.account_id) for row in found]


def count_being_marked(db: Database, course_id: int, now: datetime) -> int:
    with db.read() as connection:
        return len(being_marked(connection, now, course_id))


def check_all_marked(db: Database, course_id: int, now: datetime) -> None:
    """So that no file of grades lacks answers that were handed in."""
    if count := count_being_marked(db, course_id, now):
        raise Refused(
            f"The server is still marking {count:,} of the timed attempts that have ended, so "
            "their scores are incomplete. Let it run for a minute or two, then export again."
        )


def may_be_timed(account_id: ColumnElement[int], besides: ColumnElement[int]) -> Exists:
    """False where no other attempt's clock can be running, which spares asking in full."""
    other = t.attempt.alias("other")
    return exists(other.c.id).where(
        other.c.account_id == account_id,
        other.c.id.is_distinct_from(besides),
        other.c.finished_at.is_(None) | other.c.timed_out,
        _timed.c.id == other.c.set_id,
        _timed.c.policy["minutes"].as_integer().is_not(None),
    )


@contextmanager
def sparing_attempts(
    connection: Connection, which: ColumnElement[bool], now: datetime
) -> Iterator[None]:
    """Refuses a change that stops a running clock at once, and so strands saved answers."""

    unsettled = _UNFINISHED | t.attempt.c.awaits_marks

    def has_time(timing: Timing) -> bool:
        at = timing.finished_at or now  # drafts that were handed in are judged as of then
        return timing.has_opened(at) and bool(timing.as_of(at).seconds_left(at))

    def running() -> set[int]:
        rows = connection.execute(ATTEMPTS.where(which, unsettled))
        return {row.attempt_id for row in rows if has_time(timing_of(row))}

    before = running()
    yield
    if (stopped := before - running()) and connection.scalar(
        select(t.attempt.c.id).where(unsettled, t.attempt.c.id.in_(stopped)).limit(1)
    ):
        raise Refused(
            "That would stop the clock of a timed attempt that is under way, and could lose its "
            "answers. Leave it a few minutes to run, or wait until it has finished."
        )


def check_may_practise(db: Database, account_id: int, now: datetime) -> None:
    for running in running_attempts(db, account_id, now):
        raise running


def check_may_use(db: Database, account_id: int, aid: Aid, now: datetime) -> None:
    for running in running_attempts(db, account_id, now):
        if not running.policy.allows(aid):
            raise running
