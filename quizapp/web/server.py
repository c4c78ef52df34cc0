"""Runs the site on granian."""

import errno
import gc
import logging
import multiprocessing
import os
import socket
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from wsgiref.types import WSGIApplication

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from quizapp.course.database import Database
from quizapp.course.site import Site
from quizapp.errors import QuizappError
from quizapp.web.log import log_settings, log_thread_fault
from quizapp.web.traffic import Traffic
from quizapp.web.turns import InTurn

# In each worker, started as needed. They only receive requests, which then queue for their turn.
THREADS = 2048
POSTGRES_LANES = 2  # so that a worker is not idle while a database on another machine answers
YOUNG_OBJECTS = 20_000  # between collections of garbage; at the default of 700, each page has one
# Left to itself, glibc keeps a heap for each thread, and in each the 19 MiB of a password's hash.
_ALLOCATOR = {
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # in large pages, a hash takes a third less time
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(4 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(4 << 20),
}

Loader = Callable[[], WSGIApplication]  # called in each worker


@dataclass(frozen=True)
class Address:
    ip: str
    port: int

    @property
    def reachable_ip(self) -> str:
        """One that this machine can connect to, when the server listens on all."""
        return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.ip, self.ip)

    @property
    def url(self) -> str:
        ip = self.reachable_ip
        return f"http://[{ip}]:{self.port}" if ":" in ip else f"http://{ip}:{self.port}"


def free_address(host: str, port: int) -> Address:
    """Checks by binding, as granian would silently share a port with another of its kind."""
    try:
        family, *_, where = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        with socket.socket(family) as probe:
            if sys.platform != "win32":  # where this would allow binding a port in use
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(where)
            return Address(*probe.getsockname()[:2])
    except UnicodeError:
        raise QuizappError(f"{host!r} is not a host name") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise QuizappError(f"port {port} is in use; choose another with --port") from None
        raise QuizappError(f"cannot listen on {host} port {port}: {error.strerror}") from None


def site_loader(site: Site, *, demo: bool = False) -> Loader:
    return partial(_load_site, site, demo)


def serve(load: Loader, address: Address, workers: int, on_ready: Callable[[], None]) -> None:
    """Serves until Ctrl-C or SIGTERM. `on_ready` is called once connections are accepted."""
    os.environ.update(_ALLOCATOR | os.environ)  # for the workers to inherit
    server = Granian(
        "quizapp",
        address=address.ip,
        port=address.port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,  # in HTTP/2, nothing need say that a body is still to come
        workers=workers,
        blocking_threads=THREADS,
        backlog=8192,
        log_level=LogLevels.error,
        log_dictconfig=log_settings(os.environ),
        respawn_failed_workers=True,
        workers_kill_timeout=5,
    )
    threading.Thread(target=_announce, args=(address, on_ready), daemon=True).start()
    server.serve(target_loader=partial(_start_worker, load), wrap_loader=False)
    logging.getLogger(__name__).info("Stopped")


def _announce(address: Address, on_ready: Callable[[], None]) -> None:
    while True:
        try:
            socket.create_connection((address.reachable_ip, address.port), timeout=1).close()
        except OSError:
            time.sleep(0.02)
        else:
            logging.getLogger(__name__).info(
                "Started quizapp %s at %s", version("quizapp"), address.url
            )
            return on_ready()


def _start_worker(load: Loader) -> WSGIApplication:
    threading.excepthook = log_thread_fault
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    app = load()
    # What has been loaded stays for good, so the collector need not walk it again and again.
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    return app


def _load_site(site: Site, demo: bool) -> WSGIApplication:
    # Imported here so that the supervising process carries neither Flask nor scipy.
    from quizapp.web import jobs
    from quizapp.web.app import create_app

    db = Database(site.url)
    app = create_app(db, site.secret, demo=demo)
    pages = InTurn(app, 1 if db.file else POSTGRES_LANES)
    traffic = Traffic(pages, passwords=InTurn(app, patience=1), uploads=InTurn(app, patience=0.2))
    jobs.start(app, db, traffic)
    return traffic


def _exit_with_parent() -> None:
    """A worker that outlived a killed server would hold its port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
