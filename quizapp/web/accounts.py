"""Signing in and out, forgotten passwords, and one's own account."""

import re

from flask import Blueprint, flash, g, redirect, request, session

from quizapp.course import recovery, sign_ins
from quizapp.course.accounts import Newcomer, newcomer, read_email, read_username
from quizapp.course.links import Link
from quizapp.course.refusals import Refused
from quizapp.course.submissions import keep_draft
from quizapp.course.work import own_work
from quizapp.web import guard, outbox
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, typed, viewer
from quizapp.web.sheet import typed_answers

pages = Blueprint("accounts", __name__)


@pages.route("/sign-in", methods=["GET", "POST"])
@guard.public
def sign_in() -> Reply:
    if request.method != "POST":
        return redirect(_next_page(), 303) if g.viewer else sign_in_page()

    with showing_refusal():
        guard.sign_in(sign_ins.authenticate(db(), typed("username"), typed("password"), now()))
        if variant_id := _interrupted_variant():
            keep_draft(db(), own_work(db(), viewer(), variant_id), typed_answers(), now())
            return go("work.show", variant_id=variant_id)
        return redirect(_next_page(), 303)
    return sign_in_page(429 if isinstance(g.refusal, sign_ins.TooManyGuesses) else 401)


def sign_in_page(status: int = 200, variant_id: int | None = None) -> Reply:
    """It carries any answers to a variant that arrived after a sign-in had ended."""
    return page(
        "accounts/sign_in.html",
        status,
        next_page=_next_page(),
        variant_id=variant_id or _interrupted_variant(),
        kept=typed_answers(),
    )


@pages.post("/sign-out")
def sign_out() -> Reply:
    guard.sign_out()
    flash("You are signed out.")
    return go(".sign_in")


@pages.post("/sign-out-everywhere")
def sign_out_everywhere() -> Reply:
    sign_ins.sign_out_everywhere(db(), viewer())
    session.clear()
    flash("You are signed out on every device.")
    return go(".sign_in")


@pages.route("/account", methods=["GET", "POST"])
def account() -> Reply:
    if request.method == "POST":
        with showing_refusal():
            sign_ins.change_password(db(), viewer(), typed("current"), typed("password"), now())
            guard.sign_in(viewer())
            flash("Your password is changed, and your other devices are signed out.")
            if address := recovery.proved_address(db(), viewer()):
                flash(f"Password resets still go to {address}. If that is not yours, change it.")
            return go(".account")
    return _account_page()


@pages.post("/account/address")
def set_address() -> Reply:
    if not outbox.can_mail():
        raise Refused("This site is not set up to send mail.")
    with showing_refusal():
        address = read_email(typed("email"))
        sign_ins.require_password(db(), viewer(), typed("proof"), "proof", now())
        claim_address(address)
        return go(".account")
    return _account_page()


@pages.route("/forgotten-password", methods=["GET", "POST"])
@guard.public
def forgotten() -> Reply:
    if request.method == "POST":
        with showing_refusal():
            outbox.mail_resets(read_username(typed("username")))
            return page("accounts/forgotten.html", asked=True)
    return page("accounts/forgotten.html", asked=False)


def claim_address(address: str, arrived_by: Link | None = None) -> None:
    if token := recovery.claim_address(db(), viewer(), address, now(), arrived_by):
        outbox.mail_proof(address, token)
        flash(f"To confirm {address}, open the link that is being mailed there.")


def typed_newcomer() -> Newcomer:
    return newcomer(typed("name"), typed("username"), typed("password"))


def _account_page() -> Reply:
    return page("accounts/account.html", address=recovery.proved_address(db(), viewer()))


def _next_page() -> str:
    """A path on this site. Browsers read a backslash as a slash, and skip tabs and newlines."""
    wanted = request.values.get("next", "")
    return wanted if re.fullmatch(r"/(?!/)[\w/.%?=&+-]{0,500}", wanted, re.ASCII) else "/"


def _interrupted_variant() -> int | None:
    return int(typed("variant")) if re.fullmatch("[0-9]{1,9}", typed("variant")) else None
