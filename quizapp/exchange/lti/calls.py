"""One call to a platform's score or roster service, with any failure put into words."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import requests
from pylti1p3.exception import LtiServiceException

from quizapp.errors import QuizappError
from quizapp.exchange.lti.connector import Connector

_MAX_QUOTED = 200


class CallFailed(QuizappError):
    def __init__(self, why: str, response: requests.Response | None = None) -> None:
        super().__init__(why)
        self.response = response  # the service's own, if it was reached


def call(
    lms: Connector, scope: str, url: str, headers: Mapping[str, str], body: str | None = None
) -> requests.Response:
    """A GET, or with a body a POST. A token that the platform has withdrawn is renewed once."""

    def send() -> requests.Response:
        signed = {**headers, "Authorization": f"Bearer {_token(lms, scope)}"}
        method = "POST" if body else "GET"
        # A redirect would turn a POST into a GET, whose success would pass for the score's.
        return lms.session.request(method, url, data=body, headers=signed, allow_redirects=False)

    try:
        if (response := send()).status_code == 401:
            lms.forget_tokens()
            response = send()
    except requests.Timeout:
        raise CallFailed("The LMS did not answer in time.") from None
    except requests.exceptions.SSLError:
        raise CallFailed("The LMS’s HTTPS certificate could not be verified.") from None
    except requests.exceptions.InvalidURL:
        raise CallFailed("The LMS gave an address that is not a valid HTTPS one.") from None
    except requests.RequestException:
        raise CallFailed("The LMS could not be reached.") from None
    if response.status_code >= 300:
        raise CallFailed(f"The LMS answered {_quoted(response)}.", response)
    return response


def _token(lms: Connector, scope: str) -> str:
    try:
        return lms.get_access_token([scope])
    except LtiServiceException as error:
        status, answer = error.response.status_code, _quoted(error.response)
    except (KeyError, TypeError):
        status, answer = 200, "no token in its answer"
    advice = "" if status >= 429 else " Ask the site’s administrator to check its registration."
    raise CallFailed(f"The LMS gave no access token ({answer}).{advice}")


def _quoted(response: requests.Response) -> str:
    """The status, with the reason from wherever Canvas, Moodle or OAuth puts it."""
    said: Any = None
    with suppress(ValueError):
        said = response.json()
    while isinstance(said, dict | list) and said:
        keys = ("errors", "message", "reason", "error_description", "error")
        said = said[0] if isinstance(said, list) else next(filter(None, map(said.get, keys)), None)
    words = "".join(filter(str.isprintable, str(said or response.reason or "")[:_MAX_QUOTED]))
    return f"{response.status_code}: {words.rstrip('.')}" if words else str(response.status_code)
