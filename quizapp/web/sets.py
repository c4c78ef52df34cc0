"""Problem sets, as staff build and publish them."""

from flask import Blueprint, flash, request

from quizapp.course.grades.categories import list_categories
from quizapp.course.people.courses import membership
from quizapp.course.people.staff import Right, Staff
from quizapp.course.problem_sets import copying, editing, mastery, seats, sets
from quizapp.course.problem_sets.extensions import MAX_DAYS
from quizapp.course.problem_sets.policy import PRESETS, Policy
from quizapp.course.problem_sets.policy_form import as_typed, describe, read_policy, read_whole
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.problems import library, pins
from quizapp.course.problems.revisions import problem_of
from quizapp.web import bank, mastery_sets, set_form
from quizapp.web.attempts import student_page
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, staff, typed, viewer

pages = Blueprint("sets", __name__, url_prefix="/courses/<id:course_id>/sets")


def staffed_set(course_id: int, set_id: int, right: Right) -> tuple[Staff, ProblemSet]:
    by = staff(course_id, right)
    return by, sets.get_set(db(), by.course, set_id, drafts=True)


@pages.route("/new", methods=["GET", "POST"])
def create(course_id: int) -> Reply:
    return _editor(staff(course_id, Right.MANAGE), None)


@pages.route("/<id:set_id>/edit", methods=["GET", "POST"])
def edit(course_id: int, set_id: int) -> Reply:
    by, problem_set = staffed_set(course_id, set_id, Right.MANAGE)
    return (mastery_sets.editor if problem_set.is_mastery else _editor)(by, problem_set)


@pages.get("/<id:set_id>")
def show(course_id: int, set_id: int) -> Reply:
    member = membership(db(), viewer(), course_id)
    if member.teaches:
        return _staff_page(*staffed_set(course_id, set_id, Right.MARK))
    problem_set = sets.get_set(db(), member.course, set_id, drafts=False)
    if problem_set.is_mastery:
        return mastery_sets.student_page(member.course, problem_set)
    return student_page(member.course, problem_set)


@pages.post("/<id:set_id>/publish")
def publish(course_id: int, set_id: int) -> Reply:
    by, problem_set = staffed_set(course_id, set_id, Right.MANAGE)
    with showing_refusal():
        sets.publish(db(), problem_set, now(), by)
        flash("Published. Students can see this set now.")
        return go(".show", course_id=course_id, set_id=set_id)
    return _staff_page(by, problem_set)


@pages.post("/<id:set_id>/unpublish")
def unpublish(course_id: int, set_id: int) -> Reply:
    by, problem_set = staffed_set(course_id, set_id, Right.MANAGE)
    sets.unpublish(db(), problem_set, now(), by)
    flash("This set is a draft again. Work on it is kept, and counts once you publish it.")
    return go(".show", course_id=course_id, set_id=set_id)


@pages.post("/<id:set_id>/delete")
def delete(course_id: int, set_id: int) -> Reply:
    sets.delete_set(db(), *staffed_set(course_id, set_id, Right.MANAGE), now())
    flash("The set is deleted.")
    return go("courses.show", course_id=course_id)


@pages.post("/<id:set_id>/copy")
def copy(course_id: int, set_id: int) -> Reply:
    by, problem_set = staffed_set(course_id, set_id, Right.MANAGE)
    with showing_refusal():
        days = read_whole(typed("days") or "0", "days", 0, MAX_DAYS, "days")
        copy_id = copying.copy_set(db(), by.course, problem_set, typed("title"), days)
        flash("Copied. This is the copy.")
        return go(".show", course_id=course_id, set_id=copy_id)
    return _staff_page(by, problem_set)


@pages.post("/<id:set_id>/pools")
def make_pool(course_id: int, set_id: int) -> Reply:
    by, problem_set = staffed_set(course_id, set_id, Right.MANAGE)
    with showing_refusal():
        draws = read_whole(typed("draws"), "draws", 1, len(problem_set.items), "problems")
        editing.make_pool(db(), by, problem_set, request.form.getlist("pooled", int), draws, now())
        flash("The pool is made.")
        return go(".show", course_id=course_id, set_id=set_id)
    return _staff_page(by, problem_set)


