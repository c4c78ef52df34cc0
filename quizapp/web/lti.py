"""The addresses that an LMS calls: its handshake with the site, up to a verified launch."""

import secrets
from urllib.parse import urlencode

from flask import Blueprint, current_app, jsonify, redirect, request, session, url_for

from quizapp.course.lms import launches, platforms
from quizapp.course.lms.platforms import Platform
from quizapp.course.refusals import Refused
from quizapp.exchange import lti
from quizapp.web import framing, guard
from quizapp.web.context import Reply, db, go, now, page, typed

pages = Blueprint("lti", __name__, url_prefix="/lti")

MAX_HINT = 6000
PROVE_AGAIN = "To connect an account to your LMS, sign in to it once more."

_HINTS = ("login_hint", "lti_message_hint")


@pages.errorhandler(Refused)
def refused(refusal: Refused) -> Reply:
    """Any registered LMS may show this, as it is not always known which one sent the launch."""
    framing.allow(sorted({site for one in platforms.platforms(db()) for site in one.origins}))
    return page("lti/refused.html", 409, message=str(refusal))


@pages.route("/login", methods=["GET", "POST"])
@guard.from_elsewhere
def login() -> Reply:
    _, asked = _asked()
    response = redirect(f"{url_for('.ask')}?{urlencode(asked)}", 303)
    framing.set_probes(response)
    return response


@pages.get("/ask")
@guard.public
def ask() -> Reply:
    """Cookies are tried before the LMS is, as Moodle answers each of its hints only once."""
    platform, asked = _asked()
    if not framing.has_cookies():
        return page("lti/new_window.html", url=f"{url_for('.login')}?{urlencode(asked)}")
    browser = session.setdefault("browser", secrets.token_hex(16))
    state, nonce = launches.begin(db(), platform, browser, now())
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": public_url("lti.launch"),
        "state": state,
        "nonce": nonce,
        **{name: asked[name] for name in _HINTS if name in asked},
    }
    joint = "&" if "?" in platform.login_url else "?"
    return redirect(platform.login_url + joint + urlencode(query), 303)


@pages.post("/launch")
@guard.from_elsewhere
def launch() -> Reply:
    """The browser is checked after the redirect: a post from another site brings no Lax cookie."""
    platform, nonce = launches.awaited(db(), typed("state"), now())
    framing.allow(platform.origins)
    if typed("error"):
        raise Refused(
            f"{platform.name} did not confirm who you are ({typed('error')[:60]}). "
            "Sign in there, and open the link again."
        )
    require_ready()
    from quizapp.exchange.lti.messages import verify

    try:
        message = verify(db(), platform, typed("id_token"), nonce, now())
    except Refused as refusal:
        raise Refused(f"The launch from {platform.name} was refused. {refusal}") from None
    state = launches.accept(db(), typed("state"), nonce, message, now())
    return go("lti_arrival.enter", launch=state)


@pages.get("/keys")
@guard.public
def keys() -> Reply:
    require_ready()
    from quizapp.exchange.lti.connector import key_set

    return jsonify(key_set(db()))


def not_ready() -> str | None:
    """What the site lacks."""
    if not lti.installed():
        return lti.INSTALL
    if platforms.origin(current_app.extensions["site_url"] or "") is None:
        return (
            "LTI needs QUIZAPP_SITE_URL, the https:// address at which students open the site. "
            "Set it, and restart the site."
        )
    return None


def require_ready() -> None:
    if lack := not_ready():
        raise Refused(lack)


def public_url(endpoint: str) -> str:
    path = url_for(endpoint)
    return f"{current_app.extensions['site_url']}{path}"


def _asked() -> tuple[Platform, dict[str, str]]:
    """The platform that is starting a launch, and what of its request is passed on."""
    asked = {k: v for k in ("iss", "client_id", *_HINTS) if (v := request.values.get(k))}
    if "iss" not in asked or "login_hint" not in asked:
        raise Refused("This address is for an LMS to call. Open the link in your course there.")
    if sum(map(len, asked.values())) > MAX_HINT:
        raise Refused(f"The LMS sent more than the {MAX_HINT:,} characters that a login may hold.")
    found = [
        one
        for one in platforms.platforms(db())
        if one.issuer == asked["iss"] and asked.get("client_id", one.client_id) == one.client_id
    ]
    if len(found) != 1:
        raise Refused(
            "This site’s administrator has not registered that LMS, with the issuer and client ID "
            "that it sent."
        )
    if not found[0].enabled:
        raise Refused(f"This site’s administrator has switched off {found[0].name}.")
    require_ready()
    framing.allow(found[0].origins)
    return found[0], asked
