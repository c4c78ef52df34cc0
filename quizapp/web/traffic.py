"""Admits a worker's requests a few at a time, and tells work that can wait when to.

A request with a password spends its time queueing to be hashed. It takes none of the places, so a
class that signs in at once holds up nobody who is already working.
"""

import re
import threading
import time
from collections import deque
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

AT_ONCE = 4  # so that one wait for the disk or the database holds up nobody else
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
        self._places = _Places(AT_ONCE)
        self._ended = deque([-1.0] * BUSY_PER_SECOND, maxlen=BUSY_PER_SECOND)  # when, oldest first

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["REQUEST_METHOD"] == "POST" and _WITH_PASSWORD.search(environ["PATH_INFO"]):
            return self._app(environ, start_response)
        with self._places:
            environ[_BUSY] = time.monotonic() - self._ended[0] < 1
            try:
                return self._admitted(environ, start_response)
            finally:
                self._ended.append(time.monotonic())

    def give_way(self) -> None:
        """Returns in a lull between requests, or after a short wait for one."""
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        while (now := time.monotonic()) < deadline:
            if self._places.free == AT_ONCE and now - self._ended[-1] >= LULL_SECONDS:
                return
            time.sleep(LULL_SECONDS)


class _Places:
    """First come, first served. A semaphore would let newcomers overtake for ever."""

    def __init__(self, count: int) -> None:
        self.free = count
        self._waiting: deque[threading.Lock] = deque()
        self._counting = threading.Lock()

    def __enter__(self) -> None:
        with self._counting:
            if self.free:
                self.free -= 1
                return
            self._waiting.append(called := threading.Lock())
            called.acquire()
        called.acquire()

    def __exit__(self, *_error: object) -> None:
        with self._counting:
            if self._waiting:
                self._waiting.popleft().release()
            else:
                self.free += 1
