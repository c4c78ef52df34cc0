"""Regrading an item or voiding one of its steps: choose, preview, apply."""

from flask import Blueprint, flash, request

from quizapp.course.answering.work import Work
from quizapp.course.grades import regrade
from quizapp.course.grades.regraded import Regraded, regraded
from quizapp.course.grades.replaying import Change
from quizapp.course.people.staff import Right, Staff, their_students
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.course.problems import library
from quizapp.course.problems.refit import redefined_givens
from quizapp.course.problems.revisions import problem_of
from quizapp.course.refusals import NotFound, Refused
from quizapp.engine.solution import work_out
from quizapp.engine.variant import draw
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, typed
from quizapp.web.sets import staffed_set
from quizapp.web.sheet import Sheet

pages = Blueprint(
    "regrade", __name__, url_prefix="/courses/<id:course_id>/sets/<id:set_id>/items/<id:item_id>"
)
pages.add_app_template_global(Sheet.of, "sheet_of")
pages.add_app_template_global(work_out)

_CHOICES = ("problem", "void", "restore")


@pages.app_template_global()
def regrades_of(work: Work) -> Regraded | None:
    return regraded(db(), work)


@pages.get("/regrade")
def item(course_id: int, set_id: int, item_id: int) -> Reply:
    return _choices(*_place(course_id, set_id, item_id))


@pages.route("/regrade/preview", methods=["GET", "POST"])
def preview(course_id: int, set_id: int, item_id: int) -> Reply:
    teacher, problem_set, item = _place(course_id, set_id, item_id)
    with showing_refusal():
        change = _chosen(teacher, problem_set, item)
        if request.method == "POST":
            with showing_refusal():
                return _apply(teacher, change)
        effect = regrade.preview(db(), change)
        old, new = problem_of(db(), item.revision), problem_of(db(), change.revision)
        return page(
            "regrade/preview.html",
            course=teacher.course,
            set=problem_set,
            item=item,
            change=change,
            effect=effect,
            problem=new,
            redefined=redefined_givens(old, new),
            students=their_students(db(), teacher),
            chosen={name: request.values[name] for name in _CHOICES if name in request.values},
        )
    return _choices(teacher, problem_set, item)


def _place(course_id: int, set_id: int, item_id: int) -> tuple[Staff, ProblemSet, Item]:
    teacher, problem_set = staffed_set(course_id, set_id, Right.MANAGE)
    return teacher, problem_set, problem_set.item(item_id)


def _choices(teacher: Staff, problem_set: ProblemSet, item: Item) -> Reply:
    offered = library.offered(db(), teacher.course)
    problem = problem_of(db(), item.revision)
    entry = offered.get(item.problem)
    return page(
        "regrade/item.html",
        course=teacher.course,
        set=problem_set,
        item=item,
        entry=entry,
        is_revised=entry is not None and entry.source != problem.source,
        others={k: e for k, e in offered.items() if e.topic == library.OWN and k != item.problem},
        questions=Sheet.of(draw(problem, 0, item.pinned)).questions,
    )


def _chosen(teacher: Staff, problem_set: ProblemSet, item: Item) -> Change:
    for name in ("void", "restore"):
        if step := request.values.get(name):
            return regrade.voiding(db(), problem_set, item, step, void=name == "void")
    key = request.values.get("problem")
    if not key:
        return regrade.to_revision(db(), problem_set, item, item.revision)
    if key not in library.offered(db(), teacher.course):
        raise NotFound
    revision = library.newest_revision(db(), teacher.course, key)
    return regrade.to_revision(db(), problem_set, item, revision)


def _apply(teacher: Staff, change: Change) -> Reply:
    if typed("revision") != str(change.revision.id):
        raise Refused("The problem has changed since your preview. Check this one, then apply.")
    lower = bool(typed("lower"))
    effect = regrade.regrade(db(), teacher, change, typed("reason"), now(), lower=lower)
    if change.alters_item or effect.up or (lower and effect.down):
        falls = "down" if lower or not effect.down else "kept from falling"
        flash(f"Applied: {len(effect.up)} up, {len(effect.down)} {falls}.")
    else:
        flash("This regrade is in place. No further mark moved.")
    ids = {"course_id": teacher.course.id, "set_id": change.problem_set.id}
    return go(".item", **ids, item_id=change.item.id)
