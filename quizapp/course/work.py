"""A student's work on one variant: who may see it, and what they may still do."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from enum import Enum
from typing import Any

from sqlalchemy import Executable, Row, bindparam, select, update

from quizapp.course import tables as t
from quizapp.course.accounts import Account
from quizapp.course.courses import Course, Role
from quizapp.course.database import Database
from quizapp.course.points import as_points, earned
from quizapp.course.policy import MAX_TRIES, Policy
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.revisions import Revision, problem_of
from quizapp.engine.marks import Marking
from quizapp.engine.variant import Variant, restore


class Closed(Enum):
    """Why a variant takes no more tries."""

    WITHDRAWN = "This problem is not part of a published set at present."
    SOLVED = "There is nothing left to correct, so this problem is finished."
    SOLUTION_SEEN = "You have opened the solution, so this variant is finished."
    PAST_DUE = "The due date has passed."
    NO_TRIES = "You have used all your tries."


@dataclass(frozen=True)
class Try:
    """A counted submission with its grade."""

    number: int
    answers: Mapping[str, str]
    marking: Marking
    at: datetime


@dataclass(frozen=True)
class Draft:
    """Answers that were sent but not counted."""

    answers: Mapping[str, str]
    at: datetime


@dataclass(frozen=True)
class Assignment:
    """Where a graded variant belongs."""

    course_id: int
    course_title: str
    zone: str
    set_id: int
    set_title: str
    policy: Policy
    hundredths: int
    withdrawn: bool
    next_item_id: int | None

    @property
    def points(self) -> Decimal:
        return as_points(self.hundredths)


@dataclass(frozen=True)
class Work:
    id: int
    account_id: int
    revision: Revision
    variant: Variant
    assignment: Assignment | None  # none in practice
    tries: tuple[Try, ...]
    best_score: int
    solved: bool
    solution_seen: bool
    draft: Draft | None

    @property
    def earned(self) -> Decimal | None:
        """The best try's points; none in practice or before the first try."""
        if self.assignment is None or not self.tries:
            return None
        return as_points(earned(self.assignment.hundredths, self.best_score))

    @property
    def tries_left(self) -> int:
        allowed = self.assignment.policy.tries if self.assignment else MAX_TRIES
        return max(allowed - len(self.tries), 0)

    def closed(self, now: datetime) -> Closed | None:
        if self.assignment and self.assignment.withdrawn:
            return Closed.WITHDRAWN
        if self.solved:
            return Closed.SOLVED
        if self.solution_seen:
            return Closed.SOLUTION_SEEN
        if self.assignment and self.assignment.policy.is_past_due(now):
            return Closed.PAST_DUE
        return None if self.tries_left else Closed.NO_TRIES

    def may_open_solution(self, now: datetime) -> bool:
        if self.assignment is None:
            return True
        finished = self.solved or self.solution_seen or not self.tries_left
        policy = self.assignment.policy
        return not self.assignment.withdrawn and policy.reveals(
            policy.solutions, now, finished=finished
        )

    def shows_solution(self, now: datetime) -> bool:
        """Only once no later change to the set could give the student another try."""
        return (self.solved or self.solution_seen) and self.may_open_solution(now)


_later = t.item.alias("later")
_NEXT_ITEM = (
    select(_later.c.id)
    .where(_later.c.set_id == t.item.c.set_id, _later.c.position > t.item.c.position)
    .where(~_later.c.removed)
    .order_by(_later.c.position)
    .limit(1)
)
_WORK = (
    select(
        *t.variant.c["id", "account_id", "revision_id", "givens", "draft", "draft_at"],
        *t.variant.c["tries_used", "best_score", "solved", "solution_seen_at"],
        t.revision.c.hash,
        *t.item.c["set_id", "hundredths", "removed"],
        *t.problem_set.c["course_id", "title", "policy", "published"],
        t.course.c.title.label("course_title"),
        t.course.c.zone,
        _NEXT_ITEM.scalar_subquery().label("next_item_id"),
    )
    .select_from(t.variant.join(t.revision))
    .outerjoin(t.item, t.item.c.id == t.variant.c.item_id)
    .outerjoin(t.problem_set, t.problem_set.c.id == t.item.c.set_id)
    .outerjoin(t.course, t.course.c.id == t.problem_set.c.course_id)
    .where(t.variant.c.id == bindparam("variant"))
)
_ENROLLED = select(t.membership).where(
    t.membership.c.course_id == t.course.c.id,
    t.membership.c.account_id == t.variant.c.account_id,
    t.membership.c.role == Role.STUDENT,
    t.membership.c.removed_at.is_(None),
)
_OWN_WORK = _WORK.where(
    t.variant.c.account_id == bindparam("account"),
    t.variant.c.item_id.is_(None) | _ENROLLED.exists(),
)
_COURSE_WORK = _WORK.where(t.course.c.id == bindparam("course"))
_TRIES = (
    select(*t.submission.c["try_number", "answers", "submitted_at"], t.grade.c.marks)
    .join(t.grade)
    .where(t.submission.c.variant_id == bindparam("variant"))
    .where(t.submission.c.try_number <= bindparam("tries_used"))  # as of the variant's row
    .order_by(t.submission.c.try_number, t.grade.c.id)
)


def own_work(db: Database, account: Account, variant_id: int) -> Work:
    return _load(db, _OWN_WORK, {"variant": variant_id, "account": account.id})


def work_in_course(db: Database, course: Course, variant_id: int) -> Work:
    """Any student's graded work, for the course's instructor. Practice is private."""
    return _load(db, _COURSE_WORK, {"variant": variant_id, "course": course.id})


def open_solution(db: Database, account: Account, variant_id: int, now: datetime) -> None:
    """Ends the variant for good, even if its due date or tries are extended later."""
    if not own_work(db, account, variant_id).may_open_solution(now):
        raise Refused("The solution to this problem has not been released.")
    unseen = update(t.variant).filter_by(id=variant_id, solution_seen_at=None)
    with db.write() as connection:
        connection.execute(unseen.values(solution_seen_at=now))


def _load(db: Database, query: Executable, ids: Mapping[str, int]) -> Work:
    with db.read() as connection:
        row = connection.execute(query, ids).first()
        if row is None:
            raise NotFound
        which = {"variant": row.id, "tries_used": row.tries_used}
        graded = connection.execute(_TRIES, which).all() if row.tries_used else ()

    tries = {  # a later grade of the same try replaces an earlier one
        each.try_number: Try(
            each.try_number, each.answers, Marking.from_json(each.marks), each.submitted_at
        )
        for each in graded
    }
    revision = Revision(row.revision_id, row.hash)
    return Work(
        id=row.id,
        account_id=row.account_id,
        revision=revision,
        variant=restore(problem_of(db, revision), row.givens),
        assignment=_assignment(row) if row.set_id else None,
        tries=tuple(tries.values()),
        best_score=row.best_score,
        solved=row.solved,
        solution_seen=row.solution_seen_at is not None,
        draft=Draft(row.draft, row.draft_at) if row.draft else None,
    )


def _assignment(row: Row[*tuple[Any, ...]]) -> Assignment:
    return Assignment(
        course_id=row.course_id,
        course_title=row.course_title,
        zone=row.zone,
        set_id=row.set_id,
        set_title=row.title,
        policy=Policy.from_json(row.policy),
        hundredths=row.hundredths,
        withdrawn=row.removed or not row.published,
        next_item_id=row.next_item_id,
    )
