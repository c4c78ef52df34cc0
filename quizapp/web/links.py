"""The pages of a one-time link. Opening one changes nothing, as mail filters open links."""

from datetime import timedelta

from flask import Blueprint, flash, g, request

from quizapp.course.people import invitations, links, recovery, team
from quizapp.course.people.accounts import Account, read_email
from quizapp.course.people.links import Link, Purpose
from quizapp.course.people.roster import get_student
from quizapp.web import guard, outbox, ways_in
from quizapp.web.accounts import claim_address, typed_newcomer
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, typed, viewer

pages = Blueprint("links", __name__)


@pages.route("/welcome/<token>", methods=["GET", "POST"])
@guard.public
def follow(token: str) -> Reply:
    link = links.find_link(db(), token, now())
    if link.purpose is Purpose.ADDRESS and g.viewer is None:
        return go("accounts.sign_in", next=request.path)
    if request.method == "POST":
        with showing_refusal():
            _use(link)
            if link.course and link.purpose is not Purpose.RESET:
                return go("courses.show", course_id=link.course.id)
            return go("courses.home")

    if link.purpose is Purpose.STUDENT and link.course and link.account:
        student = get_student(db(), link.course, link.account.id)
        return page("courses/invitation.html", course=link.course, student=student, post=None)
    if link.purpose is Purpose.STAFF:
        post = team.offered_post(link)
        return page("courses/invitation.html", course=link.course, student=None, post=post)
    return page("accounts/link.html", link=link)


def issued_link_page(
    token: str, lifetime: timedelta, *, heading: str, advice: str, back: str
) -> Reply:
    """For whoever made the link, to pass on."""
    values = {"heading": heading, "advice": advice, "days": lifetime.days, "back": back}
    return page("accounts/issued_link.html", url=outbox.shown_link(token), **values)


def _use(link: Link) -> None:
    if link.purpose is Purpose.RESET:
        ways_in.require_passwords()
        guard.sign_in(recovery.reset_password(db(), link, typed("password")))
        flash("Your password is changed.")
    elif link.purpose is Purpose.ADDRESS:
        recovery.prove_address(db(), link, viewer())
        flash(f"Password resets will go to {link.email}.")
    elif link.purpose is Purpose.STUDENT and g.viewer:
        invitations.accept(db(), link, viewer())
    elif link.purpose is Purpose.STAFF and g.viewer:
        team.accept(db(), link, viewer(), now())
    elif g.viewer and ways_in.has_sign_on():  # an identity has one account, so no second is made
        links.accept_invitation(db(), link, viewer(), now())
    else:
        address = read_email(typed("email")) if typed("email").strip() else None
        guard.sign_in(_make_account(link))
        if address and outbox.can_mail():
            claim_address(address, link)


def _make_account(link: Link) -> Account:
    person = typed_newcomer()
    if link.purpose is Purpose.STUDENT:
        return invitations.accept_as_newcomer(db(), link, person)
    if link.purpose is Purpose.STAFF:
        return team.accept(db(), link, person, now())
    return links.accept_invitation(db(), link, person, now())
