"""The home page, and a course's front page and settings."""

from flask import Blueprint, flash, request

from quizapp.course import times
from quizapp.course.grades.reports import report
from quizapp.course.people import courses
from quizapp.course.people.courses import Course
from quizapp.course.people.staff import Right
from quizapp.course.practice import topics
from quizapp.course.problem_sets import copying, seats
from quizapp.course.problem_sets.sets import list_sets
from quizapp.course.refusals import NotFound
from quizapp.engine import bank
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
        started, enrolled = seats.count_started(db(), staff(course_id, Right.MARK))
        values = {"sets": sets, "started": started, "enrolled": enrolled}
        return page("courses/teaching.html", course=course, now=now(), **values)
    mine = report(db(), course, viewer().id, sets, now())
    return page("courses/studying.html", course=course, report=mine, now=now())


@pages.route("/courses/<id:course_id>/settings", methods=["GET", "POST"])
def settings(course_id: int) -> Reply:
    course = staff(course_id, Right.MANAGE).course
    if request.method == "POST":
        with showing_refusal():
            courses.edit_course(db(), course, typed("title"), typed("code"), typed("zone"))
            flash("Saved.")
            return go(".settings", course_id=course_id)
    return _settings_page(course)


@pages.post("/courses/<id:course_id>/topics")
def choose_topics(course_id: int) -> Reply:
    by = staff(course_id, Right.MANAGE)
    with showing_refusal():
        topics.choose_topics(db(), by, request.form.getlist("topics"), now())
        flash("The topics are saved.")
        return go(".settings", course_id=course_id)
    return _settings_page(by.course)


@pages.route("/courses/<id:course_id>/copy", methods=["GET", "POST"])
def copy(course_id: int) -> Reply:
    by = staff(course_id, Right.MANAGE)
    if not viewer().can_teach:
        raise NotFound
    first = copying.first_day(list_sets(db(), by.course, drafts=True), by.course.zone)
    if request.method == "POST":
        with showing_refusal():
            days = (times.read_date(typed("first_date"), "first_date") - first).days if first else 0
            new = copying.copy_course(db(), by, typed("title"), typed("code"), days, now())
            flash("Copied. This is the new course. Check each set's dates, then publish it.")
            return go(".show", course_id=new.id)
    return page("courses/copy.html", course=by.course, first=first)


def _settings_page(course: Course) -> Reply:
    refused = request.endpoint == "courses.choose_topics"
    chosen = () if refused else topics.chosen_topics(db(), course)
    values = {"zones": times.zones(), "topics": bank.topics(), "chosen": chosen}
    return page("courses/details.html", course=course, **values)
