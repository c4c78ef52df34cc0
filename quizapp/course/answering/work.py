"""A student's work on one variant: who may see it, and what they may still do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from enum import Enum

from sqlalchemy import update

from quizapp.course import tables as t
from quizapp.course.answering import work_rows
from quizapp.course.answering.assignment import Assignment, assignment_of
from quizapp.course.answering.standing import Sent
from quizapp.course.database import Database
from quizapp.course.people.accounts import Account
from quizapp.course.people.courses import Course
from quizapp.course.points import as_points, earned
from quizapp.course.problem_sets.policy import MAX_TRIES, Reveal
from quizapp.course.problem_sets.timings import AttemptRunning, Query, running_attempts
from quizapp.course.problems.revisions import Revision, problem_of
from quizapp.course.refusals import Refused
from quizapp.engine import bank
from quizapp.engine.marks import Marking
from quizapp.engine.variant import Variant, restore


class Closed(Enum):
    """Why a variant takes no more tries."""

    WITHDRAWN = "This problem is not part of a published set at present."
    NOT_OPEN = "This set has not opened yet."
    ON_PAPER = "This set is answered on paper."
    SOLVED = "There is nothing left to correct, so this problem is finished."
    SOLUTION_SEEN = "You have opened the solution, so this variant is finished."
    HANDED_IN = "You have finished this set."
    TIME_UP = "Your time is up."
    PAST_DUE = "The due date has passed."
    NO_TRIES = "You have used all your tries."
    SPENT = "In this set, each try has new numbers."


@dataclass(frozen=True)
class Try:
    """A counted submission with its grade."""

    number: int
    answers: Mapping[str, str]
    marking: Marking
    at: datetime
    late: bool = False  # under the student's present deadline
    automatic: bool = False
    blind: bool = False
    on_paper: bool = False


@dataclass(frozen=True)
class Draft:
    """Answers that were sent but not counted."""

    answers: Mapping[str, str]
    at: datetime


@dataclass(frozen=True)
class Work:
    id: int
    account_id: int
    revision: Revision
    variant: Variant
    draw: int
    regrades: int
    assignment: Assignment | None  # none in practice
    tries: tuple[Try, ...]
    best_score: int
    solved: bool
    solution_seen: bool
    draft: Draft | None
    hints: Sequence[str]  # the steps whose hints were taken
    aided: bool  # a hint or a worked example came before the first try
    repeat: bool  # of a variant that they had only just met
    why: str | None  # guided practice picked it
    running: Sequence[AttemptRunning] = ()  # their timed attempts at other sets

    @property
    def timed_elsewhere(self) -> AttemptRunning | None:
        return next(iter(self.running), None)

    @property
    def closed_book_elsewhere(self) -> AttemptRunning | None:
        return next((each for each in self.running if not each.policy.open_book), None)

    @property
    def is_from_bank(self) -> bool:
        return self.variant.problem.id in bank.entries()

    @property
    def allows_calculator(self) -> bool:
        timed = (self.assignment, *self.running)
        return all(each.policy.calculator for each in timed if each)

    def is_timed(self, now: datetime) -> bool:
        return bool(self.assignment and self.assignment.timing.seconds_left(now) is not None)

    def is_open_book(self, now: datetime) -> bool:
        shut = self.assignment and self.is_timed(now) and not self.assignment.policy.open_book
        return not (shut or self.closed_book_elsewhere)

    def may_practise(self, now: datetime) -> bool:
        return self.is_from_bank and not (self.running or self.is_timed(now))

    def check_may_practise(self) -> None:
        if self.assignment is None and self.timed_elsewhere:
            raise self.timed_elsewhere

    @property
    def earned(self) -> Decimal | None:
        """The item's points; none in practice or before the first try, unless overridden."""
        if self.assignment and self.assignment.override:
            return self.assignment.override.points
        if self.assignment is None or not self.assignment.sent:
            return None
        return as_points(earned(self.assignment.hundredths, self.assignment.score))

    @property
    def blind(self) -> bool:
        """Whether answers get no verdict when sent, and so may be changed freely."""
        return bool(self.assignment and self.assignment.policy.verdicts is not Reveal.AT_ONCE)

    @property
    def tries_left(self) -> int:
        if self.assignment is None or self.blind:
            return max(MAX_TRIES - len(self.tries), 0)
        return max(self.assignment.policy.tries - self.assignment.tries_used, 0)

    def shows_verdicts(self, now: datetime) -> bool:
        return self.assignment is None or self.assignment.timing.shows_verdicts(now)

    def closed(self, now: datetime) -> Closed | None:
        task = self.assignment
        if task and task.withdrawn:
            return Closed.WITHDRAWN
        if task and not task.timing.has_opened(now):
            return Closed.NOT_OPEN
        if task and task.timing.on_paper:
            return Closed.ON_PAPER
        if self._known_solved(now):
            return Closed.SOLVED
        if self.solution_seen:
            return Closed.SOLUTION_SEEN
        if task and task.timing.handed_in:
            return Closed.HANDED_IN
        if task and task.timing.is_over(now):
            return Closed.TIME_UP if task.policy.minutes else Closed.PAST_DUE
        if task and task.sent and task.sent[-1].overtook(now):
            return None  # these answers share the try that an older draft has taken
        if not self.tries_left:
            return Closed.NO_TRIES
        return Closed.SPENT if self._is_spent else None

    def as_of(self, at: datetime) -> "Work":
        """For answers that arrived then, which a later hand-in does not shut out."""
        task = self.assignment
        if task is None or task.timing.finished_at is None:
            return self
        return replace(self, assignment=replace(task, timing=task.timing.as_of(at)))

    def may_open_solution(self, now: datetime) -> bool:
        task = self.assignment
        if task is None:
            return True
        finished = self._known_solved(now) or self.solution_seen or not self.tries_left
        visible = not task.withdrawn and task.timing.has_opened(now)
        return visible and task.timing.shows_solutions(now, finished=finished)

    def shows_solution(self, now: datetime) -> bool:
        """Only once no later change to the set could give the student another try."""
        ended = self.solution_seen or (self._known_solved(now) and not self.blind)
        return ended and self.may_open_solution(now)

    def _known_solved(self, now: datetime) -> bool:
        return (self.assignment or self).solved and self.shows_verdicts(now)

    @property
    def _is_spent(self) -> bool:
        task = self.assignment
        if task is None or not self.tries:
            return False
        superseded = task.sent[-1].variant_id != self.id
        return superseded or (task.policy.fresh_retry and not self.blind)


