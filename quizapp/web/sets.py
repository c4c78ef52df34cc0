"""Problem sets: as an instructor builds them, and as a student opens them."""

from collections.abc import Mapping
from zoneinfo import ZoneInfo

from flask import Blueprint, flash, request

from quizapp.course import sets
from quizapp.course.courses import Course, Role, course_as, membership
from quizapp.course.gradebook import report
from quizapp.course.points import read_points
from quizapp.course.policy import Policy, read_policy
from quizapp.course.revisions import problem_of
from quizapp.course.sets import ProblemSet
from quizapp.course.staff import Right
from quizapp.course.times import END_OF_DAY
from quizapp.course.variants import open_item
from quizapp.web import bank
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, staff, typed, viewer

pages = Blueprint("sets", __name__, url_prefix="/courses/<id:course_id>/sets")


@pages.route("/new", methods=["GET", "POST"])
def create(course_id: int) -> Reply:
    return _editor(staff(course_id, Right.MANAGE).course, None)


@pages.route("/<id:set_id>/edit", methods=["GET", "POST"])
def edit(course_id: int, set_id: int) -> Reply:
    course = staff(course_id, Right.MANAGE).course
    return _editor(course, sets.get_set(db(), course, set_id, drafts=True))


@pages.get("/<id:set_id>")
def show(course_id: int, set_id: int) -> Reply:
    member = membership(db(), viewer(), course_id)
    course = member.course
    problem_set = sets.get_set(db(), course, set_id, drafts=member.teaches)
    if member.teaches:
        staff(course_id, Right.MARK)
        return page("sets/teaching.html", course=course, set=problem_set, now=now())
    (mine,) = report(db(), course, viewer().id, [problem_set]).sets
    return page("sets/studying.html", course=course, set=problem_set, report=mine, now=now())


@pages.post("/<id:set_id>/publish")
def publish(course_id: int, set_id: int) -> Reply:
    sets.publish(db(), _taught_set(course_id, set_id), now())
    flash("Published. Students can open this set now.")
    return go(".show", course_id=course_id, set_id=set_id)


@pages.post("/<id:set_id>/unpublish")
def unpublish(course_id: int, set_id: int) -> Reply:
    sets.unpublish(db(), _taught_set(course_id, set_id))
    flash("This set is a draft again. Work on it is kept, and counts once you publish it.")
    return go(".show", course_id=course_id, set_id=set_id)


@pages.post("/<id:set_id>/delete")
def delete(course_id: int, set_id: int) -> Reply:
    sets.delete_set(db(), _taught_set(course_id, set_id))
    flash("The set is deleted.")
    return go("courses.show", course_id=course_id)


@pages.post("/<id:set_id>/items/<id:item_id>/up")
def move_up(course_id: int, set_id: int, item_id: int) -> Reply:
    problem_set = _taught_set(course_id, set_id)
    sets.move_up(db(), problem_set, problem_set.item(item_id))
    return go(".show", course_id=course_id, set_id=set_id)


@pages.route("/<id:set_id>/items/<id:item_id>/preview", methods=["GET", "POST"])
def preview(course_id: int, set_id: int, item_id: int) -> Reply:
    problem_set = _taught_set(course_id, set_id)
    problem = problem_of(db(), problem_set.item(item_id).revision)
    return bank.preview_page(problem, course_id=course_id, set=problem_set)


@pages.get("/<id:set_id>/items/<id:item_id>")
def open_problem(course_id: int, set_id: int, item_id: int) -> Reply:
    course = course_as(db(), viewer(), course_id, Role.STUDENT)
    problem_set = sets.get_set(db(), course, set_id, drafts=False)
    variant_id = open_item(db(), viewer(), problem_set, problem_set.item(item_id), now())
    return go("work.show", variant_id=variant_id)


def _taught_set(course_id: int, set_id: int) -> ProblemSet:
    return sets.get_set(db(), staff(course_id, Right.MANAGE).course, set_id, drafts=True)


def _editor(course: Course, existing: ProblemSet | None) -> Reply:
    items = existing.items if existing else ()
    chosen = [item.problem for item in items]
    if request.method == "POST":
        chosen = request.form.getlist("problems")
        with showing_refusal():
            fields = ("tries", "due_date", "due_time", "solutions")
            policy = read_policy(**{field: typed(field) for field in fields}, zone=course.zone)
            points = {p: read_points(typed(f"points-{p}"), f"points-{p}") for p in chosen}
            if existing:
                sets.check_new_due_date(existing, policy, now())
            saved = sets.save_set(db(), course, typed("title"), policy, points, existing)
            flash("Saved.")
            return go(".show", course_id=course.id, set_id=saved.id)
    return page(
        "sets/editor.html",
        course=course,
        set=existing,
        saved=_as_typed(course, existing),
        items=items,
        chosen=chosen,
        shelves=bank.shelves(without={item.problem for item in items}),
    )


def _as_typed(course: Course, problem_set: ProblemSet | None) -> Mapping[str, object]:
    policy = problem_set.policy if problem_set else Policy()
    due = policy.due_at and policy.due_at.astimezone(ZoneInfo(course.zone))
    held = (*problem_set.items, *problem_set.removed_items) if problem_set else ()
    return {
        "title": problem_set.title if problem_set else "",
        "tries": policy.tries,
        "due_date": f"{due:%Y-%m-%d}" if due else "",
        "due_time": f"{due:%H:%M}" if due else END_OF_DAY,
        "solutions": policy.solutions,
        **{f"points-{item.problem}": item.points for item in held},
    }
