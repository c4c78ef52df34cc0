"""Signing in and out, one-time links, and one's own account."""

import re

from flask import Blueprint, flash, g, redirect, request, session

from quizapp.course import links, sign_ins
from quizapp.course.accounts import Newcomer, newcomer
from quizapp.course.submissions import keep_draft
from quizapp.course.work import own_work
from quizapp.web import guard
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
            return go(".account")
    return page("accounts/account.html")


@pages.route("/welcome/<token>", methods=["GET", "POST"])
@guard.public
def follow_link(token: str) -> Reply:
    link = links.find_link(db(), token, now())
    if request.method == "POST":
        with showing_refusal():
            if link.purpose is links.Purpose.RESET:
                guard.sign_in(links.reset_password(db(), link, typed("password")))
                flash("Your password is changed.")
            else:
                guard.sign_in(links.accept_invitation(db(), link, typed_newcomer(), now()))
            return go("courses.home")
    return page("accounts/link.html", link=link)


def typed_newcomer() -> Newcomer:
    return newcomer(typed("name"), typed("username"), typed("password"))


def _next_page() -> str:
    """A path on this site. Browsers read a backslash as a slash, and skip tabs and newlines."""
    wanted = request.values.get("next", "")
    return wanted if re.fullmatch(r"/(?!/)[\w/.%?=&+-]{0,500}", wanted, re.ASCII) else "/"


def _interrupted_variant() -> int | None:
    return int(typed("variant")) if re.fullmatch("[0-9]{1,9}", typed("variant")) else None
