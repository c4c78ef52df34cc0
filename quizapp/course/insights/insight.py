"""How a class is doing, in a course and on one set, as far as the viewer may see."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean
from typing import NamedTuple

from sqlalchemy import func, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.grades.adjustments import Kind, history, in_force
from quizapp.course.grades.gradebook import gradebook
from quizapp.course.grades.scores import scores
from quizapp.course.grades.totals import Scheme
from quizapp.course.insights import insight_mistakes, item_analysis
from quizapp.course.insights.insight_mistakes import Count, Habit
from quizapp.course.insights.item_analysis import Distribution, Unknown
from quizapp.course.people.courses import Course
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Staff, enrolled
from quizapp.course.points import FULL_SCORE, earned
from quizapp.course.problem_sets.sets import Item, ProblemSet, list_sets
from quizapp.course.problems.revisions import Revision, problem_of
from quizapp.engine.variant import Variant, restore


@dataclass(frozen=True)
class Turnout:
    problem_set: ProblemSet
    expected: int  # the students who are not excused
    not_started: Sequence[Student]  # those of them with no submission and no override

    @property
    def started(self) -> int:
        return self.expected - len(self.not_started)


@dataclass(frozen=True)
class CourseInsight:
    students: int
    turnouts: Sequence[Turnout]  # of the sets that have opened
    not_started: Sequence[Student]  # on any of them
    habits: Sequence[Habit]


@dataclass(frozen=True)
class ItemInsight:
    item: Item
    given: int  # to how many of the students who submitted anything
    answered: int
    right_first_time: int
    mean: float | None  # from 0 to 1, among those given it
    discrimination: float | Unknown
    mistakes: Mapping[str, Sequence[Count]]  # by step
    example: Variant | None  # gives the steps their wording


@dataclass(frozen=True)
class SetInsight:
    turnout: Turnout
    opened: frozenset[int]  # the ids of the accounts with an attempt
    scores: Distribution | None
    analysed: int  # the students who submitted anything
    unfinished: int  # those of them with an item unanswered
    items: Sequence[ItemInsight]
    reliability: float | Unknown


class _Result(NamedTuple):
    """One student on one item."""

    tries_used: int = 0
    score: int = 0
    solved: bool = False


_Paper = Mapping[int, _Result]  # by the item's id, in the order that the student was given them


def course_insight(db: Database, staff: Staff, now: datetime) -> CourseInsight:
    students, sets = enrolled(db, staff), list_sets(db, staff.course, drafts=False)
    started, excused = _started_and_excused(db, staff.course, sets)
    turnouts = []
    for each in sets:
        if (each.policy.opens_at or now) <= now:
            expected = [one for one in students if one.account_id not in excused[each.id]]
            absent = [one for one in expected if one.account_id not in started[each.id]]
            turnouts.append(Turnout(each, len(expected), absent))
    idle = {one.account_id for each in turnouts for one in each.not_started}
    idle.difference_update(*started.values())
    return CourseInsight(
        len(students),
        turnouts,
        [one for one in students if one.account_id in idle],
        insight_mistakes.across_problems(db, sets, students),
    )


def course_totals(db: Database, staff: Staff, now: datetime) -> Distribution | None:
    """The gradebook's percentages, of the students who have one."""
    lines = gradebook(db, staff.course, now).limited_to(staff).lines
    return item_analysis.distribution([float(x.percent) for x in lines if x.percent is not None])


def set_insight(db: Database, staff: Staff, problem_set: ProblemSet, now: datetime) -> SetInsight:
    """The distribution is the gradebook's. The items' statistics leave out overrides."""
    id, points = problem_set.id, problem_set.points
    with db.read() as connection:
        book = scores(connection, staff.course, Scheme([problem_set], [], now))
    students = [one for one in enrolled(db, staff) if id not in book[one.account_id].excused]
    cells = [book[one.account_id].earned[id] for one in students]
    absent = [one for one, cell in zip(students, cells, strict=True) if cell is None]
    mistakes = insight_mistakes.by_step(db, problem_set, students)
    examples = _examples(db, problem_set)

    attempts = _papers(db, problem_set)
    papers = [attempts.get(student.account_id, {}) for student in students]
    papers = [paper for paper in papers if any(each.tries_used for each in paper.values())]
    worth = {item.id: int(item.points * 100) for item in problem_set.items}
    marks = [{i: earned(worth[i], each.score) for i, each in p.items()} for p in papers]
    totals = [sum(each.values()) for each in marks]

    def of_item(item: Item) -> ItemInsight:
        given = [n for n, paper in enumerate(papers) if item.pool_id is None or item.id in paper]
        results = [papers[n].get(item.id, _Result()) for n in given]
        return ItemInsight(
            item,
            len(given),
            sum(each.tries_used > 0 for each in results),
            sum(each.solved and each.tries_used == 1 for each in results),
            fmean(each.score for each in results) / FULL_SCORE if results else None,
            item_analysis.item_rest_correlation(
                [marks[n].get(item.id, 0) for n in given], [totals[n] for n in given]
            ),
            mistakes[item.id],
            examples.get(item.id),
        )

    return SetInsight(
        Turnout(problem_set, len(students), absent),
        frozenset(attempts),
        item_analysis.distribution([float(100 * c / points) for c in cells if c is not None]),
        len(papers),
        sum(not all(each.tries_used for each in paper.values()) for paper in papers),
        [of_item(item) for item in problem_set.items],
        item_analysis.cronbach_alpha(_as_parts(problem_set, marks)),
    )


