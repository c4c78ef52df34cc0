"""Usual mistakes: those made on two variants or more, and not avoided twice since."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, func, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.problem_sets.timings import timing_of, with_timing
from quizapp.engine import catalogue
from quizapp.engine.marks import Mistake

TIMES_TO_BE_USUAL = 2


@dataclass(frozen=True)
class Usual:
    id: str
    times: int  # the variants on which it was made
    made_at: datetime  # the latest of them
    made_in: str  # and its problem
    avoided: bool  # once since then, so that once more ends it

    @property
    def mistake(self) -> Mistake:
        return catalogue.mistakes()[self.id]


@dataclass(frozen=True)
class Shared:
    """A mistake that is usual for some of a class."""

    id: str
    students: int
    made_in: str  # a problem in which it was made

    @property
    def mistake(self) -> Mistake:
        return catalogue.mistakes()[self.id]


_HABITS = select(t.habit).where(t.habit.c.account_id == bindparam("account"))
_GRADED = with_timing(
    select(
        *t.mistake_made.c["mistake", "step"],
        *t.submission.c["variant_id", "submitted_at"],
        t.revision.c.problem,
        t.item.c.voided,
        t.problem_set.c.course_id,
    )
    .select_from(t.attempt.join(t.problem_set))
    .join(t.variant, t.variant.c.attempt_id == t.attempt.c.id)
    .join(t.revision, t.revision.c.id == t.variant.c.revision_id)
    .join(t.item, t.item.c.id == t.variant.c.item_id)
    .join(t.submission, t.submission.c.variant_id == t.variant.c.id)
    .join(t.mistake_made, t.mistake_made.c.submission_id == t.submission.c.id)
    .join(
        t.membership,
        (t.membership.c.course_id == t.problem_set.c.course_id)
        & (t.membership.c.account_id == t.attempt.c.account_id),
    )
    .where(t.attempt.c.account_id == bindparam("account"), t.membership.c.removed_at.is_(None))
    .where(t.problem_set.c.published, ~t.item.c.removed),
    t.attempt.c.account_id,
)
_SHARED = (
    select(t.habit.c.mistake, func.count(), func.min(t.habit.c.made_in))
    .where(t.habit.c.account_id.in_(bindparam("accounts", expanding=True)))
    .where(t.habit.c.times >= TIMES_TO_BE_USUAL)
    .where(t.habit.c.avoided_before.is_(None) | (t.habit.c.avoided_before <= t.habit.c.made_at))
    .group_by(t.habit.c.mistake)
)


def usual_mistakes(
    db: Database, account_id: int, now: datetime, course_id: int | None = None
) -> list[Usual]:
    """The commonest first, from practice and from graded work whose verdicts they can see.

    Staff give their course, so as to learn nothing of the student's work in another.
    """
    with db.read() as connection:
        habits = {row.mistake: row for row in connection.execute(_HABITS, {"account": account_id})}
        rows = connection.execute(_GRADED, {"account": account_id}).all()
    graded: Mapping[str, dict[int, tuple[datetime, str]]] = defaultdict(dict)
    for row in sorted(rows, key=lambda row: row.submitted_at):
        counts = course_id in (None, row.course_id) and row.step not in row.voided
        if counts and timing_of(row).shows_verdicts(now):
            graded[row.mistake][row.variant_id] = (row.submitted_at, row.problem)

    found = []
    for id in (habits.keys() | graded.keys()) & catalogue.mistakes().keys():
        made = list(graded[id].values())
        times, avoided = len(made), []
        if habit := habits.get(id):
            times += habit.times
            made += [(habit.made_at, habit.made_in)] if habit.times else []
            avoided = [at for at in (habit.avoided_at, habit.avoided_before) if at]
        if made and (each := as_usual(id, times, *max(made), avoided)):
            found.append(each)
    return sorted(found, key=lambda each: (-each.times, each.mistake.title))


def as_usual(
    id: str, times: int, made_at: datetime, made_in: str, avoided: Collection[datetime]
) -> Usual | None:
    since = sum(at > made_at for at in avoided)
    if times < TIMES_TO_BE_USUAL or since >= 2:
        return None
    return Usual(id, times, made_at, made_in, bool(since))


def shared_mistakes(db: Database, account_ids: Collection[int]) -> list[Shared]:
    """The commonest first, from practice alone."""
    with db.read() as connection:
        rows = connection.execute(_SHARED, {"accounts": list(account_ids)}).all()
    found = (Shared(*row) for row in rows if row.mistake in catalogue.mistakes())
    return sorted(found, key=lambda each: (-each.students, each.mistake.title))
