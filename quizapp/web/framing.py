"""Keeps a session inside an LMS's frame. A browser that no LMS has sent is not affected.

In a frame on another site, a browser withholds the ordinary cookie and may allow a partitioned one.
A launch sets a probe of each kind, and whichever comes back decides which holds the session.
"""

from collections.abc import Sequence

from flask import Flask, current_app, g, request, session
from werkzeug import Response

from quizapp.web.sessions import RememberedSessions

PROBE_SECONDS = 120


class Sessions(RememberedSessions):
    def get_cookie_name(self, app: Flask) -> str:
        return super().get_cookie_name(app) + ("_framed" if partitioned() else "")

    def get_cookie_samesite(self, app: Flask) -> str | None:
        return "None" if partitioned() else super().get_cookie_samesite(app)

    def get_cookie_secure(self, app: Flask) -> bool:
        return partitioned() or request.is_secure

    def get_cookie_partitioned(self, app: Flask) -> bool:
        return partitioned()


def partitioned() -> bool:
    """Whether the session is one that a new tab would not have."""
    return not _came_back("") and _came_back("_framed")


def has_cookies() -> bool:
    return _came_back("") or _came_back("_framed")


def set_probes(response: Response) -> None:
    name = current_app.config["SESSION_COOKIE_NAME"]
    response.set_cookie(
        f"{name}_probe", "1", PROBE_SECONDS, httponly=True, samesite="Lax", secure=request.is_secure
    )
    response.set_cookie(
        f"{name}_framed_probe", "1", PROBE_SECONDS, httponly=True, samesite="None", partitioned=True
    )


def allow(origins: Sequence[str]) -> None:
    """Lets these sites frame this response."""
    g.ancestors = list(origins)


def allow_for_session(origins: Sequence[str]) -> None:
    """Kept in the signed cookie, so that no page needs a query to know."""
    allow(origins)
    session["ancestors"] = g.session_ancestors = g.ancestors


def recall() -> None:
    if origins := session.get("ancestors"):
        g.ancestors = g.session_ancestors = origins


def ancestors() -> str:
    """For the policy of this response. Signing in or out does not end the permission."""
    if g.get("session_ancestors") and "ancestors" not in session:
        session["ancestors"] = g.session_ancestors
    return " ".join(g.get("ancestors") or ["'none'"])


def _came_back(kind: str) -> bool:
    name = current_app.config["SESSION_COOKIE_NAME"] + kind
    return not request.cookies.keys().isdisjoint((name, f"{name}_probe"))
