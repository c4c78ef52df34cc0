"""Flask's signed cookie and Flask-WTF's token, with each signature worked out once in a process.

Whether a sign-in still stands is no part of this: the database is asked at every request.
"""

import time
from collections.abc import Mapping
from copy import deepcopy
from functools import lru_cache
from typing import Any

from flask import Flask, Request, Response, session
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface, SessionMixin
from flask_wtf.csrf import generate_csrf
from itsdangerous import BadSignature

MOST_KEPT = 4096  # browsers that a process remembers
MOST_KEPT_LENGTH = 500  # of a token and its sites; a padded token passes too


class RememberedSessions(SecureCookieSessionInterface):
    def __init__(self) -> None:
        self._verified = lru_cache(MOST_KEPT)(self._verify)
        self._signed = lru_cache(MOST_KEPT)(lambda _secret: generate_csrf())
        self._passed = lru_cache(MOST_KEPT)(lambda protect, *_grounds: protect())

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession:
        try:
            contents, expiry = self._verified(app, request.cookies[self.get_cookie_name(app)])
        except (KeyError, BadSignature):
            return self.session_class()
        if time.time() > expiry:
            return self.session_class()
        return self.session_class(
            {key: each if type(each) is str else deepcopy(each) for key, each in contents.items()}
        )

    def save_session(self, app: Flask, session: SessionMixin, response: Response) -> None:
        if self.should_set_cookie(app, session):
            super().save_session(app, session, response)
        elif session.accessed:
            response.headers.add("Vary", "Cookie")

    def csrf_token(self) -> str:
        """The session's secret, signed. It has no time limit, so one signing serves every page."""
        secret = session.get("csrf_token")
        token: str = self._signed(secret) if secret else generate_csrf()
        return token

    def check_csrf(self, app: Flask, request: Request) -> None:
        """Flask-WTF's check, unless it has passed before on all the same grounds."""
        protect, token = app.extensions["csrf"].protect, request.form.get("csrf_token", "")
        sites = (
            (request.host, *(request.referrer or "").split("/")[:3]) if request.is_secure else ()
        )
        if token and sum(map(len, (token, *sites))) <= MOST_KEPT_LENGTH:
            self._passed(protect, session.get("csrf_token"), token, sites)
        else:
            protect()

    def _verify(self, app: Flask, cookie: str) -> tuple[Mapping[str, Any], float]:
        serializer = self.get_signing_serializer(app)
        assert serializer
        contents, signed_at = serializer.loads(cookie, return_timestamp=True)
        return contents, (signed_at + app.permanent_session_lifetime).timestamp()
