"""One student's times on a set: when work is late, when it stops, and what is shown when."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from quizapp.course.problem_sets.policy import Policy, Reveal


@dataclass(frozen=True)
class Deadline:
    due_at: datetime | None  # later work is late
    ends_at: datetime | None  # later work is not counted


def deadline_for(
    policy: Policy,
    extension_due_at: datetime | None = None,
    time_percent: int | None = None,
    extra_minutes: int = 0,
    started_at: datetime | None = None,
    reopened_until: datetime | None = None,
) -> Deadline:
    """An extension never brings a time forward, and the closing time never cuts extra time."""
    due_at, ends_at = _later(policy.due_at, extension_due_at), policy.ends_at
    ends_at = _later(ends_at, extension_due_at)
    if policy.minutes and started_at:
        allowed = time_allowed(policy.minutes, time_percent, extra_minutes)
        extra = allowed - timedelta(minutes=policy.minutes)
        due_at = due_at and due_at + extra
        ends_at = min(started_at + allowed, ends_at + extra) if ends_at else started_at + allowed
        ends_at = reopened_until or ends_at
    return Deadline(_later(due_at, reopened_until), _later(ends_at, reopened_until))


def time_allowed(minutes: int, time_percent: int | None, extra_minutes: int) -> timedelta:
    return timedelta(minutes=minutes * (time_percent or 100) / 100 + extra_minutes)


def _later(limit: datetime | None, other: datetime | None) -> datetime | None:
    """No limit stays no limit."""
    return max(limit, other) if limit and other else limit


@dataclass(frozen=True)
class Timing:
    """A set's policy, the exceptions made for one student, and how far their attempt has got."""

    policy: Policy
    extension_due_at: datetime | None = None
    time_percent: int | None = None
    extra_minutes: int = 0
    attempt_id: int | None = None
    started_at: datetime | None = None
    reopened_until: datetime | None = None
    finished_at: datetime | None = None
    timed_out: bool = False
    longest_percent: int | None = None  # the largest accommodation in the class
    paper_number: int | None = None  # once staff have typed in their paper
    awaits_marks: bool = False  # it is handed in, and its drafts are yet to be counted

    @cached_property
    def deadline(self) -> Deadline:
        return self.if_started(self.started_at)

    def if_started(self, at: datetime | None) -> Deadline:
        exceptions = self.extension_due_at, self.time_percent, self.extra_minutes
        return deadline_for(self.policy, *exceptions, at, self.reopened_until)

    @property
    def allowed(self) -> timedelta | None:
        minutes = self.policy.minutes
        return time_allowed(minutes, self.time_percent, self.extra_minutes) if minutes else None

    @property
    def on_paper(self) -> bool:
        """Whether they cannot answer online."""
        return self.policy.on_paper or self.paper_number is not None

    @property
    def needs_start(self) -> bool:
        if self.on_paper:
            return self.paper_number is None
        return self.attempt_id is None and bool(self.policy.minutes or self.policy.access_code)

    @property
    def handed_in(self) -> bool:
        finished = self.finished_at is not None and not self.timed_out
        return finished or self.paper_number is not None

    def has_opened(self, now: datetime) -> bool:
        return self.policy.opens_at is None or now >= self.policy.opens_at

    def is_late(self, now: datetime) -> bool:
        return self.deadline.due_at is not None and now > self.deadline.due_at

    def is_over(self, now: datetime) -> bool:
        ends_at = self.deadline.ends_at
        return self.handed_in or (ends_at is not None and now > ends_at)

    def seconds_left(self, now: datetime) -> float | None:
        """None unless a timed attempt is running."""
        ends_at = self.deadline.ends_at
        if self.policy.minutes and self.started_at and ends_at and not self.is_over(now):
            return (ends_at - now).total_seconds()
        return None

    def may_finish(self, now: datetime) -> bool:
        """Only where there is something to gain by saying so."""
        verdicts = self.policy.as_applied(self.policy.verdicts)
        gains = bool(self.policy.minutes) or verdicts is Reveal.WHEN_FINISHED
        return gains and bool(self.started_at) and self.has_opened(now) and not self.is_over(now)

    def being_marked(self, now: datetime) -> bool:
        """Whether a timed attempt has ended, with a score that may still lack its drafts."""
        timed = bool(self.policy.minutes and self.started_at)
        return self.awaits_marks or (timed and self.finished_at is None and self.is_over(now))

    def as_of(self, at: datetime) -> "Timing":
        """Handing in shuts out only what comes after it."""
        if self.handed_in and self.finished_at and at <= self.finished_at:
            return replace(self, finished_at=None)
        return self

    def shows_verdicts(self, now: datetime) -> bool:
        """Scores too, and anything else that would tell a right answer from a wrong one."""
        return self._reveals(self.policy.verdicts, now, finished=self.is_over(now))

    def shows_solutions(self, now: datetime, *, finished: bool) -> bool:
        """`finished` says whether the problem is. A solution would give hidden verdicts away."""
        over = self.is_over(now)
        gives_nothing_away = self.shows_verdicts(now) or (
            over and self.policy.verdicts is Reveal.NEVER
        )
        return gives_nothing_away and self._reveals(
            self.policy.solutions, now, finished=finished or over
        )

    def _reveals(self, when: Reveal, now: datetime, *, finished: bool) -> bool:
        when = self.policy.as_applied(when)
        if when is Reveal.WHEN_FINISHED:
            return finished
        if when is not Reveal.AFTER_DUE:
            return when is Reveal.AT_ONCE
        return self.release_at is not None and now > self.release_at

    @cached_property
    def release_at(self) -> datetime | None:
        """After the latest that they could have worked, had they started at the last moment.

        It also waits for a classmate with extra time, who would be sitting in the same room.
        """
        last_start = _later(self.policy.ends_at, self.extension_due_at)
        own = _later(last_start, self.if_started(last_start).ends_at)
        slowest = deadline_for(
            self.policy, None, self.longest_percent, self.extra_minutes, self.policy.ends_at
        )
        return _later(_later(own, slowest.ends_at), self.policy.release_at)