@pages.post("/<id:set_id>/items/<id:item_id>/unpool")
def undo_pool(course_id: int, set_id: int, item_id: int) -> Reply:
    by, problem_set = staffed_set(course_id, set_id, Right.MANAGE)
    if pool_id := problem_set.item(item_id).pool_id:
        editing.undo_pool(db(), by, problem_set, pool_id, now())
    flash("Every student gets all of those problems now.")
    return go(".show", course_id=course_id, set_id=set_id)


@pages.post("/<id:set_id>/items/<id:item_id>/up")
def move_up(course_id: int, set_id: int, item_id: int) -> Reply:
    _, problem_set = staffed_set(course_id, set_id, Right.MANAGE)
    sets.move_up(db(), problem_set, problem_set.item(item_id))
    return go(".show", course_id=course_id, set_id=set_id)


@pages.route("/<id:set_id>/items/<id:item_id>/pins", methods=["GET", "POST"])
def pin(course_id: int, set_id: int, item_id: int) -> Reply:
    by, problem_set = staffed_set(course_id, set_id, Right.MANAGE)
    item = problem_set.item(item_id)
    choices = pins.choices(problem_of(db(), item.revision))
    chosen = {name: str(value) for name, value in item.pinned.items()}
    if request.method == "POST":
        chosen = {name: typed(f"pin-{name}") for name in choices}
        with showing_refusal():
            editing.pin(db(), by, problem_set, item, chosen, now())
            flash("Saved.")
            return go(".show", course_id=course_id, set_id=set_id)
    values = {"set": problem_set, "item": item, "choices": choices, "chosen": chosen}
    return page("sets/pins.html", course=by.course, **values)


def _staff_page(by: Staff, problem_set: ProblemSet) -> Reply:
    everyone = seats.seats(db(), by, problem_set, now())
    categories = {each.id: each.name for each in list_categories(db(), by.course)}
    return page(
        "sets/teaching.html",
        course=by.course,
        set=problem_set,
        rules=describe(problem_set.policy, by.course.zone),
        categories=categories,
        goals=mastery.goals_of(db(), problem_set.id) if problem_set.is_mastery else {},
        seats=everyone,
        past_release=seats.past_release(problem_set, everyone, now()),
        copy_title=copying.title_for_copy(db(), by.course, problem_set),
        now=now(),
    )


def _editor(by: Staff, existing: ProblemSet | None) -> Reply:
    course = by.course
    items = existing.items if existing else ()
    form, chosen = (
        set_form.as_fields(existing, Policy(), course.zone),
        [item.problem for item in items],
    )
    preset = PRESETS.get(typed("preset"))
    if request.method == "POST":
        form, chosen = request.form.to_dict(), request.form.getlist("problems")
        if preset:
            rules = as_typed(preset, course.zone).items()
            kept = "_date", "_time", "access_code", "on_paper"
            form |= {k: v for k, v in rules if not k.endswith(kept)}
        else:
            with showing_refusal():
                saved = set_form.save(by, existing, read_policy(request.form, course.zone), chosen)
                flash("Saved.")
                return go(".show", course_id=course.id, set_id=saved.id)
    usual = set_form.as_fields(None, Policy(), course.zone)
    form = usual | form
    unusual = {name for name in usual if form[name] != usual[name]}
    return page(
        "sets/editor.html",
        course=course,
        set=existing,
        form=form,
        unfolded=unusual | set(request.args.getlist("unfold")),
        preset=preset and typed("preset"),
        categories=[(each.id, each.name) for each in list_categories(db(), course)],
        items=items,
        chosen=chosen,
        shelves=bank.shelves({item.problem for item in items}, library.offered(db(), course)),
    )
