"""What a student's submissions on an item add up to, after penalties and late credit."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, case, func, select, update

from quizapp.course import tables as t
from quizapp.course.lms import score_changes
from quizapp.course.points import FULL_SCORE
from quizapp.course.problem_sets import mastery
from quizapp.course.problem_sets.deadlines import Timing
from quizapp.course.problem_sets.timings import ATTEMPTS, timing_of
from quizapp.course.tables.work import SET_STANDING

_Row = Row[*tuple[Any, ...]]

_first = t.grade.alias("first")
_FIRST_GRADED_AT = select(func.min(_first.c.graded_at)).where(
    _first.c.submission_id == t.submission.c.id
)
COLLECTED_AT = case((t.submission.c.automatic, _FIRST_GRADED_AT.scalar_subquery())).label(
    "collected_at"
)


class Sent(NamedTuple):
    """A submission with its newest score, in millionths."""

    variant_id: int
    score: int
    at: datetime
    late: bool
    blind: bool
    pending: bool
    on_paper: bool = False
    collected_at: datetime | None = None  # when it was taken from a draft

    @classmethod
    def of(cls, row: _Row) -> "Sent":
        """From a submission joined to its grade, with COLLECTED_AT."""
        how = row.late, row.blind, row.pending, row.on_paper, row.collected_at
        return cls(row.variant_id, row.score, row.submitted_at, *how)

    def overtook(self, at: datetime) -> bool:
        """Whether this draft was collected while answers that arrived at `at` were in a queue."""
        return self.collected_at is not None and self.at < at < self.collected_at


@dataclass(frozen=True)
class Summary:
    tries_used: int
    best: Mapping[int, int]  # by variant
    flawless: Collection[int]  # the variants on which full marks stand
    pending: bool

    @property
    def score(self) -> int:
        return max(self.best.values(), default=0)


def is_replaced(sent: Sent | _Row, following: Sent | _Row | None) -> bool:
    """With no verdict seen the last answers count, but late work replaces nothing punctual."""
    if following is None or following.variant_id != sent.variant_id:
        return False
    return bool(sent.blind and following.blind and sent.late == following.late)


def sum_up(sent: Sequence[Sent], timing: Timing) -> Summary:
    """The best try counts. Answers changed with no verdict seen are one try."""
    policy, tries = timing.policy, 0
    best = {each.variant_id: 0 for each in sent}
    flawless, pending = set(), False
    for each, following in zip(sent, (*sent[1:], None), strict=False):
        if not is_replaced(each, following):
            kept = 100 if each.on_paper else max(100 - policy.penalty_percent * tries, 0)
            credit = policy.late_percent if each.late and timing.is_late(each.at) else 100
            score = (each.score * kept * credit + 5000) // 10_000
            best[each.variant_id] = max(best[each.variant_id], score)
            pending |= each.pending
            if each.score == FULL_SCORE:
                flawless.add(each.variant_id)
        unseen = following and ((each.blind and following.blind) or each.overtook(following.at))
        tries += not unseen
    return Summary(tries, best, flawless, pending)


@dataclass(frozen=True)
class _Worked:
    """One student on one item."""

    account_id: int
    attempt_id: int
    item_id: int
    summary: Summary
    variants: Collection[_Row]  # as they are stored


_SENT = (
    select(
        *t.variant.c["attempt_id", "item_id", "best_score", "solved"],
        *t.submission.c["id", "variant_id", "submitted_at", "late", "blind", "on_paper"],
        *t.grade.c["score", "pending"],
        COLLECTED_AT,
    )
    .select_from(t.attempt)
    .join(t.variant, t.variant.c.attempt_id == t.attempt.c.id)
    .join(t.submission, t.submission.c.variant_id == t.variant.c.id)
    .join(t.grade, t.grade.c.submission_id == t.submission.c.id)
    .order_by(t.variant.c.draw, t.submission.c.try_number, t.grade.c.id)
)
_SET_VARIANT = update(t.variant).where(t.variant.c.id == bindparam("variant"))


def restate(
    connection: Connection,
    set_id: int,
    account_ids: Collection[int] | None = None,
    item_id: int | None = None,
) -> None:
    """Call in the transaction that changes a grade, a deadline or the policy."""
    interrupt_submissions(connection, set_id, account_ids, item_id)
    mastery.credit_set(connection, set_id, account_ids)
    score_changes.note_set(connection, set_id)
    standings, variants = [], []
    for worked in _worked(connection, set_id, account_ids, item_id, {}):
        summary, any_solved = worked.summary, False
        for row in worked.variants:
            best = summary.best[row.variant_id]
            # With credit withheld for a second guess, a variant is solved short of full marks.
            solved = row.variant_id in summary.flawless or (row.solved and best >= row.best_score)
            any_solved |= solved
            if (best, solved) != (row.best_score, row.solved):
                variants.append({"variant": row.variant_id, "best_score": best, "solved": solved})
        standings.append(
            {
                "attempt": worked.attempt_id,
                "item": worked.item_id,
                "tries_used": summary.tries_used,
                "score": summary.score,
                "solved": any_solved,
                "pending": summary.pending,
            }
        )
    for statement, changes in (_SET_VARIANT, variants), (SET_STANDING, standings):
        if changes:
            connection.execute(statement, changes)


def interrupt_submissions(
    connection: Connection, set_id: int, account_ids: Collection[int] | None, item_id: int | None
) -> None:
    """Waits for any that is being stored. One that was only judged will be judged again."""
    attempts = select(t.attempt.c.id).filter_by(set_id=set_id)
    if account_ids is not None:
        attempts = attempts.where(t.attempt.c.account_id.in_(account_ids))
    held = select(t.variant.c.id).where(t.variant.c.attempt_id.in_(attempts))
    if item_id is not None:
        held = held.where(t.variant.c.item_id == item_id)
    held = held.order_by(t.variant.c.id).with_for_update(key_share=True).correlate(None)
    touched = update(t.variant).where(t.variant.c.id.in_(held))
    connection.execute(touched.values(regrades=t.variant.c.regrades + 1))


def scores(
    connection: Connection, set_id: int, item_id: int, replacing: Mapping[int, int]
) -> dict[int, int]:
    """Each student's score on an item, by account, if these submissions had these scores."""
    worked = _worked(connection, set_id, None, item_id, replacing)
    return {each.account_id: each.summary.score for each in worked}


def _worked(
    connection: Connection,
    set_id: int,
    account_ids: Collection[int] | None,
    item_id: int | None,
    replacing: Mapping[int, int],
) -> Iterator[_Worked]:
    whose = t.attempt.c.set_id == set_id
    if account_ids is not None:
        whose &= t.attempt.c.account_id.in_(account_ids)
    which = whose if item_id is None else whose & (t.variant.c.item_id == item_id)

    newest: dict[tuple[int, int], dict[int, _Row]] = defaultdict(dict)
    for row in connection.execute(_SENT.where(which)):
        newest[row.attempt_id, row.item_id][row.id] = row
    attempts = {
        row.attempt_id: (row.account_id, timing_of(row))
        for row in connection.execute(ATTEMPTS.where(whose))
    }
    for (attempt_id, item), rows in newest.items():
        account_id, timing = attempts[attempt_id]
        sent = [
            Sent.of(row)._replace(score=replacing[row.id]) if row.id in replacing else Sent.of(row)
            for row in rows.values()
        ]
        variants = {row.variant_id: row for row in rows.values()}.values()
        yield _Worked(account_id, attempt_id, item, sum_up(sent, timing), variants)
