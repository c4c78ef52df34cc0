"""The administrator's page: inviting instructors, helping people back in, and students' data."""

from flask import Blueprint, flash, request, url_for

from quizapp.course.people import links, recovery, sign_ins
from quizapp.course.people.accounts import get_account, search_accounts
from quizapp.course.personal import erasure, export, finding
from quizapp.course.refusals import NotFound, Refused
from quizapp.web import framing, guard
from quizapp.web.context import Reply, attachment, db, go, now, page, showing_refusal, typed, viewer
from quizapp.web.links import issued_link_page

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
    waiting = finding.waiting_places(db(), words)
    return page(
        "accounts/admin.html",
        words=words,
        people=found[:MAX_LISTED],
        waiting=waiting[:MAX_LISTED],
        more=max(len(found), len(waiting)) > MAX_LISTED,
    )


@pages.post("/invitations")
def invite() -> Reply:
    return issued_link_page(
        links.invite_instructor(db(), now()),
        links.INVITATION_LIFETIME,
        heading="Instructor’s invitation",
        advice="Give this to one instructor. Whoever opens it can make an account that teaches.",
        back=url_for(".people"),
    )


@pages.post("/accounts/<id:account_id>/reset")
def offer_reset(account_id: int) -> Reply:
    account = get_account(db(), account_id)
    return issued_link_page(
        recovery.offer_reset(db(), account, now()),
        recovery.RESET_LIFETIME,
        heading="Reset link",
        advice=f"Give this to {account.name} ({account.username}) alone. "
        "Whoever opens it gets the account.",
        back=url_for(".people"),
    )


@pages.post("/accounts/<id:account_id>/revoke")
def revoke(account_id: int) -> Reply:
    account = get_account(db(), account_id)
    sign_ins.sign_out_everywhere(db(), account)
    flash(f"{account.name} is signed out on every device.")
    return go(".people")


@pages.route("/accounts/<id:account_id>/data", methods=["GET", "POST"])
def student_data(account_id: int) -> Reply:
    account = finding.student_with_id(db(), account_id)
    if request.method == "POST":
        with showing_refusal():
            erasure.erase(db(), account, typed("confirm"), now(), by=viewer())
            flash(f"{account.name} has been erased. Earlier backups still hold their data.")
            return go(".people")
    return page(
        "accounts/student_data.html",
        student=account,
        courses=finding.places_of(db(), account),
        submissions=export.count_submissions(db(), account),
        confirmation=erasure.confirmation(account),
    )


@pages.get("/accounts/<id:account_id>/data.json")
def download_data(account_id: int) -> Reply:
    account = finding.student_with_id(db(), account_id)
    document = export.exported(db(), account, now())
    return attachment(document, f"student-{account.id}.json", "application/json")
