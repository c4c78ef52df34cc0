"""The instructor's view of students' work: the gradebook, one student, one variant."""

from flask import Blueprint, url_for
from werkzeug.utils import secure_filename

from quizapp.course.gradebook import gradebook, report
from quizapp.course.roster import get_student
from quizapp.course.sets import list_sets
from quizapp.course.staff import Right
from quizapp.course.work import work_in_course
from quizapp.engine.solution import work_out
from quizapp.exchange.grades_csv import grades_csv
from quizapp.web.context import Reply, csv_download, db, page, staff
from quizapp.web.sheet import Sheet, data_download

pages = Blueprint("grades", __name__, url_prefix="/courses/<id:course_id>")


@pages.get("/grades")
def book(course_id: int) -> Reply:
    course = staff(course_id, Right.MANAGE).course
    return page("grades/book.html", course=course, book=gradebook(db(), course))


@pages.get("/grades.csv")
def export(course_id: int) -> Reply:
    course = staff(course_id, Right.MANAGE).course
    name = secure_filename(f"{course.code or course.title} grades.csv")
    return csv_download(grades_csv(gradebook(db(), course)), name)


@pages.get("/students/<id:account_id>")
def student(course_id: int, account_id: int) -> Reply:
    course = staff(course_id, Right.MANAGE).course
    who = get_student(db(), course, account_id)
    theirs = report(db(), course, account_id, list_sets(db(), course, drafts=False))
    return page("grades/student.html", course=course, student=who, report=theirs)


@pages.get("/variants/<id:variant_id>")
def review(course_id: int, variant_id: int) -> Reply:
    course = staff(course_id, Right.MANAGE).course
    work = work_in_course(db(), course, variant_id)
    return page(
        "grades/review.html",
        course=course,
        student=get_student(db(), course, work.account_id),
        work=work,
        sheet=Sheet.of(work.variant),
        solution=work_out(work.variant),
        data_url=url_for(".data", course_id=course_id, variant_id=variant_id),
    )


@pages.get("/variants/<id:variant_id>/data.csv")
def data(course_id: int, variant_id: int) -> Reply:
    return data_download(
        work_in_course(db(), staff(course_id, Right.MANAGE).course, variant_id).variant, variant_id
    )
