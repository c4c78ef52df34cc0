"""The home page, and a course's front page and settings."""

from flask import Blueprint, flash, request

from quizapp.course import courses, times
from quizapp.course.gradebook import gradebook, report
from quizapp.course.refusals import NotFound
from quizapp.course.sets import list_sets
from quizapp.course.staff import Right
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, staff, typed, viewer

pages = Blueprint("courses", __name__)


@pages.get("/")
def home() -> Reply:
    return page("courses/home.html", memberships=courses.memberships(db(), viewer()))


@pages.route("/courses/new", methods=["GET", "POST"])
def create() -> Reply:
    if not viewer().can_teach:
        raise NotFound
    if request.method == "POST":
        with showing_refusal():
            details = typed("title"), typed("code"), typed("zone")
            return go(".show", course_id=courses.create_course(db(), viewer(), *details, now()).id)
    return page("courses/details.html", course=None, zones=times.zones())


@pages.get("/courses/<id:course_id>")
def show(course_id: int) -> Reply:
    member = courses.membership(db(), viewer(), course_id)
    course = member.course
    sets = list_sets(db(), course, drafts=member.teaches)
    if member.teaches:
        staff(course_id, Right.MARK)
        book = gradebook(db(), course)
        return page("courses/teaching.html", course=course, sets=sets, book=book, now=now())
    mine = report(db(), course, viewer().id, sets)
    return page("courses/studying.html", course=course, report=mine, now=now())


@pages.route("/courses/<id:course_id>/settings", methods=["GET", "POST"])
def settings(course_id: int) -> Reply:
    course = staff(course_id, Right.MANAGE).course
    if request.method == "POST":
        with showing_refusal():
            courses.edit_course(db(), course, typed("title"), typed("code"), typed("zone"))
            flash("Saved.")
            return go(".settings", course_id=course_id)
    return page("courses/details.html", course=course, zones=times.zones())
