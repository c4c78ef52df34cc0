"""Single sign-on: leaving for the provider, coming back, and a first visit."""

import secrets
from dataclasses import replace

from flask import Blueprint, current_app, flash, g, redirect, request, session, url_for

from quizapp.course.people import identities, links, recovery, sign_ins, trips
from quizapp.course.people.accounts import Account
from quizapp.course.people.identities import Arrival
from quizapp.course.people.trips import Busy, ProviderFailed, Secrets, Trip
from quizapp.course.refusals import NotFound, Refused
from quizapp.web import guard, ways_in
from quizapp.web.accounts import account_page, carry_on, sign_in_page, typed_trip
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, typed, viewer

pages = Blueprint("sign_on", __name__, url_prefix="/sign-on")

_LOST = "That sign-in took too long, or was begun in another browser. Please sign in again."
_FAILED = (
    "Signing in with {} did not work. Try again, and if it keeps failing tell the site’s "
    "administrator: the cause is in its log."
)


@pages.post("")
@guard.public
def start() -> Reply:
    if typed("afresh"):
        session.pop("arrival", None)
        session["afresh"] = True
    with showing_refusal():
        return _set_out(typed_trip())
    return sign_in_page(typed_trip())


@pages.post("/connect")
def connect() -> Reply:
    """A password is asked for, so that a sign-in left open cannot be made somebody's for good."""
    with showing_refusal():
        has_password = sign_ins.has_password(db(), viewer())
        if has_password and ways_in.has_passwords():
            sign_ins.require_password(db(), viewer(), typed("owner"), "owner", now())
        elif guard.from_lms() and (has_password or viewer().is_administrator):
            raise Refused("Your LMS cannot vouch for this. Ask the administrator for a reset link.")
        return _set_out(Trip(url_for("accounts.account"), account_id=viewer().id))
    return account_page()


@pages.post("/disconnect")
def disconnect() -> Reply:
    with showing_refusal():
        name = ways_in.provider().settings.name
        ways_in.require_passwords()
        sign_ins.require_password(db(), viewer(), typed("owner"), "owner", now())
        identities.disconnect(db(), viewer())
        flash(f"You no longer sign in here with {name}.")
        return go("accounts.account")
    return account_page()


@pages.post("/recover")
@guard.public
def recover() -> Reply:
    ways_in.provider()
    link = links.find_link(db(), typed("link"), now())
    return _set_out(Trip(link_hash=link.token_hash))


@pages.get("/leave")
@guard.public
def leave() -> Reply:
    """A page, not a redirect: our CSP lets a form lead nowhere but to this site."""
    provider, keys = ways_in.provider(), _secrets()
    trip, in_time = trips.find(db(), keys, now())
    if trip is None or not in_time:
        return _failed(trip, Refused(_LOST))
    afresh = bool(session.get("afresh") or trip.account_id or trip.link_hash)
    try:
        return _passing(provider.address(keys, afresh=afresh))
    except Busy:
        return _passing(None)
    except ProviderFailed as error:
        return _failed(trip, error)


@pages.get("/return")
@guard.public
def come_back() -> Reply:
    provider, keys = ways_in.provider(), _secrets()
    trip, in_time = trips.find(db(), keys, now())
    if trip is None and g.viewer:  # they pressed Back
        return go("courses.home")
    try:
        if trip is None:
            raise Refused(_LOST)
        code = _code()
        if not in_time:
            raise Refused(_LOST)
        person = provider.identify(code, keys)
        if not trips.end(db(), keys):
            raise Refused(_LOST)
        account = _account_for(person, trip)
    except Busy:
        return _passing(None)
    except (ProviderFailed, Refused) as error:
        return _failed(trip, error)
    if account:
        return _enter(account, person, trip)

    ways_in.hold(person)
    if not person.value:
        current_app.logger.warning(
            "Single sign-on gave no verified %r, so no roster was searched; "
            "see QUIZAPP_OIDC_CLAIM, QUIZAPP_OIDC_SCOPES and QUIZAPP_OIDC_DOMAINS",
            provider.settings.claim,
        )
    if _invited(trip) and not (
        identities.waiting_in(db(), person) or identities.may_have_account(db(), person)
    ):
        return redirect(trip.next_page, 303)
    return _first_page(person, trip)


