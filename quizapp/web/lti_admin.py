"""The administrator's pages for registering an LMS."""

from flask import Blueprint, flash, g, request

from quizapp.course.lms import platforms
from quizapp.course.lms.platforms import Platform
from quizapp.course.refusals import Refused
from quizapp.exchange.lti import setup
from quizapp.web import guard, lti
from quizapp.web.admin import require_administrator
from quizapp.web.context import Reply, db, go, page, showing_refusal, typed, viewer

pages = Blueprint("lti_admin", __name__, url_prefix="/admin/lms")
pages.before_request(require_administrator)


@pages.get("")
def index() -> Reply:
    urls = [lti.public_url(f"lti.{name}") for name in ("login", "launch", "keys")]
    values = {"lack": lti.not_ready(), "urls": urls, "canvas_key": setup.canvas_key(*urls)}
    return page("lti/platforms.html", platforms=platforms.platforms(db()), **values)


@pages.route("/new", methods=["GET", "POST"])
def add() -> Reply:
    return _form(None)


@pages.route("/<id:platform_id>", methods=["GET", "POST"])
def edit(platform_id: int) -> Reply:
    return _form(platforms.get_platform(db(), platform_id))


@pages.post("/<id:platform_id>/switch")
def switch(platform_id: int) -> Reply:
    platform, enabled = platforms.get_platform(db(), platform_id), typed("to") != "off"
    platforms.switch(db(), platform, enabled=enabled)
    if not enabled:  # which may have signed the administrator out too
        guard.sign_in(viewer())
    flash(f"{platform.name} is switched {'on' if enabled else 'off'}.")
    return go(".index")


def _form(old: Platform | None) -> Reply:
    kind = "" if old else request.args.get("kind", "")
    if request.method == "POST":
        with showing_refusal():
            lti.require_ready()
            address = next(iter(typed("origins").replace(",", " ").split()), "")
            form = request.form.to_dict() | setup.usual_addresses(kind, address)
            return _try_keys(platforms.register(db(), form, old))
    kinds = {"canvas": "Canvas", "moodle": "Moodle"}
    return page("lti/platform.html", platform=old, kind=kinds.get(kind))


def _try_keys(platform: Platform) -> Reply:
    """Finds a wrong address now, and spares the first launch the wait."""
    from quizapp.exchange.lti.platform_keys import fetch

    try:
        fetch(db(), platform)
    except Refused as failure:
        g.refusal = Refused(f"Saved, but launches cannot work yet. {failure}")
        return page("lti/platform.html", platform=platform, kind=None)
    flash(f"{platform.name} is saved, and its keys were fetched.")
    return go(".index")
