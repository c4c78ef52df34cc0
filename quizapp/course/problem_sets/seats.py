"""Where each student is with a set's clock: not started, working or finished, and until when."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum

from sqlalchemy import func, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Staff, enrolled
from quizapp.course.problem_sets.deadlines import Timing
from quizapp.course.problem_sets.extensions import accommodations
from quizapp.course.problem_sets.policy import Reveal
from quizapp.course.problem_sets.sets import ProblemSet


class State(Enum):
    NOT_STARTED = "Not started"
    WORKING = "In progress"
    REOPENED = "Reopened"
    FINISHED = "Finished"


@dataclass(frozen=True)
class Seat:
    student: Student
    state: State
    timing: Timing

    @property
    def ends_at(self) -> datetime | None:
        """When they handed in, or else when their time is up."""
        return self.timing.finished_at if self.timing.handed_in else self.timing.deadline.ends_at


@dataclass(frozen=True)
class Overrun:
    """Students who can still answer once their classmates can read the solutions."""

    students: list[Student]
    release: datetime
    until: datetime


def seats(db: Database, staff: Staff, problem_set: ProblemSet, now: datetime) -> list[Seat]:
    """One for each of this member of staff's students, by name."""
    percents = accommodations(db, staff.course)
    with db.read() as connection:
        attempts = connection.execute(select(t.attempt).filter_by(set_id=problem_set.id)).all()
        granted = connection.execute(select(t.extension).filter_by(set_id=problem_set.id)).all()
    attempt_of = {row.account_id: row for row in attempts}
    extension_of = {row.account_id: row.due_at for row in granted}
    longest = max(percents.values(), default=None)

    def seat(student: Student) -> Seat:
        id = student.account_id
        terms = (
            problem_set.policy,
            extension_of.get(id),
            percents.get(id),
            problem_set.extra_minutes,
        )
        if (row := attempt_of.get(id)) is None:
            return Seat(student, State.NOT_STARTED, Timing(*terms, longest_percent=longest))
        progress = row.id, row.started_at, row.reopened_until, row.finished_at, row.timed_out
        timing = Timing(*terms, *progress, longest_percent=longest, paper_number=row.paper_number)
        working = State.REOPENED if row.reopened_until else State.WORKING
        return Seat(student, State.FINISHED if timing.is_over(now) else working, timing)

    return [seat(student) for student in enrolled(db, staff)]


def past_release(
    problem_set: ProblemSet, everyone: Sequence[Seat], now: datetime
) -> Overrun | None:
    policy = problem_set.policy
    longest = max((seat.timing.longest_percent or 100 for seat in everyone), default=100)
    usual = Timing(policy, extra_minutes=problem_set.extra_minutes, longest_percent=longest)
    release = usual.release_at
    if policy.solutions is not Reveal.AFTER_DUE or release is None:
        return None
    later = [
        (seat.student, end)
        for seat in everyone
        if not seat.timing.is_over(now) and (end := _last_moment(seat.timing)) and end > release
    ]
    if not later:
        return None
    until = max(end for _, end in later) + timedelta(minutes=1, microseconds=-1)
    return Overrun([each for each, _ in later], release, until.replace(second=0, microsecond=0))


def count_started(db: Database, staff: Staff) -> tuple[dict[int, int], int]:
    """How many of their students have opened each set, by its id, and how many they have."""
    ids = [student.account_id for student in enrolled(db, staff)]
    started = (
        select(t.attempt.c.set_id, func.count())
        .join(t.problem_set)
        .where(t.problem_set.c.course_id == staff.course.id)
        .where(t.attempt.c.account_id.in_(ids))
        .group_by(t.attempt.c.set_id)
    )
    with db.read() as connection:
        return dict(connection.execute(started).all()), len(ids)


def _last_moment(timing: Timing) -> datetime | None:
    """One who has not started may yet start just before the set closes to them."""
    return timing.if_started(timing.started_at or timing.deadline.ends_at).ends_at
