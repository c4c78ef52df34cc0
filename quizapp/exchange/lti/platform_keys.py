"""A platform's public keys. They are kept in the database, so that a launch waits for no fetch."""

import logging
import threading
import time
from datetime import datetime, timedelta
from typing import Any

import jwt
import requests

from quizapp.course.database import Database
from quizapp.course.lms import platforms
from quizapp.course.lms.platforms import Platform
from quizapp.course.refusals import Refused
from quizapp.exchange.lti.connector import Session

WAIT_SECONDS = 3
MAX_BYTES = 256 * 1024
STALE = timedelta(hours=1)
PAUSE = timedelta(seconds=10)  # between fetches, however many launches name an unknown key

_log = logging.getLogger(__name__)


def signing_key(db: Database, platform: Platform, kid: object, now: datetime) -> jwt.PyJWK:
    """Only a key that has never been seen is waited for."""
    keys, asked_at = platforms.public_keys(db, platform)
    if key := _named(keys, kid):
        stale = asked_at is None or asked_at <= now - STALE
        if stale and platforms.claim_fetch(db, platform, STALE, now):
            threading.Thread(target=_refresh, args=(db, platform), daemon=True).start()
        return key
    if platforms.claim_fetch(db, platform, PAUSE, now):
        keys = fetch(db, platform)
    if key := _named(keys, kid):
        return key
    raise Refused(f"It is signed with a key that {platform.name} is not known to have. Try again.")


def fetch(db: Database, platform: Platform) -> list[dict[str, Any]]:
    """If that fails, the keys that were stored stay."""
    try:
        keys = jwt.PyJWKSet.from_json(_download(platform.keys_url)).keys
        usable = [_public(key) for key in keys if key.key_type == "RSA" and key.key_id]
    except requests.RequestException as error:
        cause = "it could not be reached in time, or its certificate is not trusted"
        if error.response is not None:
            cause = f"it answered {error.response.status_code}"
    except (jwt.PyJWTError, ValueError, AttributeError, TypeError):
        cause = "it did not answer with a key set"
    else:
        if usable:
            platforms.keep_keys(db, platform, usable)
            return usable
        cause = "it lists no RSA key"
    raise Refused(f"The key set URL of {platform.name} gave no keys: {cause}.")


def _download(url: str) -> str:
    body, end = b"", time.monotonic() + WAIT_SECONDS
    with Session(WAIT_SECONDS) as session, session.get(url, stream=True) as response:
        response.raise_for_status()
        for chunk in response.iter_content(1024):
            body += chunk
            if len(body) > MAX_BYTES:
                raise ValueError("too long")
            if time.monotonic() > end:
                raise requests.Timeout
    return body.decode()


def _public(key: jwt.PyJWK) -> dict[str, Any]:
    return {**jwt.algorithms.RSAAlgorithm.to_jwk(key.key, as_dict=True), "kid": key.key_id}


def _named(keys: list[dict[str, Any]], kid: object) -> jwt.PyJWK | None:
    return next((jwt.PyJWK(key, "RS256") for key in keys if key["kid"] == kid), None)


def _refresh(db: Database, platform: Platform) -> None:
    try:
        fetch(db, platform)
    except Refused as failure:
        _log.error("%s", failure)
