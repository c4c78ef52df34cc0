"""The learning management systems that an administrator has registered."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import Row, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.text import tidy

MAX_ID = 255  # LTI's own limit
MAX_URL = 2000
MAX_DEPLOYMENTS = 1000
MAX_ORIGINS = 10

_HOST = re.compile(r"[a-z0-9.-]+(:[0-9]{1,5})?")  # nothing that could end a header's directive


@dataclass(frozen=True)
class Platform:
    id: int
    name: str
    issuer: str
    client_id: str
    deployments: tuple[str, ...]
    origins: tuple[str, ...]
    login_url: str
    token_url: str
    keys_url: str
    enabled: bool


def platforms(db: Database) -> list[Platform]:
    with db.read() as connection:
        return [_platform(row) for row in connection.execute(select(t.lti_platform).order_by("id"))]


def get_platform(db: Database, platform_id: int) -> Platform:
    with db.read() as connection:
        row = connection.execute(select(t.lti_platform).filter_by(id=platform_id)).first()
    if row is None:
        raise NotFound
    return _platform(row)


def register(db: Database, form: Mapping[str, str], old: Platform | None = None) -> Platform:
    """Adds a platform, or changes `old`."""
    values = _read(form)
    if old and old.issuer != values["issuer"]:
        raise Refused("People are known by this issuer. Register another LMS instead.", "issuer")
    change = update(t.lti_platform).filter_by(id=old.id) if old else insert(t.lti_platform)
    if old and old.keys_url != values["keys_url"]:
        values |= {"public_keys": [], "keys_asked_at": None}
    try:
        with db.write() as connection:
            return _platform(connection.execute(change.returning(t.lti_platform), values).one())
    except IntegrityError:
        raise Refused("This issuer and client ID are registered already.", "client_id") from None


def switch(db: Database, platform: Platform, *, enabled: bool) -> None:
    """Switching it off also signs out everybody whom it may have signed in."""
    theirs = select(t.lti_person.c.account_id).filter_by(platform_id=platform.id)
    with db.write() as connection:
        connection.execute(update(t.lti_platform).filter_by(id=platform.id).values(enabled=enabled))
        if not enabled:
            connection.execute(delete(t.lti_launch).filter_by(platform_id=platform.id))
            connection.execute(delete(t.sign_in).where(t.sign_in.c.account_id.in_(theirs)))


def public_keys(db: Database, platform: Platform) -> tuple[list[dict[str, Any]], datetime | None]:
    """Its keys as last fetched, and when they were last asked for."""
    query = select(*t.lti_platform.c["public_keys", "keys_asked_at"]).filter_by(id=platform.id)
    with db.read() as connection:
        keys, asked_at = connection.execute(query).one()
    return keys, asked_at


def claim_fetch(db: Database, platform: Platform, pause: timedelta, now: datetime) -> bool:
    """Whether to fetch its keys. Of all the workers that ask within `pause`, one is told to."""
    asked_at = t.lti_platform.c.keys_asked_at
    due = update(t.lti_platform).filter_by(id=platform.id)
    due = due.where(asked_at.is_(None) | (asked_at <= now - pause))
    with db.write() as connection:
        return bool(connection.execute(due.values(keys_asked_at=now)).rowcount)


def keep_keys(db: Database, platform: Platform, keys: list[dict[str, Any]]) -> None:
    same = update(t.lti_platform).filter_by(id=platform.id, keys_url=platform.keys_url)
    with db.write() as connection:
        connection.execute(same.values(public_keys=keys))


def is_id(text: str) -> bool:
    """Whether it can be an LMS's name for a user, a course, a link or this site."""
    return 0 < len(text) <= MAX_ID and text.isprintable()


def origin(url: str) -> str | None:
    """The scheme and host of an address that may be trusted: HTTPS, or on this machine."""
    with suppress(ValueError):
        parts = urlsplit(url)
        host = parts.netloc.lower()
        local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1")
        plain = len(url) <= MAX_URL and url.isprintable() and " " not in url
        if (parts.scheme == "https" or local) and plain and _HOST.fullmatch(host):
            return f"{parts.scheme}://{host}"
    return None


def _read(form: Mapping[str, str]) -> dict[str, object]:
    def listed(field: str, most: int) -> list[str]:
        found = list(dict.fromkeys(form.get(field, "").replace(",", " ").split()))
        if len(found) > most:
            raise Refused(f"List at most {most:,}.", field)
        return found

    values: dict[str, object] = {"name": tidy(form.get("name", ""), "name")}
    sites = [one if "://" in one else f"https://{one}" for one in listed("origins", MAX_ORIGINS)]
    values["origins"] = [origin(_url(one, "origins")) for one in sites or [""]]
    values["client_id"] = _id(form.get("client_id", ""), "client_id")
    values["deployments"] = [
        _id(one, "deployments") for one in listed("deployments", MAX_DEPLOYMENTS)
    ]
    for field in ("issuer", "login_url", "token_url", "keys_url"):
        values[field] = _url(form.get(field, ""), field)
    return values


def _id(typed: str, field: str) -> str:
    text = typed.strip()
    if not is_id(text):
        raise Refused(f"Paste this from the LMS. It has 1 to {MAX_ID} characters.", field)
    return text


def _url(typed: str, field: str) -> str:
    if origin(typed.strip()) is None:
        raise Refused("Give an address that starts with https://.", field)
    return typed.strip()


def _platform(row: Row[*tuple[Any, ...]]) -> Platform:
    lists = tuple(row.deployments), tuple(row.origins)
    urls = row.login_url, row.token_url, row.keys_url
    return Platform(row.id, row.name, row.issuer, row.client_id, *lists, *urls, row.enabled)
