"""Counts the students who made each named mistake, on any try."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Text, cast, func, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.roster import Student
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.course.problems.revisions import problem_of
from quizapp.engine import catalogue
from quizapp.engine.marks import Mistake


@dataclass(frozen=True)
class Place:
    problem_set: ProblemSet
    item: Item
    students: int


@dataclass(frozen=True)
class Habit:
    """One mistake, wherever it was made."""

    mistake: Mistake
    students: int
    repeaters: int  # those who made it on more than one item
    places: Sequence[Place]  # the commonest first


@dataclass(frozen=True)
class Count:
    mistake: Mistake
    students: int


def across_problems(
    db: Database, sets: Sequence[ProblemSet], students: Sequence[Student]
) -> list[Habit]:
    """The commonest first."""
    items = {item.id: (each, item) for each in sets for item in each.items}
    makers: dict[Mistake, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for item, _, id, who in _made(db, [item for _, item in items.values()], students):
        mistake = catalogue.mistakes().get(id) or _as_named_in(db, item, id)
        makers[mistake][item.id] |= who

    habits = []
    for mistake, by_item in makers.items():
        once: set[str] = set()
        again: set[str] = set()
        for who in by_item.values():
            again |= once & who
            once |= who
        places = [Place(*items[item_id], len(who)) for item_id, who in by_item.items()]
        places.sort(key=lambda place: (-place.students, place.item.id))
        habits.append(Habit(mistake, len(once), len(again), places))
    return sorted(habits, key=lambda habit: (-habit.students, habit.mistake.title))


def by_step(
    db: Database, problem_set: ProblemSet, students: Sequence[Student]
) -> Mapping[int, Mapping[str, Sequence[Count]]]:
    """By the item's id, then the step's name, with the commonest first."""
    counts: dict[int, dict[str, list[Count]]] = {item.id: {} for item in problem_set.items}
    for item, step, id, who in _made(db, problem_set.items, students):
        here = counts[item.id].setdefault(step, [])
        here.append(Count(_as_named_in(db, item, id), len(who)))
        here.sort(key=lambda count: (-count.students, count.mistake.title))
    return counts


def joined(ids: ColumnElement[int]) -> ColumnElement[str]:
    """A group's ids, with commas between. That is read many times faster than a row for each."""
    return func.aggregate_strings(cast(ids, Text), ",")


def _made(
    db: Database, items: Sequence[Item], students: Sequence[Student]
) -> Iterator[tuple[Item, str, str, set[str]]]:
    """Each item, step and mistake, with the ids of those who made it. A voided step has none."""
    by_id = {item.id: item for item in items}
    counted = {str(student.account_id) for student in students}
    place = t.mistake_made.c["item_id", "step", "mistake"]
    ids = joined(t.mistake_made.c.account_id)
    query = select(*place, ids).where(t.mistake_made.c.item_id.in_(by_id)).group_by(*place)
    with db.read() as connection:
        rows: Sequence[Sequence[Any]] = connection.execute(query).all()
    for item_id, step, mistake, makers in rows:
        who = counted.intersection(makers.split(","))
        if who and step not in by_id[item_id].voided:
            yield by_id[item_id], step, mistake, who


def _as_named_in(db: Database, item: Item, id: str) -> Mistake:
    """A problem may name mistakes of its own, and a later revision may drop one."""
    return problem_of(db, item.revision).mistakes.get(id) or Mistake(id, "")
