"""Talks to an OpenID Connect provider, through Authlib. Imported only where one is configured."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import (
    BaseApp,
    FrameworkIntegration,
    OAuth2Mixin,
    OpenIDMixin,
)
from authlib.integrations.requests_client import OAuth2Session
from joserfc.errors import JoseError
from requests import RequestException, Response

from quizapp.course.people.identities import Arrival
from quizapp.course.people.trips import Busy, ProviderFailed, Secrets
from quizapp.exchange.sign_on_claims import arrival_from, lacks_details
from quizapp.exchange.sign_on_settings import SignOn, is_private

WAIT_SECONDS = 5  # for each reply of the provider
MAX_CALLS = 2  # at once in a worker, so that its other threads are left for students' pages
KEPT_SECONDS = 3600  # for which the provider's addresses and keys are trusted


class _Client(OAuth2Mixin[Response], OpenIDMixin, BaseApp[Response]):
    client_cls = OAuth2Session


class Provider:
    def __init__(self, settings: SignOn) -> None:
        self.settings = settings
        self._known: _Client | None = None
        self._known_until = 0.0
        self._calls = threading.Semaphore(MAX_CALLS)

    def address(self, secrets: Secrets, *, afresh: bool) -> str:
        """Where to send the browser. With `afresh`, a sign-in at the provider does not count."""
        client = self._fresh_client()
        if client is None:
            with self._calling():
                client = self._discover()
        made = client.create_authorization_url(
            self.settings.redirect_url,
            state=secrets.state,
            nonce=secrets.nonce,
            code_verifier=secrets.verifier,
            **({"prompt": "login"} if afresh else {}),
        )
        return str(made["url"])

    def identify(self, code: str, secrets: Secrets) -> Arrival:
        """Redeems the code that a browser came back with."""
        with self._calling():
            client = self._fresh_client() or self._discover()
            token = client.fetch_access_token(
                self.settings.redirect_url, code=code, code_verifier=secrets.verifier
            )
            claims: Mapping[str, Any] | None = client.parse_id_token(token, secrets.nonce)
            if not claims:
                raise ProviderFailed("it sent no ID token")
            extra: Mapping[str, Any] = {}
            if lacks_details(self.settings, claims) and client.server_metadata.get(
                "userinfo_endpoint"
            ):
                extra = client.userinfo(token={**token, "userinfo": claims})
            return arrival_from(self.settings, claims, extra)

    def _fresh_client(self) -> _Client | None:
        return self._known if time.monotonic() < self._known_until else None

    def _discover(self) -> _Client:
        settings = self.settings
        client = _Client(
            FrameworkIntegration("sign-on"),
            client_id=settings.client_id,
            client_secret=settings.client_secret,
            server_metadata_url=settings.discovery_url,
            client_kwargs={
                "scope": settings.scopes,
                "code_challenge_method": "S256",
                "default_timeout": WAIT_SECONDS,
            },
        )
        metadata = client.load_server_metadata()  # which checks the issuer against the address
        needed = ["authorization_endpoint", "token_endpoint", "jwks_uri"]
        for name in needed + ["userinfo_endpoint"] * ("userinfo_endpoint" in metadata):
            if not is_private(metadata.get(name)):
                raise ProviderFailed(f"QUIZAPP_OIDC_ISSUER's provider has no https {name}")
        methods = metadata.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        if "client_secret_basic" not in methods:
            client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
        self._known, self._known_until = client, time.monotonic() + KEPT_SECONDS
        return client

    @contextmanager
    def _calling(self) -> Iterator[None]:
        if not self._calls.acquire(blocking=False):
            raise Busy
        try:
            yield
        except RequestException as error:
            raise ProviderFailed(f"no good answer from QUIZAPP_OIDC_ISSUER: {error}") from None
        except (AuthlibBaseError, JoseError) as error:
            settings = {
                "invalid_client": "QUIZAPP_OIDC_CLIENT_ID and QUIZAPP_OIDC_CLIENT_SECRET",
                "mismatching_issuer": "QUIZAPP_OIDC_ISSUER",
            }.get(str(error.error))
            raise ProviderFailed(f"{error}; check {settings}" if settings else str(error)) from None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            cause = f"QUIZAPP_OIDC_ISSUER's answer is not OpenID Connect: {error!r}"
            raise ProviderFailed(cause) from None
        finally:
            self._calls.release()
