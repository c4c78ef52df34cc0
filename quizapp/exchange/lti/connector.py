"""Calls to a platform, signed with the site's key."""

import time
from collections.abc import Iterable
from typing import Any

import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from pylti1p3.registration import Registration
from pylti1p3.service_connector import ServiceConnector

from quizapp.course.database import Database
from quizapp.course.lms.platforms import Platform, origin
from quizapp.course.lms.tool_key import KeyPair, tool_key

WAIT_SECONDS = 10
USER_AGENT = "quizapp (LTI 1.3)"  # Canvas refuses a request without one

_SPARE_SECONDS = 60  # a token is renewed this long before it ends
_tokens: dict[tuple[Platform, str], tuple[str, float]] = {}


class Session(requests.Session):
    """Gives up on a silent server, and sends nothing unencrypted, even after a redirect."""

    def __init__(self, wait: float = WAIT_SECONDS) -> None:
        super().__init__()
        self.headers["User-Agent"] = USER_AGENT
        self.max_redirects = 3
        self._wait = wait

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        if origin(request.url or "") is None:
            raise requests.exceptions.InvalidURL("the LMS gave an address that is not HTTPS")
        return super().send(request, **{**options, "timeout": self._wait})


class Connector(ServiceConnector):
    """Keeps tokens by registration. The library's own key is the issuer, which schools share."""

    def __init__(self, platform: Platform, signer: Registration, session: Session) -> None:
        super().__init__(signer, session)
        self.platform, self.session = platform, session

    def forget_tokens(self) -> None:
        """For when the platform answers 401."""
        for key in list(_tokens):
            if key[0] == self.platform:
                _tokens.pop(key, None)

    def _scope_key(self, scopes: Iterable[str]) -> str:
        return " ".join(sorted(scopes))

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, end = _tokens.get((self.platform, scope_key), (None, 0))
        return token if time.monotonic() < end else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        life = float(expires_in or 3600) - _SPARE_SECONDS
        _tokens[self.platform, scope_key] = access_token, time.monotonic() + life


def connector(db: Database, platform: Platform, wait: float = WAIT_SECONDS) -> Connector:
    """Its calls raise `LtiServiceException`, which has the response, or `RequestException`."""
    return Connector(platform, registration(db, platform), Session(wait))


def registration(db: Database, platform: Platform) -> Registration:
    pair = tool_key(db, _new_key)
    return (
        Registration()
        .set_issuer(platform.issuer)
        .set_client_id(platform.client_id)
        .set_auth_token_url(platform.token_url)
        .set_tool_private_key(pair.private_pem)
        .set_tool_public_key(pair.public_pem)
    )


def key_set(db: Database) -> dict[str, object]:
    """The site's public key, as platforms fetch it."""
    return {"keys": [Registration.get_jwk(tool_key(db, _new_key).public_pem)]}


def _new_key() -> KeyPair:
    key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    return KeyPair(private.decode(), public.decode())
