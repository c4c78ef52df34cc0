"""Tells the LMS outbox that scores may have changed. Call in the transaction of the change."""

from sqlalchemy import ColumnElement, Connection, Exists, bindparam, exists, insert, select

from quizapp.course import tables as t

_TAKES_SCORES = t.lti_link.c.line_item_url.is_not(None)
_LINKS = select(t.lti_link.c.id).where(_TAKES_SCORES)
_OF_SET = insert(t.score_change).from_select(
    ["link_id"], _LINKS.where(t.lti_link.c.set_id == bindparam("set"))
)
_OF_COURSE = insert(t.score_change).from_select(
    ["link_id"], _LINKS.join(t.lti_context).where(t.lti_context.c.course_id == bindparam("course"))
)


def note_set(connection: Connection, set_id: int) -> None:
    connection.execute(_OF_SET, {"set": set_id})


def note_course(connection: Connection, course_id: int) -> None:
    connection.execute(_OF_COURSE, {"course": course_id})


def is_linked(set_id: ColumnElement[int]) -> Exists:
    """Rides on a query that a hot path makes anyway, so that a set with no link costs no other."""
    return exists().where(t.lti_link.c.set_id == set_id, _TAKES_SCORES)