def _started_and_excused(
    db: Database, course: Course, sets: Sequence[ProblemSet]
) -> tuple[Mapping[int, set[int]], Mapping[int, set[int]]]:
    """The accounts' ids, by set. It agrees with the gradebook, but adds nothing up."""
    counted = {item.id for each in sets for item in each.items}
    tried = (
        select(t.standing)
        .join(t.item)
        .where(t.standing.c.attempt_id == t.attempt.c.id, t.standing.c.tries_used > 0)
        .where(~t.item.c.removed)
    )
    query = (
        select(t.attempt.c.set_id, insight_mistakes.joined(t.attempt.c.account_id))
        .where(t.attempt.c.set_id.in_([each.id for each in sets]), tried.exists())
        .group_by(t.attempt.c.set_id)
    )
    started: dict[int, set[int]] = defaultdict(set)
    excused: dict[int, set[int]] = defaultdict(set)
    with db.read() as connection:
        for set_id, ids in connection.execute(query):
            started[set_id].update(map(int, ids.split(",")))
        for each in in_force(history(connection, course, None)).values():
            if each.item_id is None or each.item_id in counted:
                (excused if each.kind == Kind.EXCUSAL else started)[each.set_id].add(
                    each.account_id
                )
    return started, excused


def _as_parts(problem_set: ProblemSet, marks: Sequence[Mapping[int, int]]) -> list[list[int]]:
    """Lines up students' marks: each fixed item is a part, and so is each draw from a pool."""
    parts = [
        [theirs.get(item.id, 0) for item in problem_set.items if item.pool_id is None]
        for theirs in marks
    ]
    for pool_id in problem_set.pools:
        pooled = {item.id for item in problem_set.items if item.pool_id == pool_id}
        drawn = [[mark for id, mark in theirs.items() if id in pooled] for theirs in marks]
        most = max(map(len, drawn), default=0)
        for row, theirs in zip(parts, drawn, strict=True):
            row += theirs + [0] * (most - len(theirs))
    return parts


def _papers(db: Database, problem_set: ProblemSet) -> dict[int, _Paper]:
    """By the account's id."""
    query = (
        select(t.attempt.c.account_id, *t.standing.c["item_id", "tries_used", "score", "solved"])
        .join_from(t.attempt, t.standing)
        .where(t.attempt.c.set_id == problem_set.id)
        .order_by(t.attempt.c.account_id, t.standing.c.position)
    )
    counted = {item.id for item in problem_set.items}
    papers: dict[int, dict[int, _Result]] = defaultdict(dict)
    with db.read() as connection:
        for account_id, item_id, *result in connection.execute(query):
            if item_id in counted:
                papers[account_id][item_id] = _Result(*result)
    return dict(papers)


def _examples(db: Database, problem_set: ProblemSet) -> dict[int, Variant]:
    """The first variant issued of each item."""
    firsts = (
        select(func.min(t.variant.c.id))
        .join_from(t.attempt, t.variant)
        .where(t.attempt.c.set_id == problem_set.id)
        .group_by(t.variant.c.item_id)
        .correlate(None)
    )
    query = (
        select(*t.variant.c["item_id", "givens", "revision_id"], t.revision.c.hash)
        .join_from(t.variant, t.revision)
        .where(t.variant.c.id.in_(firsts))
    )
    with db.read() as connection:
        rows = connection.execute(query).all()
    return {
        row.item_id: restore(problem_of(db, Revision(row.revision_id, row.hash)), row.givens)
        for row in rows
    }
