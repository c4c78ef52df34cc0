"""Flags: as a student raises one, and as staff reply to it."""

from flask import Blueprint, flash, request

from quizapp.course.answering.work import own_work
from quizapp.course.grades import flags
from quizapp.course.people.staff import Right
from quizapp.course.refusals import NotFound
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, staff, typed, viewer

pages = Blueprint("flags", __name__)

MAX_LISTED = 200


@pages.route("/variants/<id:variant_id>/flags", methods=["GET", "POST"])
def raise_flag(variant_id: int) -> Reply:
    work = own_work(db(), viewer(), variant_id)
    if work.assignment is None:
        raise NotFound
    if request.method == "POST":
        with showing_refusal():
            flags.raise_flag(db(), work, typed("note"), now())
            flash("Sent. The reply will appear on this page.")
            return go(".raise_flag", variant_id=variant_id)
    return page("flags/raise.html", work=work, flags=flags.flags_on(db(), variant_id))


@pages.get("/courses/<id:course_id>/flags")
def resolved(course_id: int) -> Reply:
    marker = staff(course_id, Right.MARK)
    found = flags.their_flags(db(), marker, resolved=True)
    return page("flags/resolved.html", course=marker.course, flags=found, most=MAX_LISTED)


@pages.route("/courses/<id:course_id>/flags/<id:flag_id>", methods=["GET", "POST"])
def reply(course_id: int, flag_id: int) -> Reply:
    marker = staff(course_id, Right.MARK)
    if request.method == "POST":
        with showing_refusal():
            flags.resolve(db(), marker, flag_id, typed("reply"), now())
            flash("The flag is resolved, and the student can read your reply.")
            return go("marking.queue", course_id=course_id)
    flag, student = flags.their_flag(db(), marker, flag_id)
    return page(
        "flags/reply.html",
        course=marker.course,
        flag=flag,
        student=student,
        flags=flags.flags_on(db(), flag.variant_id),
    )
