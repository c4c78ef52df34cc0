"""The administrator's page: inviting instructors and helping people back in."""

from flask import Blueprint, flash, request, url_for

from quizapp.course import links, recovery, sign_ins
from quizapp.course.accounts import get_account, search_accounts
from quizapp.course.refusals import NotFound, Refused
from quizapp.web import framing, guard, outbox
from quizapp.web.context import Reply, db, go, now, page, viewer

pages = Blueprint("admin", __name__, url_prefix="/admin")

MAX_LISTED = 100


@pages.before_request
def require_administrator() -> None:
    if not viewer().is_administrator:
        raise NotFound
    if guard.from_lms():
        raise Refused("Your LMS signed you in. To run the site, sign in to quizapp itself.")
    framing.allow([])


@pages.get("")
def people() -> Reply:
    words = request.args.get("q", "")[:200]
    found = search_accounts(db(), words)
    return page("accounts/admin.html", words=words, people=found[:MAX_LISTED], found=len(found))


@pages.post("/invitations")
def invite() -> Reply:
    return page(
        "accounts/issued_link.html",
        heading="Instructor’s invitation",
        advice="Give this to one instructor. Whoever opens it can make an account that teaches.",
        url=outbox.shown_link(links.invite_instructor(db(), now())),
        days=links.INVITATION_LIFETIME.days,
        back=url_for(".people"),
    )


@pages.post("/accounts/<id:account_id>/reset")
def offer_reset(account_id: int) -> Reply:
    account = get_account(db(), account_id)
    return page(
        "accounts/issued_link.html",
        heading="Reset link",
        advice=f"Give this to {account.name} ({account.username}) alone. "
        "Whoever opens it gets the account.",
        url=outbox.shown_link(recovery.offer_reset(db(), account, now())),
        days=recovery.RESET_LIFETIME.days,
        back=url_for(".people"),
    )


@pages.post("/accounts/<id:account_id>/revoke")
def revoke(account_id: int) -> Reply:
    account = get_account(db(), account_id)
    sign_ins.sign_out_everywhere(db(), account)
    flash(f"{account.name} is signed out on every device.")
    return go(".people")
