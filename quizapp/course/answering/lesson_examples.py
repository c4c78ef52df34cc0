"""The worked example of a lesson, which must not give away any graded answer."""

from dataclasses import dataclass
from functools import cache

from quizapp.course.answering.met import Met, as_met, graded_variants, is_among
from quizapp.course.database import Database
from quizapp.engine import bank, lessons
from quizapp.engine.lessons import Lesson
from quizapp.engine.solution import Line, work_out
from quizapp.engine.variant import Variant, draw

MAX_SEEDS = 20


@dataclass(frozen=True)
class Example:
    seed: int
    variant: Variant
    solution: tuple[Line, ...]


def example_for(db: Database, account_id: int, lesson: Lesson) -> Example | None:
    """Everybody reads the same example, unless it is one of their graded variants."""
    graded = graded_variants(db, account_id, lesson.example)
    for seed in range(lesson.seed, lesson.seed + MAX_SEEDS):
        example = _worked(lesson.example, seed)
        if not is_among(example.variant, graded):
            return example
    return None


@cache
def in_lessons(problem_id: str) -> tuple[Met, ...]:
    """The variants of a problem that anybody may have read, solved."""
    seeds = (each.seed for each in lessons.entries().values() if each.example == problem_id)
    return tuple(as_met(draw(bank.load(problem_id), seed)) for seed in seeds)


@cache
def _worked(problem_id: str, seed: int) -> Example:
    variant = draw(bank.load(problem_id), seed)
    return Example(seed, variant, work_out(variant))
