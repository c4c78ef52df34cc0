"""What mastery is, and when a mastered problem comes back for review. Pure."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum, auto
from functools import cache

from quizapp.engine import bank

RUN_TO_MASTER = 2
REVIEW_GAPS = tuple(timedelta(days=days) for days in (3, 7, 21, 60))
GAP_AFTER_A_MISS = timedelta(days=1)


@dataclass(frozen=True)
class Skill:
    """One student's first tries at one problem, summed up.

    A try is clean when it is the first on its variant, unaided and fully right.
    """

    first_at: datetime
    last_at: datetime
    run: int = 0  # clean tries in a row, up to the last
    misses: int = 0  # other tries in a row
    mastered_at: datetime | None = None  # never taken back
    gaps: int = 0  # how many of the review gaps have been set since the last miss
    due_at: datetime | None = None

    def after(self, *, clean: bool, at: datetime) -> "Skill":
        if not clean:
            due_at = self.mastered_at and at + GAP_AFTER_A_MISS
            return replace(self, last_at=at, run=0, misses=self.misses + 1, gaps=0, due_at=due_at)
        skill = replace(self, last_at=at, run=self.run + 1, misses=0)
        # Practising early shows nothing about remembering, so it puts no review off.
        if at >= self.due_at if self.due_at else skill.run >= RUN_TO_MASTER:
            due_at = at + REVIEW_GAPS[min(self.gaps, len(REVIEW_GAPS) - 1)]
            mastered_at = self.mastered_at or at
            return replace(skill, mastered_at=mastered_at, gaps=self.gaps + 1, due_at=due_at)
        return skill


class State(StrEnum):
    NEW = auto()
    STARTED = auto()
    MASTERED = auto()
    DUE = auto()  # mastered, and due for review


@dataclass(frozen=True)
class TopicProgress:
    id: str
    title: str
    problems: tuple[str, ...]
    started: int
    mastered: int
    due: int

    @property
    def is_mastered(self) -> bool:
        return self.mastered == len(self.problems)


@dataclass(frozen=True)
class Progress:
    """Where one student stands, in problems' ids. Each set lies within the one before."""

    started: frozenset[str] = frozenset()
    mastered: frozenset[str] = frozenset()
    due: frozenset[str] = frozenset()

    def state(self, problem: str) -> State:
        if problem in self.mastered:
            return State.DUE if problem in self.due else State.MASTERED
        return State.STARTED if problem in self.started else State.NEW

    def topic(self, id: str) -> TopicProgress:
        problems = problems_by_topic()[id]
        counts = (len(s.intersection(problems)) for s in (self.started, self.mastered, self.due))
        return TopicProgress(id, bank.topics()[id], problems, *counts)

    def topics(self, ids: Iterable[str]) -> list[TopicProgress]:
        return [self.topic(id) for id in ids]


@cache
def problems_by_topic() -> Mapping[str, tuple[str, ...]]:
    entries = bank.entries().values()
    return {topic: tuple(e.id for e in entries if e.topic == topic) for topic in bank.topics()}


def problems_in(topics: Iterable[str]) -> list[str]:
    """In teaching order."""
    wanted = set(topics)
    return [id for topic, ids in problems_by_topic().items() if topic in wanted for id in ids]
