"""Reads the settings of single sign-on, and whether passwords are taken."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from urllib.parse import urlsplit

from quizapp.errors import QuizappError
from quizapp.exchange.site_address import site_url_for

_DISCOVERY = "/.well-known/openid-configuration"
_PREFIX = "QUIZAPP_OIDC_"
_NAMES = ("ISSUER", "CLIENT_ID", "CLIENT_SECRET", "NAME", "CLAIM", "MATCH", "SCOPES", "DOMAINS")
_MATCHES = {"email": "email", "username": "login", "student_id": "student_id"}


@dataclass(frozen=True)
class SignOn:
    site_url: str
    issuer: str  # without any closing slash
    client_id: str
    client_secret: str = field(repr=False)
    name: str  # completes "Sign in with"
    claim: str
    roster_field: str
    scopes: str
    domains: frozenset[str]  # whose addresses count as verified if the provider does not say

    @property
    def discovery_url(self) -> str:
        return self.issuer + _DISCOVERY

    @property
    def redirect_url(self) -> str:
        return f"{self.site_url}/sign-on/return"


def configured_sign_on(environment: Mapping[str, str]) -> SignOn | None:
    """None unless a provider is named. Settings that cannot work are an error."""
    given = {
        name.removeprefix(_PREFIX): value.strip()
        for name, value in environment.items()
        if name.startswith(_PREFIX) and value.strip()
    }
    if not given:
        return None
    if unknown := sorted(given.keys() - _NAMES):
        raise QuizappError(f"{_PREFIX}{unknown[0]} is not a setting; use {', '.join(_NAMES)}")
    for name in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET"):
        if name not in given:
            raise QuizappError(f"single sign-on needs {_PREFIX}{name}, from your provider")
    issuer = given["ISSUER"].rstrip("/").removesuffix(_DISCOVERY)
    if not is_private(issuer) or "?" in issuer or "#" in issuer:
        raise QuizappError(f"{_PREFIX}ISSUER must look like https://login.example.edu")
    site = site_url_for("single sign-on", environment)
    claim = given.get("CLAIM", "email")
    match = given.get("MATCH", "email" if claim == "email" else "").lower()
    if match not in _MATCHES:
        raise QuizappError(
            f"{_PREFIX}MATCH must be email, username or student_id: "
            f"the part of the roster that holds the claim {claim!r}"
        )
    scopes = ["openid", *_words(given.get("SCOPES", "email profile"))]
    domains = frozenset(word.lstrip("@") for word in _words(given.get("DOMAINS", "").lower()))
    if not (find_spec("authlib") and find_spec("requests")):
        raise QuizappError('single sign-on needs an extra: pip install ".[sso]" in the clone')
    return SignOn(
        site,
        issuer,
        given["CLIENT_ID"],
        given["CLIENT_SECRET"],
        given.get("NAME", "your university account"),
        claim,
        _MATCHES[match],
        " ".join(dict.fromkeys(scopes)),
        domains,
    )


def takes_passwords(environment: Mapping[str, str]) -> bool:
    setting = environment.get("QUIZAPP_PASSWORDS", "").strip().lower() or "on"
    if setting not in ("on", "off"):
        raise QuizappError("QUIZAPP_PASSWORDS must be on or off")
    if setting == "off" and configured_sign_on(environment) is None:
        raise QuizappError(f"QUIZAPP_PASSWORDS=off needs single sign-on: set {_PREFIX}ISSUER")
    return setting == "on"


def is_private(url: object) -> bool:
    """Whether what is sent there is encrypted, or never leaves this machine."""
    try:
        parts = urlsplit(str(url))
    except ValueError:
        return False
    local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    return local or (parts.scheme == "https" and bool(parts.hostname))


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()
