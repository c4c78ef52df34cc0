"""Signing in and out, forgotten passwords, and one's own account."""

import re

from flask import Blueprint, flash, g, redirect, request, session

from quizapp.course.answering.submissions import keep_draft
from quizapp.course.answering.work import own_work
from quizapp.course.people import identities, recovery, sign_ins
from quizapp.course.people.accounts import Newcomer, newcomer, read_email, read_username
from quizapp.course.people.links import Link
from quizapp.course.people.trips import Trip
from quizapp.course.refusals import NotFound, Refused
from quizapp.web import guard, outbox, ways_in
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, typed, viewer
from quizapp.web.sheet import typed_answers

pages = Blueprint("accounts", __name__)


@pages.route("/sign-in", methods=["GET", "POST"])
@guard.public
def sign_in() -> Reply:
    trip = typed_trip()
    if request.method != "POST":
        return redirect(trip.next_page, 303) if g.viewer else sign_in_page(trip)

    with showing_refusal():
        ways_in.require_passwords()
        guard.sign_in(sign_ins.authenticate(db(), typed("username"), typed("password"), now()))
        return carry_on(trip)
    return sign_in_page(trip, 429 if isinstance(g.refusal, sign_ins.TooManyGuesses) else 401)


def sign_in_page(trip: Trip, status: int = 200) -> Reply:
    return page("accounts/sign_in.html", status, trip=trip)


def sign_in_afresh(next_page: str, why: str = "") -> Reply:
    """Ends any sign-in. A launch that is under way in this browser can go on afterwards."""
    if g.viewer:
        kept = {"browser": session["browser"]} if "browser" in session else {}
        guard.sign_out()
        session.update(kept, afresh=True)  # single sign-on is to ask who they are
    if why:
        flash(why)
    return go("accounts.sign_in", next=next_page)


def typed_trip(variant_id: int | None = None) -> Trip:
    """Where they were going, with any answers that arrived after a sign-in had ended."""
    variant_id = variant_id or _interrupted_variant()
    return Trip(_next_page(), variant_id, typed_answers() if variant_id else {})


def carry_on(trip: Trip) -> Reply:
    """Takes somebody who has just signed in back to what they were doing."""
    if not trip.variant_id:
        return redirect(trip.next_page, 303)
    try:
        keep_draft(db(), own_work(db(), viewer(), trip.variant_id), trip.answers, now())
    except (NotFound, Refused) as error:
        values = {"heading": "Not saved", "message": str(error), "resend": False}
        status = 404 if isinstance(error, NotFound) else 409
        return page("failure.html", status, kept=trip.answers, **values)
    return go("work.show", variant_id=trip.variant_id)


@pages.post("/sign-out")
def sign_out() -> Reply:
    guard.sign_out()
    return _signed_out("You are signed out.")


@pages.post("/sign-out-everywhere")
def sign_out_everywhere() -> Reply:
    sign_ins.sign_out_everywhere(db(), viewer())
    session.clear()
    return _signed_out("You are signed out on every device.")


@pages.route("/account", methods=["GET", "POST"])
def account() -> Reply:
    if request.method == "POST":
        with showing_refusal():
            ways_in.require_passwords()
            sign_ins.change_password(db(), viewer(), typed("current"), typed("password"), now())
            guard.sign_in(viewer())
            flash("Your password is changed, and your other devices are signed out.")
            if address := recovery.proved_address(db(), viewer()):
                flash(f"Password resets still go to {address}. If that is not yours, change it.")
            return go(".account")
    return account_page()


@pages.post("/account/address")
def set_address() -> Reply:
    if not outbox.can_mail():
        raise Refused("This site is not set up to send mail.")
    with showing_refusal():
        ways_in.require_passwords()
        address = read_email(typed("email"))
        sign_ins.require_password(db(), viewer(), typed("proof"), "proof", now())
        claim_address(address)
        return go(".account")
    return account_page()


@pages.route("/forgotten-password", methods=["GET", "POST"])
@guard.public
def forgotten() -> Reply:
    if request.method == "POST":
        with showing_refusal():
            ways_in.require_passwords()
            outbox.mail_resets(read_username(typed("username")))
            return page("accounts/forgotten.html", asked=True)
    return page("accounts/forgotten.html", asked=False)


def claim_address(address: str, arrived_by: Link | None = None) -> None:
    if token := recovery.claim_address(db(), viewer(), address, now(), arrived_by):
        outbox.mail_proof(address, token)
        flash(f"To confirm {address}, open the link that is being mailed there.")


def typed_newcomer() -> Newcomer:
    if typed("signed_on"):
        return identities.as_newcomer(db(), ways_in.require_arrival())
    ways_in.require_passwords()
    return newcomer(typed("name"), typed("username"), typed("password"))


def account_page() -> Reply:
    issuer = ways_in.provider().settings.issuer if ways_in.has_sign_on() else None
    return page(
        "accounts/account.html",
        address=recovery.proved_address(db(), viewer()),
        password=ways_in.has_passwords() and sign_ins.has_password(db(), viewer()),
        connected=issuer and identities.connected_as(db(), viewer(), issuer),
    )


def _signed_out(message: str) -> Reply:
    if ways_in.has_sign_on():  # or the provider would let the computer's next user in as them
        session["afresh"] = True
    flash(message)
    return go(".sign_in")


def _next_page() -> str:
    """A path on this site. Browsers read a backslash as a slash, and skip tabs and newlines."""
    wanted = request.values.get("next", "")
    return wanted if re.fullmatch(r"/(?!/)[\w/.%?=&+-]{0,500}", wanted, re.ASCII) else "/"


def _interrupted_variant() -> int | None:
    return int(typed("variant")) if re.fullmatch("[0-9]{1,9}", typed("variant")) else None
