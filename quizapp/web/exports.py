"""Exporting grades and submissions, and filling in an LMS's own gradebook."""

import base64
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from flask import Blueprint, request
from werkzeug.utils import secure_filename

from quizapp.course.grades.gradebook import Gradebook, gradebook
from quizapp.course.people.roster import students
from quizapp.course.people.staff import Right, Staff, their_students
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.problem_sets.timings import check_all_marked
from quizapp.course.refusals import NotFound, Refused
from quizapp.exchange import filling
from quizapp.exchange.formats import GRADE_FORMATS, LMS_FORMATS
from quizapp.exchange.grade_sheets import sheet_notes
from quizapp.exchange.identity import Directory
from quizapp.exchange.lms_gradebook import MAX_BYTES, LmsGradebook
from quizapp.exchange.submission_tables import NOTE, TABLES, submission_table
from quizapp.web.context import Reply, attachment, db, now, page, showing_refusal, staff, typed

pages = Blueprint("exports", __name__, url_prefix="/courses/<id:course_id>")

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@pages.get("/export")
def choose(course_id: int) -> Reply:
    """The list of formats, or what to know before downloading one for an LMS."""
    member = staff(course_id, Right.ADJUST)
    book, directory = _grades(member)
    if (kind := request.args.get("format")) is None:
        return _choices(member, book, directory)
    if kind not in LMS_FORMATS:
        raise NotFound
    lms = LMS_FORMATS[kind]
    export = lms.write(book, directory)
    return page(
        "exports/lms.html", course=member.course, book=book, kind=kind, lms=lms, export=export
    )


@pages.get("/grades.csv")
def download(course_id: int) -> Reply:
    member = staff(course_id, Right.ADJUST)
    course, kind = member.course, request.args.get("format", "csv")
    stem = course.code or course.title
    if kind in TABLES:
        check_all_marked(db(), course_id, now())
        pieces = submission_table(db(), course, their_students(db(), member), kind)
        return _named_safely(pieces, f"{stem} {kind}.csv", "text/csv")
    if kind not in GRADE_FORMATS:
        raise NotFound
    content = GRADE_FORMATS[kind](*_grades(member)).content
    if kind == "xlsx":
        return _named_safely(content, f"{stem} grades.xlsx", _XLSX)
    return _named_safely(content, f"{stem} {'grades' if kind == 'csv' else kind}.csv", "text/csv")


@pages.post("/export")
def fill(course_id: int) -> Reply:
    """Upload, choose columns, download. The file travels in the form, and is never stored."""
    member = staff(course_id, Right.ADJUST)
    book, directory = _grades(member)
    sheet = None
    with showing_refusal():
        name, data = _sent_file()
        sheet = LmsGradebook(data)
    if sheet is None:
        return _choices(member, book, directory)

    step, export = typed("step"), None
    plan = _typed_plan(sheet, book.sets) if step else filling.suggested(sheet, book.sets)
    if step in ("check", "download"):
        with showing_refusal():
            export = filling.fill(sheet, plan, book, directory)
    if export and step == "download":
        path = PurePath(name)
        filled = f"{path.stem} filled{path.suffix}"
        return _named_safely(export.content, filled, "application/octet-stream")
    return page(
        "exports/fill.html",
        course=member.course,
        book=book,
        name=name,
        content=base64.urlsafe_b64encode(data).decode(),
        sheet=sheet,
        plan=plan,
        export=export,
    )


def _grades(member: Staff) -> tuple[Gradebook, Directory]:
    """The viewer's sections, though an identifier may be disputed from any other."""
    check_all_marked(db(), member.course.id, now())
    book = gradebook(db(), member.course, now())
    return book.limited_to(member), Directory(students(db(), member.course))


def _choices(member: Staff, book: Gradebook, directory: Directory) -> Reply:
    return page(
        "exports/choose.html",
        course=member.course,
        book=book,
        notes=sheet_notes(book, directory),
        formats=LMS_FORMATS,
        scores_note=NOTE,
        megabytes=MAX_BYTES >> 20,
    )


def _sent_file() -> tuple[str, bytes]:
    if upload := request.files.get("file"):
        return upload.filename or "", upload.read()
    try:
        if data := base64.urlsafe_b64decode(typed("content")):
            return typed("name"), data
    except ValueError:
        pass
    raise Refused("Choose the gradebook that you downloaded from your LMS.")


def _typed_plan(sheet: LmsGradebook, sets: Sequence[ProblemSet]) -> filling.Plan:
    columns = {str(column.index): column for column in sheet.columns}
    return {each.id: column for each in sets if (column := columns.get(typed(f"set-{each.id}")))}


def _named_safely(content: bytes | Iterable[bytes], name: str, mimetype: str) -> Reply:
    return attachment(content, secure_filename(name), mimetype)
