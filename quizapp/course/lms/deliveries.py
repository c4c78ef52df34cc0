"""For staff: what has become of their students' scores in each LMS assignment."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from sqlalchemy import Connection, exists, func, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.lms import outbox
from quizapp.course.lms.outbox import State
from quizapp.course.people import audit
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Staff, enrolled
from quizapp.course.points import as_points
from quizapp.course.refusals import NotFound


@dataclass(frozen=True)
class Assignment:
    id: int  # the link's
    context_id: int
    set_title: str
    title: str  # in the LMS
    lms_course: str
    platform: str
    enabled: bool
    takes_scores: bool
    behind: bool  # the newest changes are yet to be queued


@dataclass(frozen=True)
class Tally:
    sent: int
    waiting: int
    failed: int  # whether or not they will be tried again
    hidden: int


@dataclass(frozen=True)
class Overview:
    assignments: list[tuple[Assignment, Tally]]
    unknown: list[Student]  # to the LMS, so that no score of theirs can be sent


@dataclass(frozen=True)
class Delivery:
    student: Student
    points: Decimal | None  # none clears the LMS's score
    out_of: Decimal | None
    state: State
    why: str | None
    tried_at: datetime | None
    next_try_at: datetime | None


_LINK, _SCORE, _MEMBER = t.lti_link.c, t.lms_score.c, t.lti_member.c
_ASSIGNMENTS = (
    select(_LINK.id, _LINK.context_id, t.problem_set.c.title, _LINK.title, t.lti_context.c.title)
    .add_columns(*t.lti_platform.c["name", "enabled"], _LINK.line_item_url.is_not(None))
    .add_columns(
        t.score_feed.c.line_item_url.is_distinct_from(_LINK.line_item_url)
        | exists().where(t.score_change.c.link_id == _LINK.id)
    )
    .select_from(t.lti_link.join(t.lti_context).join(t.lti_platform).outerjoin(t.score_feed))
    .join(t.problem_set, t.problem_set.c.id == _LINK.set_id)
    .order_by(t.problem_set.c.due_at.nulls_last(), _LINK.set_id, _LINK.id)
)
_SCORES = t.lms_score.join(t.lti_link).join(
    t.lti_member, (_MEMBER.context_id == _LINK.context_id) & (_MEMBER.sub == _SCORE.sub)
)
_SENT, _WAITING, _HIDDEN = (
    func.count().filter(_SCORE.state == state, _SCORE.why.is_(None))
    for state in (State.SENT, State.WAITING, State.HIDDEN)
)
# Grouped by link alone, which is the order of the table's key, so nothing is sorted.
_TALLIES = (
    select(_SCORE.link_id, _SENT, _WAITING, func.count(_SCORE.why), _HIDDEN)
    .select_from(_SCORES)
    .group_by(_SCORE.link_id)
)
_ORDER = State.REFUSED, State.WAITING, State.HIDDEN, State.SENT


def overview(db: Database, staff: Staff) -> Overview:
    students = enrolled(db, staff)
    contexts = select(t.lti_context.c.id).filter_by(course_id=staff.course.id)
    links = select(_LINK.id).where(_LINK.context_id.in_(contexts)).correlate(None)
    counts = _TALLIES.where(_SCORE.link_id.in_(links))
    if staff.sections:
        counts = counts.where(_MEMBER.account_id.in_([one.account_id for one in students]))
    with db.read() as connection:
        assignments = _assignments(connection, staff)
        members = select(_MEMBER.account_id).where(_MEMBER.context_id.in_(contexts))
        known = set(connection.scalars(members))
        found = {link_id: Tally(*counted) for link_id, *counted in connection.execute(counts)}
    return Overview(
        [(each, found.get(each.id, Tally(0, 0, 0, 0))) for each in assignments],
        [one for one in students if one.account_id not in known],
    )


def assignment(db: Database, staff: Staff, link_id: int) -> Assignment:
    with db.read() as connection:
        for each in _assignments(connection, staff):
            if each.id == link_id:
                return each
    raise NotFound


def deliveries(db: Database, staff: Staff, of: Assignment) -> list[Delivery]:
    """Failures first, and then by name."""
    query = select(_MEMBER.account_id, t.lms_score).select_from(_SCORES)
    with db.read() as connection:
        stored = connection.execute(query.where(_LINK.id == of.id, _SCORE.state != State.IDLE))
        rows = {row.account_id: row for row in stored}
    found = [
        Delivery(
            student,
            None if row.hundredths is None else as_points(row.hundredths),
            None if row.out_of is None else as_points(row.out_of),
            State(row.state),
            row.why,
            row.stamp,
            row.send_at,
        )
        for student in enrolled(db, staff)
        if (row := rows.get(student.account_id))
    ]
    return sorted(found, key=lambda each: (each.why is None, _ORDER.index(each.state)))


def send_again(db: Database, staff: Staff, of: Assignment, now: datetime, *, sent_too: bool) -> int:
    """Queues their students' failed scores, or all, and says how many."""
    theirs = {student.account_id for student in enrolled(db, staff)}
    members = select(_MEMBER.sub, _MEMBER.account_id).filter_by(context_id=of.context_id)
    with db.write() as connection:
        subs = [sub for sub, account_id in connection.execute(members) if account_id in theirs]
        if count := outbox.requeue(connection, of.id, subs, sent_too=sent_too, now=now):
            action = f"Queued scores on {of.set_title} to be sent to {of.platform} again: {count}."
            audit.record(connection, staff, action, now)
    return count


def _assignments(connection: Connection, staff: Staff) -> list[Assignment]:
    rows = connection.execute(_ASSIGNMENTS.where(t.lti_context.c.course_id == staff.course.id))
    return [Assignment(*row) for row in rows]
