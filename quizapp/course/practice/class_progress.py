"""What staff see of their students' practice, on the topics that the course offers."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain

from sqlalchemy import select

from quizapp.course import tables as t
from quizapp.course.answering.work import Work, any_work
from quizapp.course.database import Database
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Staff, their_student
from quizapp.course.points import FULL_SCORE
from quizapp.course.practice.habits import Shared, shared_mistakes
from quizapp.course.practice.records import progress_of_many
from quizapp.course.practice.skills import Progress, problems_in
from quizapp.course.refusals import NotFound
from quizapp.engine import bank

HISTORY_SIZE = 20


@dataclass(frozen=True)
class ProblemTally:
    """Counts of students."""

    id: str
    started: int
    mastered: int
    due: int


@dataclass(frozen=True)
class TopicTally:
    title: str
    problems: Sequence[ProblemTally]
    started: int  # students who have tried any of it
    mastered: int  # and who have mastered all of it
    share: float  # of its problems mastered, as a mean over all the students


@dataclass(frozen=True)
class Learner:
    student: Student
    progress: Progress
    offered: frozenset[str]  # the problems that count; a page counts them for its own rows only

    @property
    def started(self) -> int:
        return len(self.offered & self.progress.started)

    @property
    def mastered(self) -> int:
        return len(self.offered & self.progress.mastered)

    @property
    def due(self) -> int:
        return len(self.offered & self.progress.due)


@dataclass(frozen=True)
class ClassProgress:
    topics: Sequence[TopicTally]
    learners: Sequence[Learner]
    mistakes: Sequence[Shared]


@dataclass(frozen=True)
class Practised:
    variant_id: int
    title: str
    drawn_at: datetime
    tries_used: int
    best_score: float
    aided: bool


def class_progress(
    db: Database, students: Sequence[Student], topics: Sequence[str], now: datetime
) -> ClassProgress:
    ids = [student.account_id for student in students]
    found = progress_of_many(db, ids, now)
    everyone = found.values()
    started = Counter(chain.from_iterable(each.started for each in everyone))
    mastered = Counter(chain.from_iterable(each.mastered for each in everyone))
    due = Counter(chain.from_iterable(each.due for each in everyone))
    offered = frozenset(problems_in(topics))

    def tally(topic: str) -> TopicTally:
        problems = problems_in([topic])
        return TopicTally(
            bank.topics()[topic],
            [ProblemTally(id, started[id], mastered[id], due[id]) for id in problems],
            sum(not each.started.isdisjoint(problems) for each in everyone),
            sum(each.mastered.issuperset(problems) for each in everyone),
            sum(mastered[id] for id in problems) / max(len(problems) * len(students), 1),
        )

    learners = [Learner(each, found[each.account_id], offered) for each in students]
    tallies = [tally(topic) for topic in topics]
    return ClassProgress(tallies, learners, shared_mistakes(db, ids))


def enrolled_student(db: Database, staff: Staff, account_id: int) -> Student:
    """Practice belongs to the student, so a course that they have left sees none of it."""
    student = their_student(db, staff, account_id)
    if student.removed:
        raise NotFound
    return student


def practice_history(
    db: Database, student: Student, topics: Collection[str], before: int | None
) -> tuple[list[Practised], bool]:
    """A page of the variants that they tried, newest first, and whether there are older ones."""
    query = (
        select(
            *t.variant.c["id", "drawn_at", "tries_used", "best_score", "aided"], t.revision.c.title
        )
        .join_from(t.variant, t.revision)
        .where(t.variant.c.account_id == student.account_id, t.variant.c.item_id.is_(None))
        .where(t.variant.c.tries_used > 0, t.revision.c.problem.in_(problems_in(topics)))
        .order_by(t.variant.c.id.desc())
        .limit(HISTORY_SIZE + 1)
    )
    with db.read() as connection:
        rows = connection.execute(query.where(t.variant.c.id < before) if before else query).all()
    entries = [
        Practised(r.id, r.title, r.drawn_at, r.tries_used, r.best_score / FULL_SCORE, r.aided)
        for r in rows[:HISTORY_SIZE]
    ]
    return entries, len(rows) > HISTORY_SIZE


def practice_work(db: Database, student: Student, topics: Collection[str], variant_id: int) -> Work:
    """One of the variants in their history."""
    work = any_work(db, variant_id)
    theirs = work.account_id == student.account_id and work.assignment is None
    if not (theirs and work.tries and work.variant.problem.id in problems_in(topics)):
        raise NotFound
    return work
