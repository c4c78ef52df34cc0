"""Regrades an item: replays stored answers on stored givens, under a revision and voided steps."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, insert, select, update

from quizapp.course import tables as t
from quizapp.course.answering import standing
from quizapp.course.answering.judging import judge, seen, with_voided
from quizapp.course.database import Database
from quizapp.course.grades import grading, written
from quizapp.course.notes import read_note
from quizapp.course.paper import papers
from quizapp.course.people import audit
from quizapp.course.people.staff import Staff
from quizapp.course.points import as_points, earned
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.course.problems.refit import refit, wording
from quizapp.course.problems.revisions import Revision, problem_of
from quizapp.course.refusals import NotFound, Refused
from quizapp.engine.marks import Marking, Verdict
from quizapp.engine.problem import ProblemError
from quizapp.engine.variant import Variant, draw, restore

MAX_REPLAYED_IN_LOCK = 20  # variants that changed meanwhile; for more, the lock is let go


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
class _Replay:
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


def to_revision(db: Database, problem_set: ProblemSet, item: Item, revision: Revision) -> Change:
    problem = problem_of(db, revision)
    for other in (*problem_set.items, *problem_set.removed_items):
        if other.id != item.id and other.problem == problem.id != item.problem:
            raise Refused(f"This set already holds, or once held, {other.title}. Use a duplicate.")
    if revision != item.revision:
        try:
            draw(problem, 0, item.pinned)
        except ProblemError as error:
            raise Refused(f"This version cannot be drawn for this set: {error}.") from None
        for printed in papers.variants_of(db, item):
            refit(printed, problem)
    asked = {step.name for step in problem.asked}
    return Change(problem_set, item, revision, tuple(s for s in item.voided if s in asked))


def voiding(db: Database, problem_set: ProblemSet, item: Item, step: str, *, void: bool) -> Change:
    asked = [each.name for each in problem_of(db, item.revision).asked]
    if step not in asked:
        raise NotFound
    voided = {*item.voided, step} if void else set(item.voided) - {step}
    return Change(problem_set, item, item.revision, tuple(sorted(voided)))


def preview(db: Database, change: Change) -> Effect:
    with db.read() as connection:
        replays = _replay(db, connection, change, t.variant.c.item_id == change.item.id)
        return _effect(connection, change, replays)


def regrade(
    db: Database, staff: Staff, change: Change, reason: str, now: datetime, *, lower: bool = False
) -> Effect:
    """Unless `lower`, a student whose points would fall keeps the grades that they have."""
    reason = " ".join(read_note(reason, "reason").split())
    replays: dict[int, _Replay] = {}
    of_item = stale = t.variant.c.item_id == change.item.id
    while True:
        with db.read() as connection:
            replays |= _replay(db, connection, change, stale)
        with db.write() as connection:
            grading.hold(connection, of_item)  # before the item, as a submission takes them
            alters_item = _hold_item(connection, change)
            counts = grading.hold(connection, of_item)
            moved = [id for id in counts if id not in replays or replays[id].counts != counts[id]]
            stale = t.variant.c.id.in_(moved)
            if len(moved) > MAX_REPLAYED_IN_LOCK:
                continue
            replays |= _replay(db, connection, change, stale)
            replays = {id: replays[id] for id in counts}

            effect = _effect(connection, change, replays)
            kept = set() if lower else {move.account_id for move in effect.down}
            if _store(connection, staff, change, replays, kept, alters_item, reason, now):
                _log(connection, staff, change, effect, lower, reason, now)
            return effect


def _hold_item(connection: Connection, change: Change) -> bool:
    """Makes new variants wait, and says whether the item has yet to change."""
    query = select(*t.item.c["revision_id", "voided"]).filter_by(id=change.item.id)
    revision_id, voided = connection.execute(query.with_for_update()).one()
    if (revision_id, tuple(voided)) == (change.revision.id, change.voided):
        return False
    if (revision_id, tuple(voided)) != (change.item.revision.id, change.item.voided):
        raise Refused("Somebody has just regraded this problem. Check this preview, then apply.")
    return True


def _replay(
    db: Database, connection: Connection, change: Change, which: ColumnElement[bool]
) -> dict[int, _Replay]:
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
        replays[row.id] = _Replay(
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
        steps = {  # as when a draft is taken at closing
            step: replace(mark, verdict=Verdict.BLANK)
            if mark.verdict is Verdict.UNREADABLE
            else mark
            for step, mark in marking.steps.items()
        }
        marking = replace(marking, steps=steps)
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


def _effect(connection: Connection, change: Change, replays: Mapping[int, _Replay]) -> Effect:
    scores = {
        id: grading.stored_score(marking)
        for replay in replays.values()
        for id, marking in replay.markings.items()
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


def _store(
    connection: Connection,
    staff: Staff,
    change: Change,
    replays: Mapping[int, _Replay],
    kept: set[int],
    alters_item: bool,
    reason: str,
    now: datetime,
) -> bool:
    """Says whether there was anything to store."""
    remarked = [each for each in replays.values() if each.markings and each.account_id not in kept]
    touched = list(replays.values()) if alters_item else remarked
    if not (alters_item or touched):
        return False

    revision_id = change.revision.id
    item = update(t.item).filter_by(id=change.item.id)
    connection.execute(item.values(revision_id=revision_id, voided=list(change.voided)))
    if keys := [{"variant": each.id, "key": each.key} for each in touched if each.key is not None]:
        variant = update(t.variant).where(t.variant.c.id == bindparam("variant"))
        connection.execute(variant.values(revision_id=revision_id), keys)
    if touched:
        records = [
            {
                "variant_id": each.id,
                "revision_id": each.revision_id,
                "reworded": each.reworded,
                "kept": each.account_id in kept,
                "at": now,
            }
            for each in touched
        ]
        connection.execute(insert(t.regraded), records)
    markings = {id: marking for each in remarked for id, marking in each.markings.items()}
    grading.append_grades(connection, staff, markings, revision_id, reason, now)
    grading.touch(connection, replays)
    standing.restate(connection, change.problem_set.id, item_id=change.item.id)
    return True


def _log(
    connection: Connection,
    staff: Staff,
    change: Change,
    effect: Effect,
    lower: bool,
    reason: str,
    now: datetime,
) -> None:
    item = change.item
    done = "Regraded"
    if change.revision == item.revision:
        for step in set(change.voided) ^ set(item.voided):
            done = f"{'Voided' if step in change.voided else 'Restored'} the step “{step}” of"
    done += f" {item.title} in {change.problem_set.title}"
    falls = f"{len(effect.down)} {'down' if lower else 'kept from falling'}"
    audit.record(connection, staff, f"{done}: {len(effect.up)} up, {falls}. Reason: {reason}", now)

    students = defaultdict(list)
    for move in (*effect.up, *(effect.down if lower else ())):
        students[move.old, move.new].append(move.account_id)
    for (old, new), ids in students.items():
        audit.record(connection, staff, f"{done}: from {old} to {new} points.", now, ids)
