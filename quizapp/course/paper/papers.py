"""A set's numbered papers. Each is dealt and drawn once, and never changes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert, select

from quizapp.course import tables as t
from quizapp.course.answering.dealing import hand
from quizapp.course.answering.lesson_examples import in_lessons
from quizapp.course.answering.met import Met, as_met
from quizapp.course.answering.variants import draw_unlike
from quizapp.course.database import Database
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.course.problems.refit import refit
from quizapp.course.problems.revisions import Revision, problem_of
from quizapp.course.refusals import Refused
from quizapp.course.text import folded
from quizapp.engine.variant import Variant, restore

_PRINTED = (
    select(t.paper, t.revision.c.hash)
    .join(t.revision, t.revision.c.id == t.paper.c.revision_id)
    .order_by(t.paper.c.number, t.paper.c.position)
)


@dataclass(frozen=True)
class Printed:
    """One problem on a paper."""

    item: Item
    revision: Revision  # the one that it was drawn from
    original: Variant
    variant: Variant  # the same givens under the item's revision, which a regrade may have moved


@dataclass(frozen=True)
class Paper:
    number: int
    problems: Sequence[Printed]


def draw_papers(db: Database, problem_set: ProblemSet, numbers: range) -> Iterator[Paper]:
    """Where a problem has variants enough, a paper repeats neither a lesson nor the one before."""
    before: dict[int, list[Met]] = defaultdict(list)
    for number in numbers:
        problems = []
        for item in hand(problem_set):
            met = [*before[item.id], *in_lessons(item.problem)]
            variant, _ = draw_unlike(db, item.revision, met, item.pinned)
            before[item.id] = [as_met(variant)]
            problems.append(Printed(item, item.revision, variant, variant))
        yield Paper(number, problems)


def store(connection: Connection, problem_set: ProblemSet, papers: Sequence[Paper]) -> None:
    rows = [
        {
            "number": paper.number,
            "position": position,
            "item_id": each.item.id,
            "revision_id": each.revision.id,
            "givens": each.original.given_json(),
        }
        for paper in papers
        for position, each in enumerate(paper.problems)
    ]
    connection.execute(insert(t.paper).values(set_id=problem_set.id), rows)


def stored(db: Database, problem_set: ProblemSet, numbers: range) -> list[Paper]:
    """They still hold any problem that has since been taken out of the set."""
    which = t.paper.c.number.between(numbers[0], numbers[-1])
    with db.read() as connection:
        rows = connection.execute(_PRINTED.where(t.paper.c.set_id == problem_set.id, which)).all()
    items = {item.id: item for item in (*problem_set.items, *problem_set.removed_items)}
    problems = defaultdict(list)
    for row in rows:
        item, revision = items[row.item_id], Revision(row.revision_id, row.hash)
        variant = original = _restored(db, revision, row.givens)
        if revision != item.revision:
            variant, _ = refit(original, problem_of(db, item.revision))
        problems[row.number].append(Printed(item, revision, original, variant))
    return [Paper(number, each) for number, each in problems.items()]


def numbered(db: Database, problem_set: ProblemSet, typed: str) -> Paper:
    """The paper that staff mean by `12`, `012`, `#12` or `Paper 12`."""
    text = folded(typed).removeprefix("paper").removeprefix("#")
    if not (text.isdecimal() and len(text) < 10):
        raise Refused("Type the number that is printed on each page of the paper.", "paper")
    number = int(text)
    for paper in stored(db, problem_set, range(number, number + 1)):
        return paper
    raise Refused(f"This set has no paper {number}.", "paper")


def variants_of(db: Database, item: Item) -> list[Variant]:
    """As they were printed. A regrade must be able to mark them, typed in or not."""
    with db.read() as connection:
        rows = connection.execute(_PRINTED.where(t.paper.c.item_id == item.id)).all()
    return [_restored(db, Revision(row.revision_id, row.hash), row.givens) for row in rows]


def _restored(db: Database, revision: Revision, givens: Mapping[str, Any]) -> Variant:
    return restore(problem_of(db, revision), givens)
