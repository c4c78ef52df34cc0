"""Has one thread serve a worker's requests in order, and replaces it when a request is slow.

Python runs one thread at a time, and changes thread at every call to the database. So requests
that overlap gain little, and one that holds SQLite's write lock would wait behind the others at
each of its statements. Handing over from thread to thread also loses the processor's caches.
"""

import math
import threading
import time
from collections.abc import Iterable
from queue import SimpleQueue
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

PATIENCE_SECONDS = 0.04  # a request holds up the next for once or twice this, at most
MOST_AT_ONCE = 6  # requests being served, slow ones included

_Reply = SimpleQueue[Iterable[bytes] | BaseException]
_Line = SimpleQueue[tuple[WSGIEnvironment, StartResponse, _Reply]]


class InTurn:
    """With several `lanes`, one request can be served while another waits for the network."""

    def __init__(
        self, app: WSGIApplication, lanes: int = 1, patience: float = PATIENCE_SECONDS
    ) -> None:
        self._line: _Line = SimpleQueue()
        self._app, self._seats = app, threading.Semaphore(MOST_AT_ONCE - lanes)
        self._clerks = [_Clerk(app, self._line, self._seats) for _ in range(lanes)]
        threading.Thread(target=self._keep_moving, args=(patience,), daemon=True).start()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        reply: _Reply = SimpleQueue()
        self._line.put((environ, start_response, reply))
        if isinstance(outcome := reply.get(), BaseException):
            raise outcome
        return outcome

    def _keep_moving(self, patience: float) -> None:
        while True:
            time.sleep(patience)
            all_slow = max(each.since for each in self._clerks) < time.monotonic() - patience
            if all_slow and not self._line.empty() and self._seats.acquire(blocking=False):
                self._clerks.pop(0).relieved = True
                self._clerks.append(_Clerk(self._app, self._line, self._seats))


class _Clerk(threading.Thread):
    def __init__(self, app: WSGIApplication, line: _Line, seats: threading.Semaphore) -> None:
        super().__init__(daemon=True)
        self._app, self._line, self._seats = app, line, seats
        self.since, self.relieved = math.inf, False  # when it took the request that it is serving
        self.start()

    def run(self) -> None:
        while not self.relieved:
            self._serve(*self._line.get())
        self._seats.release()

    def _serve(self, environ: WSGIEnvironment, start: StartResponse, reply: _Reply) -> None:
        self.since = time.monotonic()
        try:
            reply.put(self._app(environ, start))
        except BaseException as error:
            reply.put(error)
        self.since = math.inf
