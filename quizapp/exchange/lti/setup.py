"""What Canvas and Moodle have to be told about this site, and it about them."""

import json
from urllib.parse import urlsplit

SPEC = "https://purl.imsglobal.org/spec/"
SCORE_SCOPE = f"{SPEC}lti-ags/scope/score"
ROSTER_SCOPE = f"{SPEC}lti-nrps/scope/contextmembership.readonly"

_SCOPES = [SCORE_SCOPE, f"{SPEC}lti-ags/scope/lineitem.readonly", ROSTER_SCOPE]


def usual_addresses(kind: str, address: str) -> dict[str, str]:
    """An LMS's issuer and URLs, from the address at which people open it."""
    if kind == "canvas":  # as Instructure hosts it
        return {
            "issuer": "https://canvas.instructure.com",
            "login_url": "https://sso.canvaslms.com/api/lti/authorize_redirect",
            "token_url": "https://sso.canvaslms.com/login/oauth2/token",
            "keys_url": "https://sso.canvaslms.com/api/lti/security/jwks",
        }
    if kind == "moodle":
        root = (address if "://" in address else f"https://{address}").rstrip("/")
        return {
            "issuer": root,
            "login_url": f"{root}/mod/lti/auth.php",
            "token_url": f"{root}/mod/lti/token.php",
            "keys_url": f"{root}/mod/lti/certs.php",
        }
    return {}


def canvas_key(login_url: str, launch_url: str, keys_url: str) -> str:
    """The JSON of a developer key."""
    picker = {
        "message_type": "LtiDeepLinkingRequest",
        "target_link_uri": launch_url,
        "selection_width": 800,
        "selection_height": 640,
    }
    places = [{"placement": name, **picker} for name in ("assignment_selection", "link_selection")]
    canvas = {
        "platform": "canvas.instructure.com",
        "domain": urlsplit(launch_url).netloc,
        "privacy_level": "public",
        "settings": {"text": "quizapp", "placements": places},
    }
    key = {
        "title": "quizapp",
        "description": "Auto-graded exercises in statistical inference",
        "oidc_initiation_url": login_url,
        "target_link_uri": launch_url,
        "public_jwk_url": keys_url,
        "scopes": _SCOPES,
        "custom_fields": {"login": "$Canvas.user.loginId"},
        "extensions": [canvas],
    }
    return json.dumps(key, indent=2)
