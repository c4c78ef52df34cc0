"""Changes to a set that students may already be working on. Each is logged."""

from collections.abc import Collection, Iterator, Mapping
from datetime import datetime, timedelta
from decimal import Decimal

from sqlalchemy import Connection, delete, insert, select, update

from quizapp.course import tables as t
from quizapp.course.answering import standing
from quizapp.course.database import Database
from quizapp.course.lms import score_changes
from quizapp.course.people import audit
from quizapp.course.people.staff import Staff
from quizapp.course.problem_sets import sets
from quizapp.course.problem_sets.policy import Policy
from quizapp.course.problem_sets.policy_form import describe
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.course.problem_sets.timings import sparing_attempts
from quizapp.course.problems import pins
from quizapp.course.problems.revisions import Revision, problem_of
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.text import tidy


def edit_set(
    db: Database,
    staff: Staff,
    old: ProblemSet,
    title: str,
    policy: Policy,
    points: Mapping[str, Decimal],
    category_id: int | None,
    now: datetime,
) -> ProblemSet:
    """Makes the set hold the problems in `points`, in that order.

    A problem that stays keeps its item, whatever its revision. One that is left out keeps its
    students' work, which counts again if the problem is put back.
    """
    course, title = staff.course, tidy(title, "title")
    held = {item.problem for item in (*old.items, *old.removed_items)}
    revisions = sets.revisions_to_add(db, course, policy, points, held)
    with db.write() as connection:
        with sparing_attempts(connection, t.problem_set.c.id == old.id, now):
            sets.store_set(connection, course.id, title, policy, category_id, old.id)
        if policy.minutes and not old.policy.minutes and sets.was_opened(connection, old):
            raise Refused(
                "Students have opened this set with no clock, so it cannot be given a time limit. "
                "Copy the set instead.",
                "minutes",
            )
        if policy.on_paper and not old.policy.on_paper and sets.was_opened_online(connection, old):
            raise Refused(
                "Students have opened this set online, so it cannot be on paper only. "
                "Copy the set instead."
            )
        _fit_pools(connection, old, points)
        _place_items(connection, old, points, revisions)
        if policy != old.policy or points.keys() != {item.problem for item in old.items}:
            standing.restate(connection, old.id)
        else:  # points alone change no standing
            score_changes.note_set(connection, old.id)
        new = sets.load_set(connection, old.id)
        changes = [
            *_changed({"Title": old.title}, {"Title": title}),
            *_changed(describe(old.policy, course.zone), describe(policy, course.zone)),
            *_changed(*(_category(connection, id) for id in (old.category_id, category_id))),
            *_changed_items(old, new),
        ]
        if changes:
            audit.record(connection, staff, f"Edited {title}. {' '.join(changes)}", now)
    return new


def check_new_due_date(existing: ProblemSet, policy: Policy, now: datetime) -> None:
    """A mistyped year would close a published set at once, and release its solutions for good."""
    for has_passed in (Policy.is_past_due, Policy.has_ended):
        was_ahead = existing.published and not has_passed(existing.policy, now)
        if was_ahead and has_passed(policy, now - timedelta(days=1)):
            late = has_passed is Policy.has_ended and policy.closes_at
            raise Refused(
                "That date is in the past. To close the set now, use today's.",
                "closes_date" if late else "due_date",
            )


def make_pool(
    db: Database,
    staff: Staff,
    problem_set: ProblemSet,
    item_ids: Collection[int],
    draws: int,
    now: datetime,
) -> None:
    """Each student will get `draws` of these items, at random."""
    items = [item for item in problem_set.items if item.id in item_ids and not item.topic]
    if len(items) < 2:
        raise Refused("Tick at least two problems.", "pooled")
    if any(item.pool_id for item in items):
        raise Refused("A problem can be in only one pool.", "pooled")
    if len({item.points for item in items}) > 1:
        raise Refused("A pool's problems need equal points. Edit the set first.", "pooled")
    if not 0 < draws < len(items):
        raise Refused(f"Draw fewer than the {len(items)} problems ticked.", "draws")
    with db.write() as connection:
        _require_unopened(connection, problem_set)
        new = insert(t.pool).values(set_id=problem_set.id, draws=draws).returning(t.pool.c.id)
        pooled = update(t.item).where(t.item.c.id.in_([item.id for item in items]))
        connection.execute(pooled.values(pool_id=connection.scalar(new)))
        score_changes.note_set(connection, problem_set.id)  # an override is out of the new total
        action = f"Made {problem_set.title} draw {draws} of: {_titles(items)}."
        audit.record(connection, staff, action, now)


