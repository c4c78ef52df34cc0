"""Setting up a course's grade categories, and putting sets in them."""

from flask import Blueprint, flash, request

from quizapp.course.grades import categories
from quizapp.course.grades.categories import Category
from quizapp.course.grades.totals import add
from quizapp.course.people.staff import Right, Staff
from quizapp.course.problem_sets.sets import list_sets
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, staff, typed

pages = Blueprint("categories", __name__, url_prefix="/courses/<id:course_id>/categories")


@pages.route("", methods=["GET", "POST"])
def show(course_id: int) -> Reply:
    member = staff(course_id, Right.MANAGE)
    if request.method == "POST":
        with showing_refusal():
            return _save(member, None)
    return _overview(member)


@pages.route("/<id:category_id>", methods=["GET", "POST"])
def edit(course_id: int, category_id: int) -> Reply:
    member = staff(course_id, Right.MANAGE)
    category = categories.get_category(db(), member.course, category_id)
    if request.method == "POST":
        with showing_refusal():
            return _save(member, category)
    return page("grades/category.html", course=member.course, category=category)


@pages.post("/<id:category_id>/delete")
def delete(course_id: int, category_id: int) -> Reply:
    member = staff(course_id, Right.MANAGE)
    category = categories.get_category(db(), member.course, category_id)
    categories.delete_category(db(), member, category, now())
    flash(f"“{category.name}” is deleted.")
    return go(".show", course_id=course_id)


@pages.post("/sets")
def place(course_id: int) -> Reply:
    member = staff(course_id, Right.MANAGE)
    places = {
        each.id: request.form.get(f"set-{each.id}", type=int)
        for each in list_sets(db(), member.course, drafts=True)
        if f"set-{each.id}" in request.form
    }
    with showing_refusal():
        categories.place_sets(db(), member, places, now())
        flash("Saved.")
        return go(".show", course_id=course_id)
    return _overview(member)


def _save(member: Staff, existing: Category | None) -> Reply:
    fields = typed("name"), typed("weight"), typed("drop_lowest")
    saved = categories.save_category(db(), member, *fields, now(), existing)
    flash(f"“{saved.name}” is saved.")
    return go(".show", course_id=member.course.id)


def _overview(member: Staff) -> Reply:
    every = categories.list_categories(db(), member.course)
    return page(
        "grades/categories.html",
        course=member.course,
        categories=every,
        weight=add(category.weight for category in every),
        sets=list_sets(db(), member.course, drafts=True),
    )
