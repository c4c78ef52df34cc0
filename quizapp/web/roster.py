"""Joining a course, and the instructor's list of students."""

from flask import Blueprint, flash, g, request

from quizapp.course import courses, roster
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.staff import Right
from quizapp.web import guard
from quizapp.web.accounts import typed_newcomer
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, staff, typed, viewer

pages = Blueprint("roster", __name__)


@pages.get("/join")
@guard.public
def enter_code() -> Reply:
    code = request.args.get("code", "")[:200]
    if code:
        try:
            course = courses.course_to_join(db(), code.strip().rpartition("/")[2])  # or its link
            return go(".join", code=course.join_code or "")
        except NotFound as error:
            g.refusal = Refused(str(error), "code")
    return page("courses/enter_code.html", code=code)


@pages.route("/join/<code>", methods=["GET", "POST"])
@guard.public
def join(code: str) -> Reply:
    course = courses.course_to_join(db(), code)
    if request.method == "POST":
        with showing_refusal():
            student_id = typed("student_id")
            if g.viewer:
                roster.join(db(), course, viewer(), student_id, now())
            else:
                person = typed_newcomer()
                guard.sign_in(roster.join_as_newcomer(db(), course, person, student_id, now()))
            return go("courses.show", course_id=course.id)
    elif g.viewer and any(m.course.id == course.id for m in courses.memberships(db(), viewer())):
        return go("courses.show", course_id=course.id)
    return page("courses/join.html", course=course)


@pages.get("/courses/<id:course_id>/students")
def students(course_id: int) -> Reply:
    course = staff(course_id, Right.MANAGE).course
    return page("courses/students.html", course=course, students=roster.students(db(), course))


@pages.post("/courses/<id:course_id>/joining")
def set_joining(course_id: int) -> Reply:
    allowed = typed("joining") == "open"
    courses.set_joining(db(), staff(course_id, Right.MANAGE).course, allowed=allowed)
    flash(
        "There is a new join code. Older ones no longer work." if allowed else "Joining is closed."
    )
    return go(".students", course_id=course_id)


@pages.post("/courses/<id:course_id>/students/<id:account_id>/remove")
def remove(course_id: int, account_id: int) -> Reply:
    course = staff(course_id, Right.MANAGE).course
    student = roster.get_student(db(), course, account_id)
    roster.remove_student(db(), course, student, now())
    flash(f"{student.name} is removed. Their work is kept, and you can restore them below.")
    return go(".students", course_id=course_id)


@pages.post("/courses/<id:course_id>/students/<id:account_id>/restore")
def restore(course_id: int, account_id: int) -> Reply:
    course = staff(course_id, Right.MANAGE).course
    student = roster.get_student(db(), course, account_id)
    roster.restore_student(db(), course, student)
    flash(f"{student.name} is back in the course, with their work.")
    return go(".students", course_id=course_id)