def own_work(db: Database, account: Account, variant_id: int, now: datetime | None = None) -> Work:
    """Given the time, it also finds the timed attempts that they have running elsewhere."""
    return _load(db, work_rows.OWN, {"variant": variant_id, "account": account.id}, now)


def work_in_course(db: Database, course: Course, variant_id: int) -> Work:
    """Any student's graded work, for the course's staff. Practice belongs to no course."""
    return _load(db, work_rows.IN_COURSE, {"variant": variant_id, "course": course.id})


def any_work(db: Database, variant_id: int) -> Work:
    """For what the server does unasked."""
    return _load(db, work_rows.ANY, {"variant": variant_id})


def open_solution(db: Database, account: Account, variant_id: int, now: datetime) -> None:
    """Ends the problem for good, even if its due date or tries are extended later."""
    work = own_work(db, account, variant_id, now)
    task = work.assignment
    if not work.may_open_solution(now):
        raise Refused("The solution to this problem has not been released.")
    if work.timed_elsewhere:
        raise work.timed_elsewhere
    if work.shows_solution(now):  # it is solved, so looking is no giving up
        return
    unseen = update(t.variant).filter_by(account_id=account.id, solution_seen_at=None)
    unseen = unseen.filter_by(item_id=task.item_id) if task else unseen.filter_by(id=variant_id)
    with db.write() as connection:
        connection.execute(unseen.values(solution_seen_at=now))


def _load(db: Database, query: Query, ids: Mapping[str, int], now: datetime | None = None) -> Work:
    row, graded = work_rows.read(db, query, ids)
    sent = tuple(map(Sent.of, graded))
    task = assignment_of(row, sent) if row.set_id else None
    tries = tuple(
        Try(
            each.try_number,
            each.answers,
            Marking.from_json(each.marks),
            each.submitted_at,
            late=bool(each.late and task and task.timing.is_late(each.submitted_at)),
            automatic=each.automatic,
            blind=each.blind,
            on_paper=each.on_paper,
        )
        for each in graded
        if each.variant_id == row.id
    )
    revision = Revision(row.revision_id, row.hash)
    running = running_attempts(db, row.account_id, now) if now and row.may_be_timed else ()
    return Work(
        id=row.id,
        account_id=row.account_id,
        revision=revision,
        variant=restore(problem_of(db, revision), row.givens),
        draw=row.draw,
        regrades=row.regrades,
        assignment=task,
        tries=tries,
        best_score=row.best_score,
        solved=row.solved,
        solution_seen=row.solution_seen_at is not None,
        draft=Draft(row.draft, row.draft_at) if row.draft else None,
        hints=row.hints or (),
        aided=row.aided,
        repeat=row.repeat,
        why=row.why,
        running=[each for each in running if each.set_id != row.set_id],
    )
