"""A course's staff: inviting, changing and removing them."""

from flask import Blueprint, flash, request, url_for

from quizapp.course.people import links, roster, team
from quizapp.course.people.courses import Role
from quizapp.course.people.staff import Right, Staff
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, staff, typed
from quizapp.web.links import issued_link_page

pages = Blueprint("team", __name__, url_prefix="/courses/<id:course_id>/staff")


@pages.route("/invite", methods=["GET", "POST"])
def invite(course_id: int) -> Reply:
    me = staff(course_id, Right.MANAGE)
    if request.method == "POST":
        with showing_refusal():
            sections = request.form.getlist("sections")
            token = team.invite(db(), me, typed("name"), typed("role"), sections, now())
            return issued_link_page(
                token,
                links.INVITATION_LIFETIME,
                heading="Invitation to the staff",
                advice=f"Give this to {typed('name')} alone. Whoever opens it joins the staff.",
                back=url_for("roster.students", course_id=course_id),
            )
    return _form(me, None)


@pages.post("/invitations/cancel")
def cancel(course_id: int) -> Reply:
    team.cancel_invitation(db(), staff(course_id, Right.MANAGE), typed("invitation"), now())
    flash("That link no longer works.")
    return go("roster.students", course_id=course_id)


@pages.route("/<id:colleague_id>", methods=["GET", "POST"])
def edit(course_id: int, colleague_id: int) -> Reply:
    me = staff(course_id, Right.MANAGE)
    colleague = team.get_colleague(db(), me.course, colleague_id)
    if request.method == "POST":
        with showing_refusal():
            team.change(db(), me, colleague, typed("role"), request.form.getlist("sections"), now())
            flash("Saved.")
            return go("roster.students", course_id=course_id)
    return _form(me, colleague)


@pages.post("/<id:colleague_id>/remove")
def remove(course_id: int, colleague_id: int) -> Reply:
    me = staff(course_id, Right.MANAGE)
    colleague = team.get_colleague(db(), me.course, colleague_id)
    team.remove(db(), me, colleague, now())
    flash(f"{colleague.name} is no longer on the staff of {me.course.title}.")
    if colleague_id == me.account.id:
        return go("courses.home")
    return go("roster.students", course_id=course_id)


def _form(me: Staff, colleague: team.Colleague | None) -> Reply:
    post = colleague.post if colleague else team.Post(Role.ASSISTANT, ())
    known = roster.section_names(roster.students(db(), me.course))
    posted = request.method == "POST"
    return page(
        "people/colleague.html",
        course=me.course,
        colleague=colleague,
        sections=list(dict.fromkeys([*known, *post.sections])),
        role=typed("role") if posted else post.role,
        ticked=request.form.getlist("sections") if posted else post.sections,
    )
