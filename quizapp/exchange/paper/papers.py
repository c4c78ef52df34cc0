"""What is typeset, and what comes of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from quizapp.engine.variant import Variant

Progress = Callable[[int, int], None]  # called with the units of work done, and their total


class PageSize(StrEnum):
    A4 = "a4"
    LETTER = "letter"


@dataclass(frozen=True)
class PaperProblem:
    variant: "Variant"
    points: float = 1


@dataclass(frozen=True)
class Paper:
    """One student's exam. Its problems are printed as 1, 2, 3, and their steps as (a), (b), (c)."""

    number: int
    problems: Sequence[PaperProblem]


@dataclass(frozen=True)
class Pdfs:
    papers: bytes
    keys: bytes
    solutions: bytes
    tables: bytes  # statistical ones, the same for every paper


def part_label(index: int) -> str:
    """What a problem's asked step is called on paper, counting from 0: a, b, … z, aa, ab."""
    before, last = divmod(index, 26)
    return (part_label(before - 1) if before else "") + chr(ord("a") + last)
