"""What a provider's claims say about somebody, and how much of it is believed."""

from collections.abc import Mapping
from typing import Any

from quizapp.course.people.accounts import Identity
from quizapp.course.people.identities import Arrival
from quizapp.course.people.trips import ProviderFailed
from quizapp.course.refusals import Refused
from quizapp.course.text import MAX_LENGTH, tidy
from quizapp.exchange.sign_on_settings import SignOn

Claims = Mapping[str, Any]


def lacks_details(settings: SignOn, token: Claims) -> bool:
    """Some providers keep all but the subject for their UserInfo endpoint."""
    return not (_matched(settings, token) and _name(token))


def arrival_from(settings: SignOn, token: Claims, userinfo: Claims) -> Arrival:
    subject = token["sub"]
    if not (isinstance(subject, str) and 0 < len(subject) <= 255 and subject.isprintable()):
        raise ProviderFailed("its ID token has no usable subject")
    # Each is read alone, so that one's `email_verified` never vouches for the other's address.
    value = _matched(settings, token) or _matched(settings, userinfo)
    claims = {**userinfo, **token}
    label = value or _text(claims, "email") or _text(claims, "preferred_username")
    name = _name(claims) or label or "Unnamed"
    identity = Identity(token["iss"], subject, label or name)
    return Arrival(identity, name, settings.roster_field, value)


def _matched(settings: SignOn, claims: Claims) -> str:
    value = _text(claims, settings.claim)
    if settings.claim != "email":
        return value
    verified = claims.get("email_verified")
    if verified is None:
        return value if value.rpartition("@")[2].lower() in settings.domains else ""
    return value if verified is True or verified == "true" else ""


def _name(claims: Claims) -> str:
    parts = f"{_text(claims, 'given_name')} {_text(claims, 'family_name')}"
    return _text(claims, "name") or parts.strip()[:MAX_LENGTH]


def _text(claims: Claims, name: str) -> str:
    """Empty unless the claim is one short text or whole number, which may be in a list."""
    value = claims.get(name)
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    try:
        return tidy(str(value), name) if type(value) in (str, int) else ""
    except Refused:
        return ""
