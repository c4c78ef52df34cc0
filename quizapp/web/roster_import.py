"""Importing a roster: the form, its preview, and the confirmation."""

from flask import Blueprint, current_app, flash, request
from itsdangerous import BadData, URLSafeSerializer

from quizapp.course.people import enrolment
from quizapp.course.people.enrolment import Entry
from quizapp.course.people.staff import Right, Staff
from quizapp.course.refusals import Refused
from quizapp.exchange.roster import Roster, read_roster
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, staff, typed
from quizapp.web.wording import count

pages = Blueprint("roster_import", __name__, url_prefix="/courses/<id:course_id>/roster")


@pages.route("", methods=["GET", "POST"])
def preview(course_id: int) -> Reply:
    me = staff(course_id, Right.MANAGE)
    if request.method == "POST":
        with showing_refusal():
            return _preview(me, read_roster(_brought()))
    return page("people/import.html", course=me.course)


@pages.post("/confirm")
def confirm(course_id: int) -> Reply:
    me = staff(course_id, Right.MANAGE)
    try:
        rows = _carrier(me).loads(typed("entries"))
    except BadData:
        raise Refused("That preview cannot be read. Bring the roster again.") from None
    entries = [Entry(**{**row, "sections": tuple(row["sections"])}) for row in rows]
    with showing_refusal():
        choices = {"drop": bool(typed("drop")), "match": bool(typed("match"))}
        done = enrolment.import_roster(db(), me, entries, typed("plan"), now(), **choices)
        flash(
            f"Added {count(done.added, 'student')}, changed {done.changed}, dropped {done.dropped}."
        )
        return go("roster.students", course_id=course_id)
    return _preview(me, Roster(entries, []))


def _brought() -> bytes:
    file, text = request.files.get("file"), typed("text")
    if file and text.strip():
        raise Refused("Choose a file or paste a list, not both.")
    if not file and not text.strip():
        raise Refused("Choose a file, or paste a list.")
    return file.read() if file else text.encode("utf-8-sig")


def _preview(me: Staff, roster: Roster) -> Reply:
    return page(
        "people/preview.html",
        course=me.course,
        roster=roster,
        plan=enrolment.plan_import(db(), me, roster.entries),
        carried=_carrier(me).dumps([vars(entry) for entry in roster.entries]),
    )


def _carrier(me: Staff) -> URLSafeSerializer:
    """The preview's form holds the roster, signed, so that the server keeps nothing till then."""
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt=f"roster {me.course.id}")
