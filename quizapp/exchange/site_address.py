"""Reads the address at which students open the site."""

from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from quizapp.errors import QuizappError


def site_url(environment: Mapping[str, str]) -> str | None:
    url = environment.get("QUIZAPP_SITE_URL", "").strip().rstrip("/")
    with suppress(ValueError):
        parts = urlsplit(url)
        if not url:
            return None
        more = parts.username or parts.path or parts.query or parts.fragment
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not more:
            return f"{parts.scheme}://{parts.netloc}"
    raise QuizappError("QUIZAPP_SITE_URL must look like https://quiz.example.edu, with no path")


def site_url_for(feature: str, environment: Mapping[str, str]) -> str:
    """For a feature that cannot work without it."""
    url = site_url(environment)
    if url is None:
        raise QuizappError(
            f"{feature} needs QUIZAPP_SITE_URL, the address at which students open the site"
        )
    return url
