"""Replays an item's stored answers on their stored givens, under a change. It writes nothing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select

from quizapp.course import tables as t
from quizapp.course.answering import standing
from quizapp.course.answering.judging import judge, seen, with_voided
from quizapp.course.database import Database
from quizapp.course.grades import grading, written
from quizapp.course.points import as_points, earned
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.course.problems.refit import refit, wording
from quizapp.course.problems.revisions import Revision, problem_of
from quizapp.engine.marks import Marking, Verdict
from quizapp.engine.variant import Variant, restore


@dataclass(frozen=True)
class Change:
    """How an item is to be marked from now on."""

    problem_set: ProblemSet
    item: Item
    revision: Revision
    voided: tuple[str, ...]

    @property
    def alters_item(self) -> bool:
        return (self.revision, self.voided) != (self.item.revision, self.item.voided)


@dataclass(frozen=True)
class Move:
    account_id: int
    variant_id: int
    old: Decimal
    new: Decimal


@dataclass(frozen=True)
class Effect:
    up: Sequence[Move]
    down: Sequence[Move]
    same: int  # the other students who have submitted
    remarked: int  # submissions that get other marks or feedback, whether or not points move
    reworded: Sequence[tuple[Variant, Variant]]  # before and after


@dataclass(frozen=True)
class Replay:
    """One variant under the change."""

    id: int
    account_id: int
    counts: tuple[int, int]  # as `grading.hold` gives them
    revision_id: int
    before: Variant
    after: Variant
    key: Mapping[str, Any] | None  # none where the revision stays
    reworded: bool
    markings: Mapping[int, Marking]  # by submission, where they differ from those that stand


def replay(
    db: Database, connection: Connection, change: Change, which: ColumnElement[bool]
) -> dict[int, Replay]:
    # The variants are read first, so that whatever is written later shows in their counts.
    variants = connection.execute(
        select(
            *t.variant.c["id", "account_id", "revision_id", "givens", "tries_used", "regrades"],
            t.revision.c.hash,
        )
        .join(t.revision)
        .where(which)
    ).all()
    tries = defaultdict(list)
    for graded in connection.execute(grading.GRADED.where(which)):
        tries[graded.variant_id].append(graded)
    marks = written.staff_marks(connection, change.item, which)

    problem = problem_of(db, change.revision)
    replays = {}
    for row in variants:
        before = restore(problem_of(db, Revision(row.revision_id, row.hash)), row.givens)
        after, key, reworded = before, None, False
        if row.revision_id != change.revision.id:
            after, key = refit(before, problem)
            reworded = wording(before) != wording(after)
        replays[row.id] = Replay(
            id=row.id,
            account_id=row.account_id,
            counts=(row.tries_used, row.regrades),
            revision_id=row.revision_id,
            before=before,
            after=after,
            key=key,
            reworded=reworded,
            markings=_remark(change, after, tries[row.id], marks),
        )
    return replays


def _remark(
    change: Change,
    variant: Variant,
    tries: Sequence[Row[*tuple[Any, ...]]],
    marks: Mapping[tuple[int, str, str], written.StaffMark],
) -> dict[int, Marking]:
    earlier: list[tuple[Marking, bool]] = []
    newly_voided = set(change.voided) - set(change.item.voided)
    changed = {}
    for each in tries:
        known = seen(earlier, blind=each.blind)  # whatever the set shows now
        marking = judge(variant, each.answers, change.problem_set.policy, change.voided, known)
        marking = marking.with_blanks()
        for step in [s for s, mark in marking.steps.items() if mark.verdict is Verdict.PENDING]:
            if given := marks.get((each.variant_id, step, each.answers[step])):
                marking = written.with_mark(marking, step, given.percent, given.comment)
        earlier.append((marking, each.blind))
        stands = Marking.from_json(each.marks)
        if newly_voided:  # its credit comes on top of any marks that an earlier regrade kept
            topped_up = with_voided(stands, newly_voided)
            marking = max(marking, topped_up, key=grading.stored_score)
        if marking != stands:
            changed[each.id] = marking
    return changed


def effect_of(connection: Connection, change: Change, replays: Mapping[int, Replay]) -> Effect:
    scores = {
        id: grading.stored_score(marking)
        for each in replays.values()
        for id, marking in each.markings.items()
    }
    old = standing.scores(connection, change.problem_set.id, change.item.id, {})
    new = standing.scores(connection, change.problem_set.id, change.item.id, scores)
    tried = {each.account_id: each.id for each in replays.values() if each.counts[0]}

    def move(account_id: int) -> Move:
        hundredths = int(change.item.points * 100)
        points = (as_points(earned(hundredths, each[account_id])) for each in (old, new))
        return Move(account_id, tried[account_id], *points)

    up = [move(id) for id in tried if new.get(id, 0) > old.get(id, 0)]
    down = [move(id) for id in tried if new.get(id, 0) < old.get(id, 0)]
    reworded = [(each.before, each.after) for each in replays.values() if each.reworded]
    return Effect(up, down, len(tried) - len(up) - len(down), len(scores), reworded)
