"""The worked example of a lesson, which must not give away any graded answer."""

from dataclasses import dataclass
from functools import cache

from sqlalchemy import bindparam, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.engine import bank
from quizapp.engine.lessons import Lesson
from quizapp.engine.problem import Kind
from quizapp.engine.solution import Line, work_out
from quizapp.engine.variant import Variant, draw

MAX_SEEDS = 20

_WORKED = (Kind.NUMBER, Kind.FORMULA)
_GRADED = (
    select(*t.variant.c["givens", "key"])
    .join(t.revision, t.revision.c.id == t.variant.c.revision_id)
    .where(t.variant.c.account_id == bindparam("account"), t.variant.c.item_id.is_not(None))
    .where(t.revision.c.problem == bindparam("problem"))
)


@dataclass(frozen=True)
class Example:
    seed: int
    variant: Variant
    solution: tuple[Line, ...]


def example_for(db: Database, account_id: int, lesson: Lesson) -> Example | None:
    """Everybody reads the same example, unless it is one of their graded variants."""
    with db.read() as connection:
        ids = {"account": account_id, "problem": lesson.example}
        graded = connection.execute(_GRADED, ids).all()
    for seed in range(1, MAX_SEEDS + 1):
        example = _worked(lesson.example, seed)
        givens, key = example.variant.given_json(), example.variant.key_json()
        # Picked answers can agree by chance; worked ones agree when the working is the same.
        computed = any(step.kind in _WORKED for step in example.variant.problem.asked)
        if not any(givens == row.givens or (computed and key == row.key) for row in graded):
            return example
    return None


@cache
def _worked(problem_id: str, seed: int) -> Example:
    variant = draw(bank.load(problem_id), seed)
    return Example(seed, variant, work_out(variant))
