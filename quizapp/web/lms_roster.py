"""Syncing the roster with the LMS: fetching it, its preview, and the confirmation."""

from collections.abc import Sequence
from dataclasses import astuple

from flask import Blueprint, current_app, flash, request
from itsdangerous import BadData, URLSafeSerializer

from quizapp.course.lms import roster_sync
from quizapp.course.lms.roster_sync import Member
from quizapp.course.people.staff import Right, Staff
from quizapp.course.refusals import Refused
from quizapp.exchange import lti
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, staff, typed
from quizapp.web.wording import count

pages = Blueprint("lms_roster", __name__, url_prefix="/courses/<id:course_id>/lms/roster")


@pages.route("", methods=["GET", "POST"])
def preview(course_id: int) -> Reply:
    me = staff(course_id, Right.MANAGE)
    sources = roster_sync.sources(db(), me.course)
    if request.method == "POST" and sources:
        with showing_refusal():
            if not lti.installed():
                raise Refused(lti.INSTALL)
            from quizapp.exchange.lti.roster import fetch

            return _preview(me, fetch(db(), me.course))
    return page("lms_roster/fetch.html", course=me.course, sources=sources)


@pages.post("/confirm")
def confirm(course_id: int) -> Reply:
    me = staff(course_id, Right.MANAGE)
    try:
        members = [Member(*row) for row in _carrier(me).loads(typed("entries"))]
    except BadData:
        raise Refused("That preview cannot be read. Fetch the roster again.") from None
    with showing_refusal():
        choices = {"drop": bool(typed("drop")), "match": bool(typed("match"))}
        done = roster_sync.sync(db(), me, members, typed("plan"), now(), **choices)
        added = count(done.added, "student")
        flash(f"Synced. Added {added}, changed {done.changed}, dropped {done.dropped}.")
        return go("roster.students", course_id=course_id)
    return _preview(me, members)


def _preview(me: Staff, members: Sequence[Member]) -> Reply:
    found = roster_sync.preview(db(), me, members)
    return page(
        "lms_roster/preview.html",
        course=me.course,
        roster=found,
        plan=found.plan,
        carried=_carrier(me).dumps([astuple(member) for member in members]),
    )


def _carrier(me: Staff) -> URLSafeSerializer:
    """The preview's form holds the list, signed, so that what was shown is what is done."""
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt=f"LMS roster {me.course.id}")
