"""Joining a course, and the staff's pages about its students."""

from flask import Blueprint, flash, g, request, url_for

from quizapp.course.lms.roster_sync import sources
from quizapp.course.people import courses, invitations, places, recovery, roster, team
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Right, their_student, their_students
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.text import alphabetical
from quizapp.exchange.roster_links import links_csv
from quizapp.web import guard, outbox
from quizapp.web.accounts import typed_newcomer
from quizapp.web.context import (
    Reply,
    csv_download,
    db,
    go,
    now,
    page,
    showing_refusal,
    staff,
    typed,
    viewer,
)
from quizapp.web.links import issued_link_page
from quizapp.web.wording import count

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
    me = staff(course_id, Right.MARK)
    everyone = their_students(db(), me)
    words, section = request.args.get("q", "")[:200], request.args.get("section", "")
    found = [one for one in everyone if _fits(one, words, section)]
    mailings = invitations.mailings(db(), me.course, now())
    return page(
        "people/list.html",
        course=me.course,
        everyone=everyone,
        enrolled=[one for one in found if not one.removed],
        removed=[one for one in found if one.removed],
        waiting=sum(one.waiting and not one.removed for one in everyone),
        unmailed=len(invitations.unmailed(everyone, mailings)),
        mailings=mailings,
        sections=roster.section_names(everyone),
        words=words,
        section=section,
        linked=bool(sources(db(), me.course)),
        colleagues=team.colleagues(db(), me.course),
        invited=team.invited(db(), me.course, now()) if me.may(Right.MANAGE) else [],
    )


@pages.post("/courses/<id:course_id>/joining")
def set_joining(course_id: int) -> Reply:
    allowed = typed("joining") == "open"
    courses.set_joining(db(), staff(course_id, Right.MANAGE).course, allowed=allowed)
    flash(
        "There is a new join code. Older ones no longer work." if allowed else "Joining is closed."
    )
    return go(".students", course_id=course_id)


@pages.post("/courses/<id:course_id>/invitations.csv")
def download_links(course_id: int) -> Reply:
    issued = invitations.invite_waiting(db(), staff(course_id, Right.MANAGE), now())
    links = ((student, outbox.shown_link(token)) for student, token in issued)
    return csv_download(links_csv(links), "invitations.csv")


@pages.post("/courses/<id:course_id>/invitations/mail")
def mail_links(course_id: int) -> Reply:
    queued = outbox.mail_invitations(staff(course_id, Right.MANAGE))
    flash(f"Sending {count(queued, 'invitation')}. Reload this page to see how it goes.")
    return go(".students", course_id=course_id)


@pages.route("/courses/<id:course_id>/students/<id:account_id>/details", methods=["GET", "POST"])
def edit(course_id: int, account_id: int) -> Reply:
    me = staff(course_id, Right.MANAGE)
    student = their_student(db(), me, account_id)
    if request.method == "POST":
        with showing_refusal():
            fields = ("name", "student_id", "email", "login", "sections")
            details = {field: typed(field) for field in fields}
            places.edit_student(db(), me, student, now(), confirm=bool(typed("confirm")), **details)
            flash("Saved.")
            return go(".edit", course_id=course_id, account_id=account_id)
    mailing = invitations.mailings(db(), me.course, now()).get(account_id)
    return page("people/student.html", course=me.course, student=student, mailing=mailing)


@pages.post("/courses/<id:course_id>/students/<id:account_id>/invitation")
def invite(course_id: int, account_id: int) -> Reply:
    me = staff(course_id, Right.MANAGE)
    student = their_student(db(), me, account_id)
    if typed("by") == "mail":
        if not outbox.mail_invitations(me, student):
            raise Refused(f"{student.name} has no address, or is not waiting for an invitation.")
        flash(f"Sending an invitation to {student.email}.")
        return go(".edit", course_id=course_id, account_id=account_id)
    return issued_link_page(
        invitations.invite_again(db(), me, student, now()),
        invitations.LIFETIME,
        heading="Invitation link",
        advice=f"Give this to {student.name} alone. Whoever opens it takes their place.",
        back=url_for(".students", course_id=course_id),
    )


@pages.post("/courses/<id:course_id>/students/<id:account_id>/reset")
def offer_reset(course_id: int, account_id: int) -> Reply:
    me = staff(course_id, Right.MANAGE)
    student = their_student(db(), me, account_id)
    return issued_link_page(
        recovery.offer_student_reset(db(), me, student, now()),
        recovery.RESET_LIFETIME,
        heading="Reset link",
        advice=f"Give this to {student.name} alone. Whoever opens it gets their account.",
        back=url_for(".students", course_id=course_id),
    )


@pages.post("/courses/<id:course_id>/students/<id:account_id>/remove")
def remove(course_id: int, account_id: int) -> Reply:
    me = staff(course_id, Right.MANAGE)
    student = their_student(db(), me, account_id)
    places.remove_student(db(), me, student, now())
    flash(f"{student.name} is removed. Their work is kept, and you can restore them below.")
    return go(".students", course_id=course_id)


@pages.post("/courses/<id:course_id>/students/<id:account_id>/restore")
def restore(course_id: int, account_id: int) -> Reply:
    me = staff(course_id, Right.MANAGE)
    student = their_student(db(), me, account_id)
    places.restore_student(db(), me, student, now())
    flash(f"{student.name} is back in the course, with their work.")
    return go(".students", course_id=course_id)


def _fits(student: Student, words: str, section: str) -> bool:
    if section and section not in student.sections:
        return False
    details = student.name, student.student_id, student.email, student.login, student.username
    return not words or alphabetical(words.strip()) in alphabetical(" ".join(details))
