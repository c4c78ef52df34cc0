"""What every request passes first: its size, who sent it, and its CSRF token."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from flask import Flask, Response, abort, current_app, g, request, session
from flask_login import LoginManager, current_user, login_user
from flask_wtf import CSRFProtect

from quizapp.course import sign_ins
from quizapp.course.accounts import Account
from quizapp.web import framing
from quizapp.web.context import db, now
from quizapp.web.sessions import Sessions

MAX_REQUEST_BYTES = 4 * 1024 * 1024
MAX_FIELDS = 2000

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action {}; base-uri 'none'; frame-ancestors {}"
)
_HEADERS = {
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

View = TypeVar("View", bound=Callable[..., object])
_public_views: set[Callable[..., object]] = set()
_tokenless_views: set[Callable[..., object]] = set()


@dataclass(frozen=True)
class _SignIn:
    """A user as Flask-Login wants one. Its id is the sign-in's token, which can be revoked."""

    token: str
    account: Account
    is_active = is_authenticated = True

    def get_id(self) -> str:
        return self.token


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


def sign_in(account: Account, *, by_lms: bool = False) -> None:
    token = sign_ins.start(db(), account, now())
    browser = session.get("browser")  # to which a launch that awaits this sign-in is bound
    session.clear()
    if browser:
        session["browser"] = browser
    if by_lms:
        session["by_lms"] = True
    login_user(_SignIn(token, account))
    g.viewer = account


def sign_out() -> None:
    sign_ins.sign_out(db(), current_user.token)
    session.clear()


def install(app: Flask) -> None:
    app.config.update(
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES,
        SESSION_PROTECTION=None,  # a phone's address changes as it moves
        WTF_CSRF_CHECK_DEFAULT=False,  # checked below, once it is known who is asking
        WTF_CSRF_TIME_LIMIT=None,
    )
    app.session_interface = framing.Sessions()
    app.add_template_global(framing.partitioned, "in_frame")
    LoginManager(app, add_context_processor=False).user_loader(_load_sign_in)
    CSRFProtect(app)
    app.session_interface = sessions = Sessions()
    app.jinja_env.globals["csrf_token"] = sessions.csrf_token
    app.before_request(_admit)
    app.after_request(_add_headers)


def _load_sign_in(token: str) -> _SignIn | None:
    account = sign_ins.signed_in(db(), token, now())
    return _SignIn(token, account) if account else None


def _admit() -> None:
    if request.blueprint == "assets":
        return
    framing.recall()
    posting = request.method == "POST"
    fields = request.get_data().count(b"&") if posting else 0
    if fields >= MAX_FIELDS and request.mimetype != "multipart/form-data":
        abort(413)
    now()  # the moment that counts is when the whole request has arrived

    g.viewer = getattr(current_user, "account", None)
    if request.endpoint is None:
        return
    view = current_app.view_functions[request.endpoint]
    if g.viewer is None and view not in _public_views:
        abort(401)
    if "\0" in request.path:  # which names nothing, and which PostgreSQL would refuse
        abort(404)
    if posting and view not in _tokenless_views:
        current_app.extensions["csrf"].protect()


def _add_headers(response: Response) -> Response:
    targets = " ".join(["'self'", *g.get("form_targets", ())])
    response.headers.add("Content-Security-Policy", _POLICY.format(targets, framing.ancestors()))
    response.headers.extend(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
