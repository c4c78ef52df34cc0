"""Loads what students' pages need as a worker starts, so that no crowd has to wait for it."""

import time
from collections.abc import Callable

from flask import Flask

from quizapp.engine import bank, lessons
from quizapp.engine.variant import draw
from quizapp.web.sheet import Sheet

DELAY_SECONDS = 0.5  # for any request that was waiting while the worker started
_TEMPLATES = (
    *("base.html", "accounts/sign_in.html", "grades/parts.html"),
    *(f"macros/{name}.html" for name in ("attempt", "courses", "forms", "sheet", "site")),
    *(f"problems/{name}.html" for name in ("actions", "result", "work")),
    *(f"sets/{name}.html" for name in ("finish", "start", "studying")),
)


def warm_up(app: Flask, give_way: Callable[[], None]) -> None:
    time.sleep(DELAY_SECONDS)
    for name in _TEMPLATES:
        give_way()
        app.jinja_env.get_template(name)
    lessons.entries()
    Sheet.of(draw(bank.load("t-test"), 0))
