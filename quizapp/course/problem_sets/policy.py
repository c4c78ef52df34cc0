"""A problem set's rules on tries, time and what is revealed."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from typing import Any

MAX_TRIES = 100


class Reveal(StrEnum):
    """When a student sees something."""

    AT_ONCE = "at_once"
    WHEN_FINISHED = "when_finished"
    AFTER_DUE = "after_due"  # once the set has closed, late work included
    NEVER = "never"


class Aid(StrEnum):
    """What a set may let its students use. Each is the name of a field of `Policy`."""

    CALCULATOR = "calculator"
    OPEN_BOOK = "open_book"


@dataclass(frozen=True)
class Policy:
    tries: int = 3
    due_at: datetime | None = None
    solutions: Reveal = Reveal.AFTER_DUE
    opens_at: datetime | None = None
    closes_at: datetime | None = None  # after the due date: until then, work earns late credit
    late_percent: int = 70
    minutes: int | None = None  # a timed attempt's length
    penalty_percent: int = 0  # off the score, for each earlier try
    fresh_retry: bool = False  # each try is on a new variant
    follow_through_percent: int = 100
    verdicts: Reveal = Reveal.AT_ONCE  # and scores
    hints: bool = False
    calculator: bool = True  # and tables
    open_book: bool = False  # lessons, labs and worked examples stay open in a timed attempt
    shuffle: bool = False
    access_code: str = ""
    on_paper: bool = False  # nobody can answer online
    release_at: datetime | None = None  # holds back what would be revealed on closing
    # Only in a mastery set: how much of a topic must be mastered in practice for its full points.
    mastery_percent: int | None = None

    @property
    def ends_at(self) -> datetime | None:
        return self.closes_at or self.due_at

    @property
    def reveals_at(self) -> datetime | None:
        """When everything that waits for the set to close is shown."""
        return self.ends_at and max(self.ends_at, self.release_at or self.ends_at)

    @property
    def times(self) -> dict[str, datetime]:
        """Those that are set, by field."""
        return {name: value for name, value in vars(self).items() if isinstance(value, datetime)}

    def allows(self, aid: Aid) -> bool:
        return bool(getattr(self, aid))

    def is_past_due(self, now: datetime) -> bool:
        return self.due_at is not None and now > self.due_at

    def has_ended(self, now: datetime) -> bool:
        return self.ends_at is not None and now > self.ends_at

    def as_applied(self, when: Reveal) -> Reveal:
        """With no due date to wait for, finishing is enough."""
        return Reveal.WHEN_FINISHED if when is Reveal.AFTER_DUE and not self.due_at else when

    def reveals(self, when: Reveal, now: datetime, *, finished: bool) -> bool:
        when = self.as_applied(when)
        if when in (Reveal.AT_ONCE, Reveal.NEVER):
            return when is Reveal.AT_ONCE
        released = self.reveals_at is not None and now > self.reveals_at
        return released or (finished and when is Reveal.WHEN_FINISHED)

    def to_json(self) -> dict[str, Any]:
        return {k: v.isoformat() if isinstance(v, datetime) else v for k, v in vars(self).items()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Policy":
        return cls._read(tuple(stored.items()))

    @classmethod
    @lru_cache(maxsize=512)
    def _read(cls, fields: tuple[tuple[str, Any], ...]) -> "Policy":
        stored = dict(fields)
        times = {k: datetime.fromisoformat(v) for k, v in stored.items() if k.endswith("_at") and v}
        reveals = {key: Reveal(stored[key]) for key in ("solutions", "verdicts")}
        return cls(**{**stored, **times, **reveals})


PRESETS = {
    "homework": Policy(),
    "quiz": Policy(tries=2, minutes=30, penalty_percent=20, shuffle=True),
    "exam": Policy(tries=1, minutes=90, verdicts=Reveal.AFTER_DUE, shuffle=True),
}
