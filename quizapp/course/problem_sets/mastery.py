"""Turns what students master in practice into their standings on mastery sets.

A standing only ever rises, so neither a later error nor a change to the set takes a mark away.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from math import ceil
from typing import Any, NamedTuple

from sqlalchemy import BindParameter, Connection, Row, bindparam, insert, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.lms import score_changes
from quizapp.course.people.accounts import take_turns
from quizapp.course.people.courses import Role
from quizapp.course.points import FULL_SCORE
from quizapp.course.practice.records import mastered_times
from quizapp.course.problem_sets.deadlines import Timing
from quizapp.course.problem_sets.timings import timing_of, with_timing
from quizapp.course.tables.work import SET_STANDING
from quizapp.engine import bank

_Row = Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class Goal:
    """One topic in a mastery set."""

    item_id: int
    position: int
    problems: Sequence[str]
    needed: int  # how many of them earn its full points


class _Gain(NamedTuple):
    """What a standing should rise to."""

    set_id: int
    account_id: int
    goal: Goal
    mastered: int
    score: int
    first_at: datetime
    is_new: bool


_TARGET = t.problem_set.c.policy["mastery_percent"].as_integer()
_SETS: BindParameter[list[int]] = bindparam("sets", expanding=True)
_GOALS = (
    select(*t.item.c["set_id", "id", "position"], t.revision.c.source, _TARGET.label("target"))
    .select_from(t.problem_set.join(t.item).join(t.revision))
    .where(t.problem_set.c.id.in_(_SETS), ~t.item.c.removed)
)
_WHO = t.membership.c.account_id
_SEATS = with_timing(
    select(t.problem_set.c.id.label("set_id"), _WHO)
    .add_columns(score_changes.is_linked(t.problem_set.c.id).label("linked"))
    .join_from(t.membership, t.problem_set, t.problem_set.c.course_id == t.membership.c.course_id)
    .outerjoin(
        t.attempt, (t.attempt.c.set_id == t.problem_set.c.id) & (t.attempt.c.account_id == _WHO)
    )
    .where(t.membership.c.role == Role.STUDENT, t.membership.c.removed_at.is_(None))
    .where(t.problem_set.c.published, _TARGET.is_not(None)),
    _WHO,
)
_IN_SETS = _SEATS.where(t.problem_set.c.id.in_(_SETS))
_THEIR_SEATS = _SEATS.where(bindparam("account") == _WHO)
_ACCOUNTS: BindParameter[list[int]] = bindparam("accounts", expanding=True)
_THEIRS = t.attempt.c.set_id.in_(_SETS) & t.attempt.c.account_id.in_(_ACCOUNTS)
_ATTEMPTS = select(*t.attempt.c["set_id", "account_id", "id"]).where(_THEIRS)
_HELD = (
    select(t.attempt.c.account_id, *t.standing.c["item_id", "tries_used", "score"])
    .join_from(t.attempt, t.standing)
    .where(_THEIRS)
)


def credit_percent(timing: Timing, mastered_at: datetime) -> int:
    """What a problem that was first mastered at this time earns of its share."""
    if timing.is_over(mastered_at):
        return 0
    return timing.policy.late_percent if timing.is_late(mastered_at) else 100


def goals_of(db: Database, set_id: int) -> Mapping[int, Goal]:
    """By the item's id."""
    with db.read() as connection:
        return {goal.item_id: goal for goal in _goals(connection, [set_id])[set_id]}


def credit_practice(connection: Connection, account_id: int, at: datetime) -> None:
    """Call in the transaction of a try that masters a problem."""
    take_turns(connection, [account_id])  # first, so as to see a set that is being published
    seats = connection.execute(_THEIR_SEATS, {"account": account_id})
    _credit(connection, [seat for seat in seats if not timing_of(seat).is_over(at)])


