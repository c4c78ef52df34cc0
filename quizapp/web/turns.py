"""Has a worker's requests run one after another, unless one of them is slow.

Python runs one thread at a time, and changes thread at every call to SQLite. So requests that
overlap gain nothing, and the one that holds the database's write lock waits behind the others at
each of its statements, while every other worker waits for it.
"""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from quizapp.course.database import Database

PATIENCE_SECONDS = 0.02  # the longest that one request holds up the next


def as_suits(db: Database, app: WSGIApplication) -> WSGIApplication:
    """In turn on SQLite. PostgreSQL has no single write lock, and is waited for more often."""
    if not db.file:
        return app
    in_turn = InTurn(app)
    db.around_commit = in_turn.aside
    return in_turn


class InTurn:
    def __init__(self, app: WSGIApplication, patience: float = PATIENCE_SECONDS) -> None:
        self._app, self._patience = app, patience
        self._queue = threading.Lock()
        self._latest = threading.Lock()  # held until the turn that started last has ended
        self._turns: dict[int, threading.Lock] = {}  # by thread

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        self._take()
        try:
            return self._app(environ, start_response)
        finally:
            self._turns.pop(threading.get_ident()).release()

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Lets the next request run while this one waits for the disk."""
        if turn := self._turns.pop(threading.get_ident(), None):
            turn.release()
        try:
            yield
        finally:
            if turn:
                self._take()

    def _take(self) -> None:
        turn = self._turns[threading.get_ident()] = threading.Lock()
        turn.acquire()
        with self._queue:
            self._latest.acquire(timeout=self._patience)
            self._latest = turn
