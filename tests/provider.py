"""A real OpenID Connect provider on loopback, which can be made to misbehave."""

import base64
import hashlib
import io
import json
from contextlib import contextmanager
from operator import attrgetter
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit

import oidc_provider_mock
import requests
from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey
from werkzeug import Request, Response

from tests.loopback import serving


class Provider:
    """oidc-provider-mock, behind a check of PKCE, which it lacks."""

    def __init__(self):
        self.app, self.challenges = oidc_provider_mock.app(require_nonce=True), {}
        self.key = RSAKey.generate_key(2048, {"kid": "tests"})
        self.http = requests.Session()
        self.http.trust_env = False
        self.behave()

    def behave(self):
        self.altered = None  # claims to change in ID tokens, which are then signed with `signer`
        self.signer = self.key
        self.replies = {}  # by path, in place of the provider's own

    def settings(self, site):
        return {
            "QUIZAPP_SITE_URL": site,
            "QUIZAPP_OIDC_ISSUER": self.url,
            "QUIZAPP_OIDC_CLIENT_ID": "quizapp",
            "QUIZAPP_OIDC_CLIENT_SECRET": "a secret of the client",
            "QUIZAPP_OIDC_NAME": "Campus ID",
        }

    def register(self, sub, **claims):
        usual = {"name": sub.title(), "email": f"{sub}@example.edu", "email_verified": True}
        claims = {name: value for name, value in (usual | claims).items() if value is not None}
        self.http.put(f"{self.url}/users/{sub}", json=claims).raise_for_status()

    def answer(self, address, **form):
        """The address to which it sends back a browser that fills in its form."""
        return self.http.post(address, form, allow_redirects=False).headers["Location"]

    @Request.application
    def serve(self, request):
        if request.path in self.replies:
            return self.replies[request.path]()
        request.get_data()
        if request.path == "/oauth2/token":
            hashed = hashlib.sha256(request.form.get("code_verifier", "").encode()).digest()
            challenge = base64.urlsafe_b64encode(hashed).rstrip(b"=").decode()
            if self.challenges.get(request.form["code"]) != ("S256", challenge):
                return as_json({"error": "invalid_grant"}, 400)
        environ = {**request.environ, "wsgi.input": io.BytesIO(request.get_data())}
        reply = Response.from_app(self.app, environ, buffered=True)
        for code in parse_qs(urlsplit(reply.location or "").query).get("code", ()):
            asked = request.args
            self.challenges[code] = asked["code_challenge_method"], asked["code_challenge"]
        if self.altered is not None and request.path == "/jwks":
            return as_json(KeySet([self.key]).as_dict(private=False))
        if self.altered is not None and request.path == "/oauth2/token":
            claims = json.loads(
                base64.urlsafe_b64decode(reply.json["id_token"].split(".")[1] + "==")
            )
            claims = {k: v for k, v in (claims | self.altered).items() if v is not None}
            token = jwt.encode({"alg": "RS256", "kid": "tests"}, claims, self.signer)
            return as_json(reply.json | {"id_token": token})
        return reply


def as_json(value, status=200):
    return Response(json.dumps(value), status, mimetype="application/json")


@contextmanager
def running_provider():
    provider = Provider()
    with serving(provider.serve) as server:
        provider.url = f"http://127.0.0.1:{server.port}"
        with _on_todays_authlib(provider):
            yield provider


@contextmanager
def _on_todays_authlib(provider):
    """oidc-provider-mock 0.3.4 uses names that Authlib 1.10 has dropped."""
    moved = {name: property(attrgetter(f"payload.{name}")) for name in ("redirect_uri", "data")}
    signing = {
        "get_client_claims": lambda *_: {"iss": provider.url},
        "resolve_client_private_key": lambda self, _: self.get_jwt_config(None)["key"],
    }
    with (
        patch.multiple(FlaskOAuth2Request, create=True, **moved),
        patch.multiple("oidc_provider_mock._app.OpenIDCode", **signing),
    ):
        yield
