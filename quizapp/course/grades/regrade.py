"""Regrades an item: moves it to a revision or voids a step, and stores what a replay gives."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import Connection, bindparam, insert, select, update

from quizapp.course import tables as t
from quizapp.course.answering import standing
from quizapp.course.database import Database
from quizapp.course.grades import grading
from quizapp.course.grades.replaying import Change, Effect, Replay, effect_of, replay
from quizapp.course.notes import read_note
from quizapp.course.paper import papers
from quizapp.course.people import audit
from quizapp.course.people.staff import Staff
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.course.problems.refit import refit
from quizapp.course.problems.revisions import Revision, problem_of
from quizapp.course.refusals import NotFound, Refused
from quizapp.engine.problem import ProblemError
from quizapp.engine.variant import draw

MAX_REPLAYED_IN_LOCK = 20  # variants that changed meanwhile; for more, the lock is let go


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
        replays = replay(db, connection, change, t.variant.c.item_id == change.item.id)
        return effect_of(connection, change, replays)


def regrade(
    db: Database, staff: Staff, change: Change, reason: str, now: datetime, *, lower: bool = False
) -> Effect:
    """Unless `lower`, a student whose points would fall keeps the grades that they have."""
    reason = " ".join(read_note(reason, "reason").split())
    replays: dict[int, Replay] = {}
    of_item = stale = t.variant.c.item_id == change.item.id
    while True:
        with db.read() as connection:
            replays |= replay(db, connection, change, stale)
        with db.write() as connection:
            grading.hold(connection, of_item)  # before the item, as a submission takes them
            alters_item = _hold_item(connection, change)
            counts = grading.hold(connection, of_item)
            moved = [id for id in counts if id not in replays or replays[id].counts != counts[id]]
            stale = t.variant.c.id.in_(moved)
            if len(moved) > MAX_REPLAYED_IN_LOCK:
                continue
            replays |= replay(db, connection, change, stale)
            replays = {id: replays[id] for id in counts}

            effect = effect_of(connection, change, replays)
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


def _store(
    connection: Connection,
    staff: Staff,
    change: Change,
    replays: Mapping[int, Replay],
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
