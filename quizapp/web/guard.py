"""What every request passes first: its size, who sent it, and its CSRF token."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from flask import Flask, Response, abort, g, request, session
from flask_wtf import CSRFProtect

from quizapp.course.people import sign_ins
from quizapp.course.people.accounts import Account
from quizapp.web import framing
from quizapp.web.context import db, now

MAX_REQUEST_BYTES = 4 * 1024 * 1024
MAX_FIELDS = 2000

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action {}; base-uri 'none'; frame-ancestors {}"
)

_TOKEN = "_user_id"  # where the session holds the token of its sign-in, which can be revoked

View = TypeVar("View", bound=Callable[..., object])
_public_views: set[Callable[..., object]] = set()
_tokenless_views: set[Callable[..., object]] = set()


def public(view: View) -> View:
    """Lets a view be reached without signing in, which every other view requires."""
    _public_views.add(view)
    return view


def from_elsewhere(view: View) -> View:
    """For a public view that another site posts to, which can have no CSRF token."""
    _tokenless_views.add(view)
    return public(view)


def from_lms() -> bool:
    """Whether an LMS vouched for the viewer. Its staff can act as anybody, so that proves less."""
    return "by_lms" in session


def is_fresh() -> bool:
    """Whether the viewer signed in just now, so that this is no sign-in that somebody left open."""
    return g.viewer is not None and sign_ins.is_fresh(db(), session[_TOKEN], now())


def sign_in(account: Account, *, by_lms: bool = False) -> None:
    token = sign_ins.start(db(), account, now())
    browser = session.get("browser")  # to which a launch that awaits this sign-in is bound
    session.clear()
    if browser:
        session["browser"] = browser
    if by_lms:
        session["by_lms"] = True
    session[_TOKEN] = token
    g.viewer = account


def sign_out() -> None:
    sign_ins.sign_out(db(), session[_TOKEN])
    session.clear()


def install(app: Flask) -> None:
    app.config.update(
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES,
        WTF_CSRF_CHECK_DEFAULT=False,  # checked below, once it is known who is asking
        WTF_CSRF_TIME_LIMIT=None,
    )
    app.add_template_global(framing.partitioned, "in_frame")
    CSRFProtect(app)
    app.session_interface = sessions = framing.Sessions()
    app.jinja_env.globals["csrf_token"] = sessions.csrf_token
    app.before_request(partial(_admit, app, sessions))
    app.after_request(_add_headers)


def _admit(app: Flask, sessions: framing.Sessions) -> None:
    if request.blueprint in ("assets", "health"):
        return
    framing.recall()
    if posting := request.method == "POST":
        body = request.get_data()
        if len(body) < (request.content_length or 0):  # half an answer must not use up a try
            abort(400)
        if body.count(b"&") >= MAX_FIELDS and request.mimetype != "multipart/form-data":
            abort(413)
    arrived = now()  # the moment that counts is when the whole request has arrived

    token, endpoint = session.get(_TOKEN), request.endpoint
    viewer = g.viewer = sign_ins.signed_in(db(), token, arrived) if token else None
    if endpoint is None:
        return
    view = app.view_functions[endpoint]
    if viewer is None and view not in _public_views:
        abort(401)
    if "\0" in request.path:  # which names nothing, and which PostgreSQL would refuse
        abort(404)
    if posting and view not in _tokenless_views:
        sessions.check_csrf(app, request)


def _add_headers(response: Response) -> Response:
    targets = " ".join(["'self'", *g.get("form_targets", ())])
    headers = response.headers
    headers.setdefault("Cache-Control", "no-store")
    headers.add("Content-Security-Policy", _POLICY.format(targets, framing.ancestors()))
    headers.add("Referrer-Policy", "same-origin")
    headers.add("X-Content-Type-Options", "nosniff")
    return response
