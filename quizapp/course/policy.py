"""A problem set's rules on tries, time and what is revealed."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from quizapp.course.refusals import Refused
from quizapp.course.times import read_due

MAX_TRIES = 100


class Solutions(StrEnum):
    """When a student may read the worked solution."""

    AFTER_DUE = "after_due"
    WHEN_FINISHED = "when_finished"
    NEVER = "never"


@dataclass(frozen=True)
class Policy:
    tries: int = 3
    due_at: datetime | None = None
    solutions: Solutions = Solutions.AFTER_DUE

    def is_past_due(self, now: datetime) -> bool:
        return self.due_at is not None and now > self.due_at

    @property
    def release(self) -> Solutions:
        """`solutions` as it applies: with no due date to wait for, finishing is enough."""
        if self.solutions is Solutions.AFTER_DUE and self.due_at is None:
            return Solutions.WHEN_FINISHED
        return self.solutions

    def releases_solution(self, now: datetime, *, finished: bool) -> bool:
        if self.release is Solutions.NEVER:
            return False
        return self.is_past_due(now) or (finished and self.release is Solutions.WHEN_FINISHED)


def read_policy(*, tries: str, due_date: str, due_time: str, solutions: str, zone: str) -> Policy:
    """The policy that an instructor typed, with the due date meant in `zone`."""
    due_at = read_due(due_date, due_time, zone)
    tries = tries.strip()
    if not (tries.isdecimal() and len(tries) < 10 and 1 <= int(tries) <= MAX_TRIES):
        raise Refused(f"Allow a whole number of tries from 1 to {MAX_TRIES}.", "tries")
    if solutions not in list(Solutions):
        raise Refused("Choose when students see the solutions.", "solutions")
    return Policy(int(tries), due_at, Solutions(solutions))
