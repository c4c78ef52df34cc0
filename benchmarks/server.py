"""Starts a real server on loopback, and signs in to it."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from flask import Flask, session
from flask.sessions import SecureCookieSessionInterface
from flask_wtf.csrf import generate_csrf

from quizapp.course.accounts import Account
from quizapp.web import guard


@contextmanager
def serving(module: str, *arguments: str) -> Iterator[int]:
    """The port of a server, which announces its address in its first line."""
    command = [sys.executable, "-m", module, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield int(re.findall(r"http://\S+:(\d+)", server.stdout.readline())[0])
        finally:
            server.terminate()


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
