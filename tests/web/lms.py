"""An LMS on loopback, whose launches and checks are lti1p3platform's."""

from functools import cache
from types import SimpleNamespace

from cryptography.hazmat.primitives.serialization import load_pem_private_key
from flask import Flask, render_template_string, request
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration

ROLE = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER, INSTRUCTOR = f"{ROLE}membership#Learner", f"{ROLE}membership#Instructor"
CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"

_PAGE = '<!doctype html><html lang="en"><title>LMS</title><link rel="icon" href="data:,">'
_FRAME = """<body style="margin: 0"><iframe title="Tool" src="{{ url }}"
    style="width: 100%; height: 98vh; border: 0"></iframe>"""
_FORM = """<form method="post" action="{{ launch_url }}">
    <input type="hidden" name="state" value="{{ state }}">
    <input type="hidden" name="id_token" value="{{ id_token }}">
    <button>Go on</button></form><script>document.forms[0].submit()</script>"""


@cache
def key_pair(_number):
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem(True, None).decode(), key.export_to_pem().decode()


class _Registration(Registration):
    """Parses its private key once. The library does so twice for each signature."""

    def get_kid(self):
        return self.get_jwks()[0]["kid"]

    def get_platform_private_key(self):
        return _parsed(self._platform_private_key)


@cache
def _parsed(pem):
    return load_pem_private_key(pem.encode(), None)


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class Lms(LTI1P3PlatformConfAbstract):
    def init_platform_config(self):
        self._registration = _Registration().set_client_id("client-1").set_deployment_id("1:a")
        self.use_key(0)
        self.visits, self.items, self.fetches, self.down = [], [], 0, False
        self.app = Flask(__name__)
        self.app.get("/mod/lti/certs.php")(self._keys)
        self.app.get("/mod/lti/auth.php")(self._authenticate)
        self.app.get("/course/<int:visit>")(self._course)
        self.app.post("/return")(self._take_items)

    def get_registration_by_params(self):
        return self._registration

    def use_key(self, number):
        private, public = key_pair(number)
        self._registration.set_platform_private_key(private).set_platform_public_key(public)

    def meet(self, url, tool):
        self.url = url
        self._registration.set_iss(url).set_oidc_login_url(f"{tool}/lti/login")
        self._registration.set_launch_url(f"{tool}/lti/launch")
        self._registration.set_deeplink_launch_url(f"{tool}/lti/launch")
        self._registration.set_tool_key_set_url(f"{tool}/lti/keys")

    @property
    def form(self):
        """What an administrator types to register it as a Moodle."""
        return {
            "name": "Moodle",
            "origins": self.url,
            "client_id": "client-1",
            "deployments": "1:a",
        }

    def visit(self, sub, *roles, **details):
        """The number of a click on a link."""
        self.visits.append({"sub": sub, "roles": list(roles or [LEARNER]), **details})
        return len(self.visits) - 1

    def login_url(self, visit):
        login = _Login(None, self)
        login.set_lti_message_hint(str(visit))
        return login.initiate_login(self.visits[visit]["sub"])

    def answer(self, query):
        """The fields that it has the browser post to the tool."""
        visit = self.visits[int(query["lti_message_hint"])]
        assert query["login_hint"] == visit["sub"]
        assert query["redirect_uri"] == self._registration.get_launch_url()
        fixed = [query[name] for name in ("scope", "response_type", "response_mode", "prompt")]
        assert fixed == ["openid", "id_token", "form_post", "none"]
        launch = _Launch(SimpleNamespace(get_data=query), self)
        launch.set_user_data(visit["sub"], visit["roles"], visit.get("name"), visit.get("email"))
        launch.set_launch_context_claim(visit.get("context", "c1"), None, "Statistics II", "ST2")
        launch.set_nrps(f"{self.url}/members")
        if visit.get("deep"):
            launch.set_dl(f"{self.url}/return", extra_data="echo me")
        else:
            launch.set_resource_link_claim(visit.get("link", "l1"), title="Homework")
            launch.set_custom_parameters_claim(visit.get("custom", {}))
            launch.set_ags(f"{self.url}/items", f"{self.url}/items/1")
        launch.set_extra_claims(visit.get("claims", {}))
        launch.set_id_token_expiration(visit.get("lifetime", 300))
        return launch.lti_launch()

    def _keys(self):
        self.fetches += 1
        return ("Down", 503) if self.down else self.get_jwks()

    def _authenticate(self):
        return render_template_string(_PAGE + _FORM, **self.answer(request.args))

    def _course(self, visit):
        return render_template_string(_PAGE + _FRAME, url=self.login_url(visit))

    def _take_items(self):
        self.items += self.validate_deeplinking_resp(request.form)
        return _PAGE + "<p>The LMS has the link.</p>"
