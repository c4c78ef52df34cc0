"""The result of marking. Free of numpy, so that stored grades are cheap to read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

NO_ANSWER = "No answer."  # the reason of a blank, unless it stands for an unreadable answer
CAP = 0.25
CAP_NOTE = (
    "No step is correct and the first error is not one that we recognise, "
    "so the steps that follow from it earn at most a quarter of the marks."
)


class Verdict(StrEnum):
    CORRECT = "correct"
    FOLLOWS = "follows"
    WRONG = "wrong"
    UNREADABLE = "unreadable"
    BLANK = "blank"
    PENDING = "pending"  # a written answer that staff have yet to mark


@dataclass(frozen=True, slots=True)
class Mistake:
    title: str
    explanation: str


@dataclass(frozen=True, slots=True)
class Mark:
    """How one step was marked. The reason is for the student, and never gives the key."""

    verdict: Verdict
    credit: float  # 0 to 1
    mistake: str | None
    reason: str
    read_as: str
    weight: float


@dataclass(frozen=True, slots=True)
class Marking:
    steps: Mapping[str, Mark]
    capped: bool = False

    @property
    def score(self) -> float:
        """The weighted share of credit, from 0 to 1."""
        marks = self.steps.values()
        share = sum(mark.credit * mark.weight for mark in marks) / sum(m.weight for m in marks)
        return min(share, CAP) if self.capped else share

    @property
    def unreadable(self) -> bool:
        return any(mark.verdict is Verdict.UNREADABLE for mark in self.steps.values())

    @property
    def blank(self) -> bool:
        return all(mark.verdict is Verdict.BLANK for mark in self.steps.values())

    def with_blanks(self) -> Self:
        """What cannot be read counts as a blank, where the student cannot be asked again."""
        blanks = {
            name: replace(mark, verdict=Verdict.BLANK)
            for name, mark in self.steps.items()
            if mark.verdict is Verdict.UNREADABLE
        }
        return replace(self, steps={**self.steps, **blanks})

    def withhold(self, step: str, reason: str, most: float = 0.0) -> Self:
        """This marking with one step's credit held to `most`."""
        mark = replace(self.steps[step], credit=min(self.steps[step].credit, most), reason=reason)
        return replace(self, steps={**self.steps, step: mark})

    def to_json(self) -> dict[str, Any]:
        steps = {
            name: {field: getattr(mark, field) for field in Mark.__slots__}
            for name, mark in self.steps.items()
        }
        return {"score": self.score, "capped": self.capped, "steps": steps}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        steps = {
            name: Mark(**{**mark, "verdict": Verdict(mark["verdict"])})
            for name, mark in stored["steps"].items()
        }
        return cls(steps, stored["capped"])
