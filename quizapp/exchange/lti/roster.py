"""Fetches a course's students from its platforms' Names and Role Provisioning Services."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from quizapp.course.database import Database
from quizapp.course.lms.launches import LmsRole
from quizapp.course.lms.platforms import get_platform, is_id, origin
from quizapp.course.lms.roster_sync import Member, Source, sources
from quizapp.course.people.accounts import read_email
from quizapp.course.people.courses import Course
from quizapp.course.people.enrolment import MAX_STUDENTS
from quizapp.course.refusals import Refused
from quizapp.course.text import MAX_LENGTH, tidy
from quizapp.exchange.lti.calls import CallFailed, call
from quizapp.exchange.lti.connector import Connector, connector
from quizapp.exchange.lti.roles import role_of
from quizapp.exchange.lti.setup import ROSTER_SCOPE

MAX_SECONDS = 120  # for all the pages of all the courses
MAX_MEMBERS = 2 * MAX_STUDENTS  # in one LMS course, staff and former students included

_HEADERS = {"Accept": "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"}
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"


def fetch(db: Database, course: Course) -> list[Member]:
    """All or nothing: from part of a list, the rest of the class would seem to have left."""
    end = time.monotonic() + MAX_SECONDS
    members: dict[tuple[int, str], Member] = {}
    for source in sources(db, course):
        lms = connector(db, get_platform(db, source.platform_id))
        try:
            with lms.session:
                for listed in _listing(lms, source, end):
                    if member := _student(source, listed):
                        members[member.context_id, member.sub] = member
        except CallFailed as error:
            raise Refused(f"The roster of {source.title} was not fetched. {error}") from None
    return list(members.values())


def _listing(lms: Connector, source: Source, end: float) -> Iterator[dict[str, Any]]:
    if not source.enabled:
        raise CallFailed(f"The site’s administrator has switched {source.platform} off.")
    if not (first := source.memberships_url):
        raise CallFailed(
            "The LMS does not share it. Have its roster service turned on for this tool, "
            "then open the tool from the LMS once more."
        )
    url, seen, count = first, set(), 0
    while url:
        if url in seen or origin(url) != origin(first):  # the token is for this host alone
            raise CallFailed("Its pages lead in a circle, or to another site.")
        if time.monotonic() > end:
            raise CallFailed(f"The LMS took more than {MAX_SECONDS} seconds.")
        seen.add(url)
        response, body = call(lms, ROSTER_SCOPE, url, _HEADERS), None
        with suppress(ValueError):
            body = response.json()
        page = body.get("members") if isinstance(body, dict) else None
        if not isinstance(page, list) or not all(isinstance(each, dict) for each in page):
            raise CallFailed("The LMS’s answer is not a list of members.")
        if (count := count + len(page)) > MAX_MEMBERS:
            raise CallFailed(f"It has more than {MAX_MEMBERS:,} members.")
        yield from page
        url = response.links.get("next", {}).get("url", "")


def _student(source: Source, listed: dict[str, Any]) -> Member | None:
    if role_of(listed.get("roles")) is not LmsRole.LEARNER or _TEST_USER in listed["roles"]:
        return None
    if listed.get("status", "Active") != "Active":
        return None
    sub = str(listed.get("user_id") or "")
    if not is_id(sub):
        raise CallFailed("The LMS lists a student without a usable user ID.")

    def text(key: str) -> str:
        printable = "".join(filter(str.isprintable, " ".join(str(listed.get(key) or "").split())))
        return tidy(printable[:MAX_LENGTH], key, required=False)

    given, surname, email = text("given_name"), text("family_name"), ""
    with suppress(Refused):
        email = read_email(str(listed.get("email") or ""))
    name = text("name") or f"{given} {surname}".strip()
    parts = (given, surname) if given and surname else ("", "")
    return Member(source.context_id, sub, name, *parts, text("lis_person_sourcedid"), email)
