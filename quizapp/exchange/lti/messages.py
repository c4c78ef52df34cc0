"""Checks and reads a platform's signed launch, and signs the answer to deep linking."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

import jwt
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.exception import LtiException
from pylti1p3.lineitem import LineItem
from pylti1p3.message_validators.deep_link import DeepLinkMessageValidator
from pylti1p3.message_validators.resource_message import ResourceMessageValidator

from quizapp.course.database import Database
from quizapp.course.lms.launches import Launch, Message
from quizapp.course.lms.platforms import Platform, is_id, origin
from quizapp.course.people.accounts import read_email
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.refusals import Refused
from quizapp.course.text import MAX_LENGTH, tidy
from quizapp.exchange.lti.connector import registration
from quizapp.exchange.lti.platform_keys import signing_key
from quizapp.exchange.lti.roles import role_of
from quizapp.exchange.lti.setup import SCORE_SCOPE, SPEC

LEEWAY_SECONDS = 60
MAX_TOKEN = 64 * 1024

_CLOCKS = "If this keeps happening, the clock of the LMS or of this site is wrong."
_FAULTS: dict[type[jwt.PyJWTError], str] = {
    jwt.ExpiredSignatureError: f"It has expired. {_CLOCKS}",
    jwt.ImmatureSignatureError: f"It is dated in the future. {_CLOCKS}",
    jwt.InvalidSignatureError: "Its signature is wrong.",
    jwt.InvalidAlgorithmError: "It is not signed with RS256.",
    jwt.InvalidAudienceError: "It is meant for another client ID.",
    jwt.InvalidIssuerError: "It comes from another issuer.",
}


def verify(db: Database, platform: Platform, token: str, nonce: str, now: datetime) -> Message:
    """The library's own launch has no leeway, no `azp` check and reusable nonces, so is unused."""
    if len(token) > MAX_TOKEN or not token.isascii():
        raise Refused("It is not a signed LTI message.")
    try:
        claims = jwt.decode(
            token,
            signing_key(db, platform, jwt.get_unverified_header(token).get("kid"), now).key,
            algorithms=["RS256"],
            audience=platform.client_id,
            issuer=[platform.issuer],
            leeway=LEEWAY_SECONDS,
            options={"require": ["exp", "iat", "nonce"]},
        )
    except jwt.PyJWTError as error:
        raise Refused(_FAULTS.get(type(error), "It is not a signed LTI message.")) from None

    shared = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
    if claims.get("azp", None if shared else platform.client_id) != platform.client_id:
        raise Refused(_FAULTS[jwt.InvalidAudienceError])
    if claims["nonce"] != nonce:
        raise Refused("It answers another request than this browser’s.")
    deployment = _id(claims.get(f"{SPEC}lti/claim/deployment_id"), "deployment")
    if deployment not in platform.deployments:
        raise Refused(
            f"The deployment ID {deployment} is not registered. "
            f"This site’s administrator can add it to {platform.name}."
        )
    return _read(claims, deployment, _is_deep_linking(claims))


def deep_link(db: Database, launch: Launch, problem_set: ProblemSet, alias: str, url: str) -> str:
    """The token that makes an assignment of a set."""
    settings: Any = launch.message.deep_linking
    resource = DeepLinkResource().set_url(url).set_title(problem_set.title)
    resource.set_custom_params({"quizapp_set": alias, "quizapp_title": problem_set.title})
    if problem_set.points:
        item = LineItem().set_score_maximum(float(problem_set.points))
        resource.set_lineitem(item.set_label(problem_set.title))
    link = DeepLink(registration(db, launch.platform), launch.message.deployment, settings)
    answer = {k: v for k, v in link.get_message_jwt([resource]).items() if v is not None}
    return str(link.encode_jwt(answer))  # type: ignore[no-untyped-call]


def _is_deep_linking(claims: Mapping[str, Any]) -> bool:
    for kind in (ResourceMessageValidator(), DeepLinkMessageValidator()):
        if kind.can_validate(claims):
            try:
                kind.validate(claims)
            except LtiException as error:
                raise Refused(f"It is not a whole LTI 1.3 message. {error}.") from None
            except AttributeError:  # a claim that should be an object
                break
            return isinstance(kind, DeepLinkMessageValidator)
    raise Refused("It neither opens a link nor asks for one.")


def _read(claims: Mapping[str, Any], deployment: str, deep: bool) -> Message:
    def claim(name: str) -> dict[str, Any]:
        value = claims.get(SPEC + name)
        return value if isinstance(value, dict) else {}

    context, custom = claim("lti/claim/context"), claim("lti/claim/custom")
    link, grades = claim("lti/claim/resource_link"), claim("lti-ags/claim/endpoint")
    settings = claim("lti-dl/claim/deep_linking_settings")
    if deep and not _url(settings.get("deep_link_return_url")):
        raise Refused("It gives no HTTPS address to return to.")
    if (role := role_of(claims[f"{SPEC}lti/claim/roles"])) is None:
        raise Refused("Only the course’s students and staff can open it, not observers or guests.")
    given, surname = _text(claims.get("given_name")), _text(claims.get("family_name"))
    may_score = isinstance(grades.get("scope"), list) and SCORE_SCOPE in grades["scope"]
    roster = claim("lti-nrps/claim/namesroleservice")
    return Message(
        deployment=deployment,
        sub=_id(claims["sub"], "user"),
        role=role,
        name=_text(claims.get("name")) or _text(f"{given} {surname}"),
        given_name=given if surname else "",
        surname=surname,
        email=_email(claims.get("email")),
        login=_filled(claim("lti/claim/ext").get("user_username")) or _filled(custom.get("login")),
        student_id=_filled(claim("lti/claim/lis").get("person_sourcedid")),
        context_id=_id(context.get("id"), "course"),
        context_title=_text(context.get("title")) or _text(context.get("label")) or "Untitled",
        context_label=_text(context.get("label")),
        memberships_url=_url(roster.get("context_memberships_url")),
        link_id="" if deep else _id(link.get("id"), "link"),
        link_title=_text(link.get("title")),
        line_item_url=_url(grades.get("lineitem")) if may_score else "",
        set_id=_text(custom.get("quizapp_set")),
        set_title=_text(custom.get("quizapp_title")),
        deep_linking=settings if deep else None,
    )


def _id(value: object, what: str) -> str:
    text = str(value) if isinstance(value, str | int) else ""
    if not is_id(text):
        raise Refused(f"It names no {what}. Open quizapp from a link inside a course.")
    return text


def _text(value: object) -> str:
    """Nobody is turned away for a long or odd name."""
    with suppress(Refused):
        if isinstance(value, str | int):
            return tidy(str(value)[:MAX_LENGTH], "", required=False)
    return ""


def _filled(value: object) -> str:
    """A variable that the LMS could not fill in arrives as its name, the same for everybody."""
    text = _text(value)
    return "" if text.startswith("$") else text


def _email(value: object) -> str:
    with suppress(Refused):
        return read_email(_text(value))
    return ""


def _url(value: object) -> str:
    return value if isinstance(value, str) and origin(value) else ""