def undo_pool(
    db: Database, staff: Staff, problem_set: ProblemSet, pool_id: int, now: datetime
) -> None:
    """Every student will get all of its items."""
    if pool_id not in problem_set.pools:
        raise NotFound
    with db.write() as connection:
        _require_unopened(connection, problem_set)
        _drop_pool(connection, pool_id)
        score_changes.note_set(connection, problem_set.id)
        action = f"Made {problem_set.title} give all of: {_titles(problem_set.pool(pool_id))}."
        audit.record(connection, staff, action, now)


def pin(
    db: Database,
    staff: Staff,
    problem_set: ProblemSet,
    item: Item,
    typed: Mapping[str, str],
    now: datetime,
) -> None:
    """Fixes choices in the variants that are yet to be drawn."""
    pinned = pins.read_pins(problem_of(db, item.revision), typed)
    if pinned == item.pinned:
        return
    was, becomes = pins.in_words(item.pinned), pins.in_words(pinned)
    with db.write() as connection:
        connection.execute(update(t.item).filter_by(id=item.id).values(pinned=pinned))
        action = f"Pinned {becomes} (was {was}) in {item.title}, {problem_set.title}."
        audit.record(connection, staff, action, now)


def _require_unopened(connection: Connection, problem_set: ProblemSet) -> None:
    """Otherwise students would be marked out of different totals."""
    # On PostgreSQL this makes a student who is starting wait for the change.
    connection.execute(select(t.problem_set.c.id).filter_by(id=problem_set.id).with_for_update())
    if sets.was_opened(connection, problem_set):
        raise Refused("Students have been dealt their problems, so the pools can no longer change.")
    if connection.scalar(select(t.paper.c.number).filter_by(set_id=problem_set.id).limit(1)):
        raise Refused("Papers have been made from this set. Discard them to change its pools.")


def _fit_pools(connection: Connection, old: ProblemSet, points: Mapping[str, Decimal]) -> None:
    for pool_id, draws in old.pools.items():
        kept = [item for item in old.pool(pool_id) if item.problem in points]
        if len({points[item.problem] for item in kept}) > 1:
            message = f"These share a pool, so they need equal points: {_titles(kept)}."
            raise Refused(message, f"points-{kept[0].problem}")
        if len(kept) < len(old.pool(pool_id)):
            _require_unopened(connection, old)
        if len(kept) <= draws:
            _drop_pool(connection, pool_id)


def _drop_pool(connection: Connection, pool_id: int) -> None:
    connection.execute(update(t.item).filter_by(pool_id=pool_id).values(pool_id=None))
    connection.execute(delete(t.pool).filter_by(id=pool_id))


def _place_items(
    connection: Connection,
    old: ProblemSet,
    points: Mapping[str, Decimal],
    revisions: Mapping[str, Revision],
) -> None:
    items = update(t.item).filter_by(set_id=old.id)
    connection.execute(items.values(removed=True))
    held = {item.problem: item.id for item in (*old.removed_items, *old.items)}
    for position, (problem, worth) in enumerate(points.items()):
        if problem in revisions:
            sets.add_item(connection, old.id, revisions[problem], position, worth)
        else:
            place = {"position": position, "hundredths": int(worth * 100), "removed": False}
            connection.execute(items.filter_by(id=held[problem]), place)
    connection.execute(items.filter_by(removed=True).values(pool_id=None))


def _changed(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[str]:
    for name in before:
        if before[name] != after[name]:
            yield f"{name}: {after[name]} (was {before[name]})."


def _changed_items(old: ProblemSet, new: ProblemSet) -> Iterator[str]:
    before, after = ({item.id: item for item in each.items} for each in (old, new))
    for id, item in (before | after).items():
        if id not in before:
            yield f"Added {item.title}, with points: {item.points}."
        elif id not in after:
            yield f"Took out {item.title}, with points: {item.points}."
        elif item.points != before[id].points:
            yield f"Points for {item.title}: {item.points} (was {before[id].points})."


def _category(connection: Connection, category_id: int | None) -> dict[str, str]:
    name = connection.scalar(select(t.category.c.name).filter_by(id=category_id))
    return {"Category": name or "none"}


def _titles(items: Collection[Item]) -> str:
    return "; ".join(item.title for item in items)
