"""Reads the roles that a launch or a roster gives somebody."""

from quizapp.course.lms.launches import LmsRole

_VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
_ADMINISTRATORS = {f"{_VOCABULARY}{of}/person#Administrator" for of in ("institution", "system")}


def role_of(roles: object) -> LmsRole | None:
    """By whole names, and in this course: a lecturer elsewhere may be a student here."""
    held = {role for role in roles if isinstance(role, str)} if isinstance(roles, list) else set()
    here = {role.removeprefix(f"{_VOCABULARY}membership#") for role in held}
    if f"{_VOCABULARY}membership/Instructor#TeachingAssistant" in held:
        return LmsRole.OTHER_STAFF
    if "Instructor" in here:
        return LmsRole.INSTRUCTOR
    if "Learner" in here:
        return LmsRole.LEARNER
    if here & {"ContentDeveloper", "Administrator", *_ADMINISTRATORS}:
        return LmsRole.OTHER_STAFF
    return None