def credit_set(
    connection: Connection, set_id: int, account_ids: Collection[int] | None = None
) -> None:
    """Call in the transaction that publishes or changes a set. Only a mastery set is touched."""
    seats = _IN_SETS if account_ids is None else _IN_SETS.where(_WHO.in_(account_ids))
    _credit(connection, connection.execute(seats, {"sets": [set_id]}).all())


def credit_joining(connection: Connection, course_id: int, account_ids: Collection[int]) -> None:
    """Call in the transaction that brings students into a course, or back into it."""
    if account_ids:
        seats = _SEATS.where(t.problem_set.c.course_id == course_id, _WHO.in_(account_ids))
        _credit(connection, connection.execute(seats).all())


def _credit(connection: Connection, seats: Sequence[_Row]) -> None:
    """A seat is one student's timing on one set."""
    if not seats:
        return
    take_turns(connection, _ids(seats)["accounts"])  # or changes made at once would miss each other
    if not (gains := list(_gains(connection, seats))):
        return

    def attempts() -> dict[tuple[int, int], int]:
        rows = connection.execute(_ATTEMPTS, _ids(seats))
        return {(row.set_id, row.account_id): row.id for row in rows}

    begun = attempts()
    starts = {
        (gain.set_id, gain.account_id): gain.first_at
        for gain in sorted(gains, key=lambda gain: gain.first_at, reverse=True)
        if (gain.set_id, gain.account_id) not in begun
    }
    if starts:
        new = [{"set_id": s, "account_id": a, "started_at": at} for (s, a), at in starts.items()]
        connection.execute(insert(t.attempt), new)
        begun = attempts()

    added, raised = [], []
    for gain in gains:
        attempt, item = begun[gain.set_id, gain.account_id], gain.goal.item_id
        to = {"tries_used": gain.mastered, "score": gain.score, "solved": gain.score == FULL_SCORE}
        if gain.is_new:
            added.append(
                {"attempt_id": attempt, "item_id": item, "position": gain.goal.position, **to}
            )
        else:
            raised.append({"attempt": attempt, "item": item, **to})
    if added:
        connection.execute(insert(t.standing), added)
    if raised:
        connection.execute(SET_STANDING, raised)
    for set_id in {gain.set_id for gain in gains} & {seat.set_id for seat in seats if seat.linked}:
        score_changes.note_set(connection, set_id)


def _gains(connection: Connection, seats: Sequence[_Row]) -> Iterator[_Gain]:
    ids = _ids(seats)
    by_set = _goals(connection, ids["sets"])
    problems = {problem for each in by_set.values() for goal in each for problem in goal.problems}
    first = mastered_times(connection, ids["accounts"], problems)
    held = {
        (row.account_id, row.item_id): (row.tries_used, row.score)
        for row in connection.execute(_HELD, ids)
    }
    for seat in seats:
        timing, theirs = timing_of(seat), first[seat.account_id]
        for goal in by_set[seat.set_id]:
            times = sorted(theirs[problem] for problem in goal.problems if problem in theirs)
            credits = [credit for at in times if (credit := credit_percent(timing, at))]
            score = sum(credits[: goal.needed]) * FULL_SCORE // (100 * goal.needed)
            place = seat.account_id, goal.item_id
            had = held.get(place, (0, 0))
            best = max(len(credits), had[0]), max(score, had[1])
            if best != had:
                yield _Gain(seat.set_id, seat.account_id, goal, *best, times[0], place not in held)


def _goals(connection: Connection, set_ids: Sequence[int]) -> Mapping[int, Sequence[Goal]]:
    by_set = defaultdict(list)
    for row in connection.execute(_GOALS, {"sets": set_ids}):
        problems = [problem for problem in row.source.split() if problem in bank.entries()]
        needed = max(ceil(len(problems) * row.target / 100), 1)
        by_set[row.set_id].append(Goal(row.id, row.position, problems, needed))
    return by_set


def _ids(seats: Sequence[_Row]) -> dict[str, list[int]]:
    return {
        "sets": list({seat.set_id for seat in seats}),
        "accounts": list({seat.account_id for seat in seats}),
    }
