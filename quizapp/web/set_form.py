"""The fields that the editors of both kinds of set share."""

from collections.abc import Sequence

from flask import request

from quizapp.course.people.staff import Staff
from quizapp.course.points import read_points
from quizapp.course.problem_sets import editing, sets
from quizapp.course.problem_sets.policy import Policy
from quizapp.course.problem_sets.policy_form import as_typed
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.web.context import db, now, typed


def as_fields(problem_set: ProblemSet | None, usual: Policy, zone: str) -> dict[str, str]:
    """A set as it would be typed, or else a new one with the usual rules."""
    if problem_set is None:
        return {"title": "", "category": "", **as_typed(usual, zone)}
    held = (*problem_set.removed_items, *problem_set.items)
    return {
        "title": problem_set.title,
        "category": str(problem_set.category_id or ""),
        **as_typed(problem_set.policy, zone),
        **{f"points-{item.problem}": str(item.points) for item in held},
    }


def save(
    by: Staff, existing: ProblemSet | None, policy: Policy, chosen: Sequence[str]
) -> ProblemSet:
    title, category_id = typed("title"), request.form.get("category", type=lambda id: int(id[:9]))
    points = {key: read_points(typed(f"points-{key}"), f"points-{key}") for key in chosen}
    if existing is None:
        return sets.save_set(db(), by.course, title, policy, points, category_id)
    editing.check_new_due_date(existing, policy, now())
    return editing.edit_set(db(), by, existing, title, policy, points, category_id, now())