@pages.post("/first")
@guard.public
def first() -> Reply:
    """Makes their account, or connects the one whose password they give."""
    trip = typed_trip()
    try:
        person = ways_in.require_arrival()
    except Refused as error:
        return _failed(trip, error)
    with showing_refusal():
        if "password" in request.form:
            ways_in.require_passwords()
            account = sign_ins.authenticate(db(), typed("username"), typed("password"), now())
            identities.connect(db(), account, person.identity)
            return _enter(account, person, trip)
        if known := identities.account_of(db(), person.identity):  # a double click
            return _enter(known, person, trip)
        if _invited(trip) and not identities.waiting_in(db(), person):
            return redirect(trip.next_page, 303)
        return _enter(identities.admit(db(), person, now()), person, trip)
    return _first_page(person, trip)


def _set_out(trip: Trip) -> Reply:
    """The browser's key has its own cookie, which outlasts a sign-in made in another tab."""
    browser = _secrets().browser or secrets.token_urlsafe(32)
    reply = go(".leave", state=trips.start(db(), trip, browser, now()))
    reply.set_cookie(_cookie(), browser, secure=request.is_secure, httponly=True, samesite="Lax")
    return reply


def _cookie() -> str:
    return f"{current_app.config['SESSION_COOKIE_NAME']}_sign_on"


def _secrets() -> Secrets:
    return Secrets(request.args.get("state", ""), request.cookies.get(_cookie(), ""))


def _code() -> str:
    error = request.args.get("error")
    if error == "access_denied":
        raise Refused("You were not signed in: it was cancelled, or you are not allowed this site.")
    if error or not request.args.get("code"):
        cause = f"{error or 'no code'} {request.args.get('error_description', '')}"
        raise ProviderFailed(f"it answered {cause.strip()[:300]}")
    return request.args["code"]


def _account_for(person: Arrival, trip: Trip) -> Account | None:
    if trip.link_hash:
        link = links.stored_link(db(), trip.link_hash, now())
        account = recovery.reset_identity(db(), link, person.identity)
    elif trip.account_id:
        if g.viewer is None or viewer().id != trip.account_id:
            raise Refused("Your sign-in had ended, so nothing was connected.")
        account = viewer()
        identities.connect(db(), account, person.identity)
    else:
        return identities.account_of(db(), person.identity)
    return account


def _enter(account: Account, person: Arrival, trip: Trip) -> Reply:
    taken = identities.take_places(db(), account, person, now())
    guard.sign_in(account)
    if trip.account_id or trip.link_hash:
        flash(f"Connected. From now on you can sign in as {person.identity.label}.")
    for course in taken:
        flash(f"You have joined {course.title}.")
    if taken and (_is_spent_link(trip.next_page) or (trip.next_page == "/" and len(taken) == 1)):
        trip = replace(trip, next_page=url_for("courses.show", course_id=taken[-1].id))
    return carry_on(trip)


def _invited(trip: Trip) -> bool:
    """Whether they came from a page that can make an account."""
    return trip.next_page.startswith(("/join/", "/welcome/"))


def _is_spent_link(path: str) -> bool:
    """Signing on may take the very place whose invitation they had opened."""
    try:
        if path.startswith("/welcome/"):
            links.find_link(db(), path.removeprefix("/welcome/"), now())
    except NotFound:
        return True
    return False


def _passing(address: str | None) -> Reply:
    """Sends the browser on. With no address, it asks again in a second."""
    again = request.full_path
    reply = page("accounts/passing.html", address=address, again=again)
    reply.headers["Refresh"] = f"0; url={address}" if address else "1"
    return reply


def _first_page(person: Arrival, trip: Trip) -> Reply:
    return page(
        "accounts/first_visit.html",
        person=person,
        trip=trip,
        waiting=identities.waiting_in(db(), person),
        known=identities.may_have_account(db(), person),
        invited=_invited(trip),
    )


def _failed(trip: Trip | None, error: ProviderFailed | Refused) -> Reply:
    """Back to where they set out from, with any answers that they carried."""
    g.refusal, status = error, 409
    if isinstance(error, ProviderFailed):
        current_app.logger.error("Single sign-on failed: %r", str(error))
        g.refusal, status = Refused(_FAILED.format(ways_in.provider().settings.name)), 502
    if trip and trip.link_hash:
        message = f"{g.refusal} Your link has not been used: open it again."
        values = {"heading": "Not connected", "message": message, "kept": {}, "resend": False}
        return page("failure.html", status, **values)
    if trip and trip.account_id and g.viewer:
        return account_page()
    return sign_in_page(trip or Trip(), status)
