"""What the gradebook says that an LMS assignment should hold, for each of the LMS's users."""

from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection, bindparam, func, select

from quizapp.course import tables as t
from quizapp.course.grades.adjustments import Kind
from quizapp.course.grades.scores import scores
from quizapp.course.grades.totals import Scheme
from quizapp.course.people.courses import Course, Role
from quizapp.course.problem_sets import sets
from quizapp.course.problem_sets.deadlines import Timing
from quizapp.course.problem_sets.timings import timing_of, with_timing


@dataclass(frozen=True)
class Owed:
    hundredths: int | None = None  # none if they have no score, or are excused
    out_of: int | None = None
    submitted_at: datetime | None = None
    hidden: bool = False
    look_at: datetime | None = None  # when the clock alone may release it


_WHO = t.membership.c.account_id
_WHERE = (
    select(*t.course.c["id", "title", "code", "zone", "join_code"], t.lti_link.c.set_id)
    .select_from(t.lti_link.join(t.lti_context).join(t.course))
    .where(t.lti_link.c.id == bindparam("link"))
)
_WHOLE_SET = (
    select(*t.adjustment.c["account_id", "kind"])
    .filter_by(set_id=bindparam("set"), item_id=None)
    .order_by(t.adjustment.c.id)
)
_LAST_SUBMITTED = (
    select(func.max(t.submission.c.submitted_at))
    .join_from(t.variant, t.submission)
    .where(t.variant.c.attempt_id == t.attempt.c.id)
)
_SEATS = with_timing(
    select(t.lti_member.c.sub, _WHO, _LAST_SUBMITTED.scalar_subquery().label("submitted_at"))
    .add_columns(t.problem_set.c.published)
    .select_from(t.lti_link.join(t.problem_set))
    .join(t.lti_member, t.lti_member.c.context_id == t.lti_link.c.context_id)
    .join(
        t.membership,
        (t.membership.c.course_id == t.problem_set.c.course_id)
        & (t.lti_member.c.account_id == _WHO),
    )
    .outerjoin(
        t.attempt, (t.attempt.c.set_id == t.problem_set.c.id) & (t.attempt.c.account_id == _WHO)
    )
    .where(t.lti_link.c.id == bindparam("link"))
    .where(t.membership.c.role == Role.STUDENT, t.membership.c.removed_at.is_(None)),
    _WHO,
)


def owed(connection: Connection, link_id: int, now: datetime) -> dict[str, Owed]:
    """By `sub`, for the enrolled students whom the link's LMS course is known to have."""
    if (where := connection.execute(_WHERE, {"link": link_id}).first()) is None:
        return {}
    *course, set_id = where
    scheme = Scheme([sets.load_set(connection, set_id)], (), now)
    found = scores(connection, Course(*course), scheme)
    # Of a student's adjustments, the newest stands.
    whole = {row.account_id: row.kind for row in connection.execute(_WHOLE_SET, {"set": set_id})}
    # Read after the scores, so that none is judged by a policy older than itself.
    seats = connection.execute(_SEATS, {"link": link_id})

    result = {}
    for seat in seats:
        theirs, timing = found[seat.account_id], timing_of(seat)
        points, earned = scheme.points.get(set_id), theirs.earned.get(set_id)
        if earned is None or not points or set_id in theirs.excused:
            result[seat.sub] = Owed()
            continue
        if timing.attempt_id is None and whole.get(seat.account_id) == Kind.OVERRIDE:
            timing = replace(timing, finished_at=now)  # done on paper, as on their own page
        hidden = timing.being_marked(now) or not (seat.published and timing.shows_verdicts(now))
        result[seat.sub] = Owed(
            int(earned * 100),
            int(points * 100),
            seat.submitted_at,
            hidden,
            _next_moment(timing, now) if hidden else None,
        )
    return result


def _next_moment(timing: Timing, now: datetime) -> datetime | None:
    moments = timing.deadline.ends_at, timing.release_at
    return min((at for at in moments if at and at >= now), default=None)
