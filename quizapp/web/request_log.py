"""Logs requests that fail or are slow and, if asked, all of them.

A path or a query can hold a one-time link or a join code. So a request is named by its route, with
only the ids of rows filled in.
"""

import logging
import re
import time
from collections.abc import Iterable, Iterator
from typing import Any

from flask import Flask, Response, g, request

from quizapp.web.log import ACCESS

SLOW_SECONDS = 1

_log, _access = logging.getLogger(__name__), logging.getLogger(ACCESS)


def install(app: Flask) -> None:
    app.before_request(_start)
    app.after_request(_finish)
    app.log_exception = _fault  # type: ignore[method-assign]  # Flask's own gives the path


def _start() -> None:
    g.started = time.monotonic()


def _finish(response: Response) -> Response:
    seconds = time.monotonic() - g.get("started", time.monotonic())
    slow = seconds >= SLOW_SECONDS
    if slow or _access.isEnabledFor(logging.INFO):
        line = f"{request.remote_addr} {_route()} {response.status_code} {seconds * 1000:.0f} ms"
        if slow:
            _log.warning("Slow: %s", line)
        else:
            _access.info("%s", line)
    if response.is_streamed:
        response.response = _watched(response.response, _route())
    return response


def _fault(*_: object, **_named: object) -> None:
    _log.exception("%s failed", _route())


def _watched(pieces: Iterable[Any], route: str) -> Iterator[Any]:
    """A download can fail after Flask has let go of it, and granian would log the whole error."""
    try:
        yield from pieces
    except Exception:
        _log.exception("%s failed part-way", route)
        raise RuntimeError("a download was cut short") from None


def _route() -> str:
    if request.url_rule is None:
        return f"{request.method} (no such page)"
    values = request.view_args or {}
    path = re.sub(r"<id:(\w+)>", lambda name: str(values[name[1]]), request.url_rule.rule)
    return f"{request.method} {path}"
