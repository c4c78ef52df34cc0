"""Starts a real server on loopback, and signs in to it."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from flask import Flask, session
from flask.sessions import SecureCookieSessionInterface
from flask_wtf.csrf import generate_csrf

from quizapp.course.people.accounts import Account
from quizapp.web import guard


@dataclass(frozen=True)
class Server:
    """Its memory and CPU time are those of all its processes, as Linux reports them."""

    pid: int
    port: int
    launched: float  # by `time.perf_counter`

    def memory_mib(self) -> float:
        """PSS, which counts a page that processes share once."""
        reports = ((each / "smaps_rollup").read_text() for each in _family(self.pid))
        return sum(int(re.findall(r"\nPss: +(\d+)", each)[0]) for each in reports) / 1024

    def cpu_seconds(self) -> float:
        ticks = sum(int(each) for member in _family(self.pid) for each in _stat(member)[11:13])
        return ticks / os.sysconf("SC_CLK_TCK")


@contextmanager
def running(module: str, *arguments: str) -> Iterator[Server]:
    """A server that announces its address in its first line."""
    command, launched = [sys.executable, "-m", module, *arguments], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            port = int(re.findall(r"http://\S+:(\d+)", server.stdout.readline())[0])
            yield Server(server.pid, port, launched)
        finally:
            server.terminate()


@contextmanager
def serving(module: str, *arguments: str) -> Iterator[int]:
    """Just its port."""
    with running(module, *arguments) as server:
        yield server.port


def _family(pid: int) -> Iterator[Path]:
    """The process and its descendants, as their folders in /proc."""
    yield Path(f"/proc/{pid}")
    for other in Path("/proc").glob("[0-9]*"):
        with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
            if int(_stat(other)[1]) == pid:
                yield from _family(int(other.name))


def _stat(process: Path) -> list[str]:
    """The fields after its name."""
    return (process / "stat").read_text().rpartition(")")[2].split()


def signed_in(app: Flask, account: Account) -> tuple[str, dict[str, str]]:
    """A cookie and its CSRF field, with no password to hash."""
    with app.test_request_context():
        guard.sign_in(account)
        form = {"csrf_token": generate_csrf()}
        return cookie_of(app, dict(session)), form


def cookie_of(app: Flask, contents: dict[str, object]) -> str:
    serializer = SecureCookieSessionInterface().get_signing_serializer(app)
    assert serializer
    return f"{app.config['SESSION_COOKIE_NAME']}={serializer.dumps(contents)}"
