"""Builds the Flask application."""

import hashlib
import importlib
import os
import pkgutil
from collections.abc import Callable
from typing import Any

from flask import Flask
from werkzeug.routing import BaseConverter

from quizapp import web
from quizapp.course.database import Database
from quizapp.folders import shipped
from quizapp.web import guard, request_log, templating
from quizapp.web.proxy import behind_proxy


class _Id(BaseConverter):
    """A row's id. A number too large for a database's integers names no page."""

    regex = r"[1-9][0-9]{0,8}"

    def to_python(self, value: str) -> int:
        return int(value)


class _Site(Flask):
    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """No view or hook is a coroutine, which Flask would ask of each at every request."""
        return func


def create_app(db: Database, secret: str, *, demo: bool = False) -> Flask:
    app = _Site(__name__, template_folder=shipped("templates"), static_folder=None)
    # Browsers share cookies among ports, so each site on a host needs its own name.
    cookie = "quizapp_" + hashlib.sha256(secret.encode()).hexdigest()[:8]
    app.config.update(SECRET_KEY=secret, SESSION_COOKIE_NAME=cookie, SESSION_COOKIE_SAMESITE="Lax")
    app.extensions["database"] = db
    app.url_map.converters["id"] = _Id

    app.wsgi_app = behind_proxy(app.wsgi_app, {} if demo else os.environ)  # type: ignore[method-assign,assignment]
    request_log.install(app)
    templating.install(app, demo=demo)
    guard.install(app)
    for module in pkgutil.walk_packages(web.__path__, "quizapp.web."):
        if pages := getattr(importlib.import_module(module.name), "pages", None):
            app.register_blueprint(pages)
    return app
