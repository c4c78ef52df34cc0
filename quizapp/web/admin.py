"""The administrator's page: inviting instructors and helping people back in."""

from flask import Blueprint, flash, request, url_for

from quizapp.course import links, recovery, sign_ins
from quizapp.course.accounts import Account, get_account, search_accounts
from quizapp.course.refusals import NotFound
from quizapp.web.context import Reply, db, go, now, page, viewer

pages = Blueprint("admin", __name__, url_prefix="/admin")

MAX_LISTED = 100


@pages.before_request
def require_administrator() -> None:
    if not viewer().is_administrator:
        raise NotFound


@pages.get("")
def people() -> Reply:
    words = request.args.get("q", "")[:200]
    found = search_accounts(db(), words)
    return page("accounts/admin.html", words=words, people=found[:MAX_LISTED], found=len(found))


@pages.post("/invitations")
def invite() -> Reply:
    return _link_page(links.invite_instructor(db(), now()), links.INVITATION_LIFETIME.days, None)


@pages.post("/accounts/<id:account_id>/reset")
def offer_reset(account_id: int) -> Reply:
    account = get_account(db(), account_id)
    return _link_page(
        recovery.offer_reset(db(), account, now()), recovery.RESET_LIFETIME.days, account
    )


@pages.post("/accounts/<id:account_id>/revoke")
def revoke(account_id: int) -> Reply:
    account = get_account(db(), account_id)
    sign_ins.sign_out_everywhere(db(), account)
    flash(f"{account.name} is signed out on every device.")
    return go(".people")


def _link_page(token: str, days: int, account: Account | None) -> Reply:
    url = url_for("accounts.follow_link", token=token, _external=True)
    return page("accounts/issued_link.html", url=url, days=days, account=account)
