"""Which ways in this site offers, and who has signed on but has no account yet."""

import os
from dataclasses import asdict
from datetime import timedelta
from typing import TYPE_CHECKING

from flask import Blueprint, current_app, session
from flask.blueprints import BlueprintSetupState

from quizapp.course.people.accounts import Identity
from quizapp.course.people.identities import Arrival
from quizapp.course.refusals import Refused
from quizapp.exchange.sign_on_settings import configured_sign_on, takes_passwords
from quizapp.web.context import now

if TYPE_CHECKING:
    from quizapp.exchange.openid import Provider

pages = Blueprint("ways_in", __name__)

ARRIVAL_LIFETIME = timedelta(minutes=15)


@pages.record_once
def _install(state: BlueprintSetupState) -> None:
    templates = state.app.jinja_env.globals
    environment = {} if templates["demo"] else dict(os.environ)
    settings, passwords = configured_sign_on(environment), takes_passwords(environment)
    state.app.extensions.update(sign_on=None, passwords=passwords)
    templates.update(SIGN_ON=settings, PASSWORDS=passwords, arrival=arrival)
    if settings:
        from quizapp.exchange.openid import Provider

        state.app.extensions["sign_on"] = Provider(settings)


def has_sign_on() -> bool:
    return current_app.extensions["sign_on"] is not None


def has_passwords() -> bool:
    return bool(current_app.extensions["passwords"])


def provider() -> "Provider":
    found: Provider | None = current_app.extensions["sign_on"]
    if found is None:
        raise Refused("This site is not set up for single sign-on.")
    return found


def require_passwords() -> None:
    if not has_passwords():
        raise Refused(f"This site takes no passwords. Sign in with {provider().settings.name}.")


def hold(person: Arrival) -> None:
    """Remembers them in their browser's signed cookie, until any sign-in clears it."""
    session["arrival"] = {**asdict(person), "until": (now() + ARRIVAL_LIFETIME).timestamp()}


def arrival() -> Arrival | None:
    held = session.get("arrival") if has_sign_on() else None
    if held is None or held["until"] <= now().timestamp():
        return None
    return Arrival(Identity(**held["identity"]), held["name"], held["field"], held["value"])


def require_arrival() -> Arrival:
    if person := arrival():
        return person
    raise Refused(f"That took too long. Sign in with {provider().settings.name} again.")
