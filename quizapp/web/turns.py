"""Has a worker's requests run one after another, unless one of them is slow.

Python runs one thread at a time, and changes thread at every call to SQLite. So requests that
overlap gain nothing, and the one that holds the database's write lock waits behind the others at
each of its statements, while every other worker waits for it.
"""

import threading
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

PATIENCE_SECONDS = 0.02  # the longest that one request holds up the next


class InTurn:
    def __init__(self, app: WSGIApplication, patience: float = PATIENCE_SECONDS) -> None:
        self._app, self._patience = app, patience
        self._queue = threading.Lock()
        self._latest = threading.Lock()  # held until the request that started last has ended

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        running = threading.Lock()
        with running:
            with self._queue:
                self._latest.acquire(timeout=self._patience)
                self._latest = running
            return self._app(environ, start_response)
