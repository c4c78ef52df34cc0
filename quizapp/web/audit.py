"""The page that shows what staff have changed."""

import re

from flask import Blueprint, request

from quizapp.course.people import audit
from quizapp.course.people.staff import Right, their_student
from quizapp.web.context import Reply, db, page, staff

pages = Blueprint("audit", __name__)


@pages.get("/courses/<id:course_id>/log")
def log(course_id: int) -> Reply:
    me = staff(course_id, Right.ADJUST)
    account_id, before = _id("student"), _id("before")
    student = their_student(db(), me, account_id) if account_id else None
    entries, more = audit.entries(db(), me, before, student)
    return page(
        "people/log.html",
        course=me.course,
        entries=entries,
        more=more,
        student=student,
        before=before,
    )


def _id(name: str) -> int | None:
    text = request.args.get(name, "")
    return int(text) if re.fullmatch("[0-9]{1,9}", text) else None
