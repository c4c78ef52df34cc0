"""Notes when each request arrived, before it queues, and tells work that can wait when to.

A request with a password spends its time being hashed, and an upload in arriving. Each kind has a
queue of its own, so that pages wait for neither.
"""

import io
import re
import time
from collections import deque
from collections.abc import Iterable
from datetime import UTC, datetime
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

BUSY_PER_SECOND = 20  # requests to one worker
LULL_SECONDS = 0.01  # with no request, after which a job may take its next step
LONGEST_WAIT_SECONDS = 0.2  # for a lull, so that a job advances under any load
MOST_BYTES_AHEAD = 128 * 1024  # a longer body is read in its turn, so a queue holds little memory

_WITH_PASSWORD = re.compile(r"/(sign-in|join/[^/]+|welcome/[^/]+)")
_ARRIVED, _BUSY = "quizapp.arrived", "quizapp.busy"


def arrival(environ: WSGIEnvironment) -> datetime | None:
    """When the whole request had arrived, unless its body is still to be read."""
    return environ.get(_ARRIVED)


def is_busy(environ: WSGIEnvironment) -> bool:
    """Whether this request had better leave to a job what a job can do."""
    return bool(environ.get(_BUSY))


class Traffic:
    def __init__(
        self, pages: WSGIApplication, passwords: WSGIApplication, uploads: WSGIApplication
    ) -> None:
        self._pages, self._passwords, self._uploads = pages, passwords, uploads
        self._unanswered: dict[int, datetime] = {}  # since when
        self._ended = deque([-1.0] * BUSY_PER_SECOND, maxlen=BUSY_PER_SECOND)  # when, oldest first

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not _read_ahead(environ):
            return self._uploads(environ, start_response)
        now = environ[_ARRIVED] = datetime.now(UTC)
        if environ["REQUEST_METHOD"] == "POST" and _WITH_PASSWORD.fullmatch(environ["PATH_INFO"]):
            return self._passwords(environ, start_response)
        environ[_BUSY] = time.monotonic() - self._ended[0] < 1
        self._unanswered[id(environ)] = now
        try:
            return self._pages(environ, start_response)
        finally:
            self._ended.append(time.monotonic())
            del self._unanswered[id(environ)]

    def answered_until(self) -> datetime:
        """Every request that had arrived before this moment has been answered."""
        return min(self._unanswered.copy().values(), default=datetime.now(UTC))

    def give_way(self) -> None:
        """Returns in a lull between requests, or after a short wait for one."""
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        while (now := time.monotonic()) < deadline:
            if not self._unanswered and now - self._ended[-1] >= LULL_SECONDS:
                return
            time.sleep(LULL_SECONDS)


def _read_ahead(environ: WSGIEnvironment) -> bool:
    """Whether the request is now whole. A slow phone thus holds up nobody's turn."""
    length = int(environ.get("CONTENT_LENGTH") or 0)
    if length > MOST_BYTES_AHEAD or "HTTP_TRANSFER_ENCODING" in environ:
        return False
    if length:
        environ["wsgi.input"] = io.BytesIO(environ["wsgi.input"].read(length))
    return True
