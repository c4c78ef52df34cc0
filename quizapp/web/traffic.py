"""Watches a worker's requests, and tells work that can wait when to.

A request with a password spends its time being hashed, or queueing to be. It takes no turn, so the
requests behind it do not wait for it.
"""

import re
import time
from collections import deque
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

BUSY_PER_SECOND = 20  # requests to one worker
LULL_SECONDS = 0.003  # with no request, after which a job may take its next step
LONGEST_WAIT_SECONDS = 0.02  # for a lull, so that a job advances under any load

_WITH_PASSWORD = re.compile(r"/(sign-in|join/[^/]+|welcome/[^/]+)$")
_BUSY = "quizapp.busy"


def is_busy(environ: WSGIEnvironment) -> bool:
    """Whether this request had better leave to a job what a job can do."""
    return bool(environ.get(_BUSY))


class Traffic:
    def __init__(self, app: WSGIApplication, admitted: WSGIApplication | None = None) -> None:
        self._app, self._admitted = app, admitted or app
        self._running: set[int] = set()
        self._ended = deque([-1.0] * BUSY_PER_SECOND, maxlen=BUSY_PER_SECOND)  # when, oldest first

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["REQUEST_METHOD"] == "POST" and _WITH_PASSWORD.search(environ["PATH_INFO"]):
            return self._app(environ, start_response)
        environ[_BUSY] = time.monotonic() - self._ended[0] < 1
        self._running.add(id(environ))
        try:
            return self._admitted(environ, start_response)
        finally:
            self._ended.append(time.monotonic())
            self._running.remove(id(environ))

    def give_way(self) -> None:
        """Returns in a lull between requests, or after a short wait for one."""
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        while (now := time.monotonic()) < deadline:
            if not self._running and now - self._ended[-1] >= LULL_SECONDS:
                return
            time.sleep(LULL_SECONDS)
