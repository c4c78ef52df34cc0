import pytest

from quizapp.errors import QuizappError
from quizapp.exchange import sign_on_settings
from quizapp.exchange.sign_on_claims import arrival_from
from quizapp.exchange.sign_on_settings import configured_sign_on, takes_passwords

GOOD = {
    "QUIZAPP_SITE_URL": "https://quiz.example.edu/",
    "QUIZAPP_OIDC_ISSUER": "https://login.example.edu",
    "QUIZAPP_OIDC_CLIENT_ID": "quizapp",
    "QUIZAPP_OIDC_CLIENT_SECRET": "hush",
}
TOKEN = {"iss": "https://login.example.edu", "sub": "1"}


def test_by_default_there_are_only_passwords():
    assert configured_sign_on({"QUIZAPP_OIDC_ISSUER": " "}) is None and takes_passwords({})


@pytest.mark.parametrize("ending", ["", "/ ", "/.well-known/openid-configuration"])
def test_an_issuer_is_read_as_people_paste_it(ending):
    settings = configured_sign_on(GOOD | {"QUIZAPP_OIDC_ISSUER": TOKEN["iss"] + ending})
    assert settings.discovery_url == "https://login.example.edu/.well-known/openid-configuration"
    assert settings.redirect_url == "https://quiz.example.edu/sign-on/return"
    assert "hush" not in repr(settings)


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        *((name, "", name) for name in GOOD),
        ("QUIZAPP_OIDC_ISSUER", "http://login.example.edu", "QUIZAPP_OIDC_ISSUER"),
        ("QUIZAPP_OIDC_ISSUER", "https://[", "QUIZAPP_OIDC_ISSUER"),
        ("QUIZAPP_OIDC_CLAIM", "uid", "QUIZAPP_OIDC_MATCH"),
        ("QUIZAPP_OIDC_MATCH", "name", "QUIZAPP_OIDC_MATCH"),
        ("QUIZAPP_OIDC_SCOPE", "email", "QUIZAPP_OIDC_SCOPE is not"),
    ],
)
def test_a_bad_setting_is_named(name, value, named):
    with pytest.raises(QuizappError, match=named):
        configured_sign_on(GOOD | {name: value})


def test_passwords_go_off_only_with_another_way_in():
    assert not takes_passwords(GOOD | {"QUIZAPP_PASSWORDS": " Off"})
    for environment in ({"QUIZAPP_PASSWORDS": "off"}, GOOD | {"QUIZAPP_PASSWORDS": "never"}):
        with pytest.raises(QuizappError, match="QUIZAPP_PASSWORDS"):
            takes_passwords(environment)


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(sign_on_settings, "find_spec", lambda _: None)
    with pytest.raises(QuizappError, match=r"\.\[sso\]"):
        configured_sign_on(GOOD)


@pytest.mark.parametrize(
    ("token", "userinfo", "believed"),
    [
        ({"email": "a@x.org", "email_verified": True}, {}, "a@x.org"),
        ({"email": ["a@x.org"], "email_verified": "true"}, {}, "a@x.org"),
        ({"email": "a@x.org", "email_verified": "false"}, {}, ""),
        ({"email": "a@x.org"}, {"email": "b@x.org", "email_verified": True}, "b@x.org"),
        ({"email_verified": True}, {"email": "b@x.org"}, ""),
        ({"email": "a@Example.edu"}, {}, "a@Example.edu"),
        ({"email": "a@notexample.edu"}, {}, ""),
        ({"email": "a@example.edu", "email_verified": False}, {}, ""),
        ({"email": ["a@example.edu", "b@example.edu"]}, {}, ""),
        ({"email": "a\0@example.edu"}, {}, ""),
    ],
)
def test_an_address_is_believed_only_if_verified_or_in_a_named_domain(token, userinfo, believed):
    settings = configured_sign_on(GOOD | {"QUIZAPP_OIDC_DOMAINS": "@example.edu, other.edu"})
    assert arrival_from(settings, TOKEN | token, userinfo).value == believed
