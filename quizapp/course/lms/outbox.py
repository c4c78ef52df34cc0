"""The queue of scores for each LMS assignment, which one worker at a time holds and empties.

A change only says that a link's scores may differ. Its holder compares them with the gradebook,
so the queue has just each student's newest score, whatever changed it and however often.
"""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, exists, insert, select, update
from sqlalchemy.exc import IntegrityError

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.lms.owed import Owed, owed

BATCH = 100
LEASE = timedelta(minutes=2)
PAUSE = timedelta(seconds=30)  # of a link whose LMS is in trouble
LONGEST_WAIT = timedelta(minutes=15)  # of a score, during an outage
REFUSED_WAITS = tuple(timedelta(hours=hours) for hours in (1, 4, 24, 72))

_SECOND = timedelta(seconds=1)
_SECOND_LOOK = timedelta(minutes=1)  # finds work that was being committed as the link was made
_HIDDEN_LOOK = timedelta(minutes=10)  # a classmate's accommodation can move a release
_ROUTINE_LOOK = timedelta(days=1)
_MOST_CHANGES = 10_000  # taken at once


class State(StrEnum):
    WAITING = auto()
    SENT = auto()
    REFUSED = auto()
    HIDDEN = auto()  # from the student, so far
    IDLE = auto()  # there is nothing to send, or nobody to send it for


class LeaseLost(Exception):
    """Another worker has taken the link over, or it was unlinked."""


@dataclass(frozen=True)
class Lease:
    link_id: int
    holder: str
    line_item_url: str


@dataclass(frozen=True)
class Score:
    sub: str
    hundredths: int | None  # none clears the LMS's score
    out_of: int | None
    submitted_at: datetime | None
    refused: bool  # at its last try
    failures: int  # in a row, of that kind
    stamp: datetime


@dataclass(frozen=True)
class Failure:
    why: str
    lasting: bool = False  # somebody probably has to mend it
    pause: timedelta | None = None  # if the trouble is the whole LMS's


_FEED, _LINK, _SCORE = t.score_feed.c, t.lti_link.c, t.lms_score.c
_NOW = bindparam("now", type_=t.Instant)
_DUE = (
    select(_LINK.id, t.lti_context.c.platform_id)
    .select_from(t.lti_link.join(t.lti_context).join(t.lti_platform).outerjoin(t.score_feed))
    .where(t.lti_platform.c.enabled, _LINK.line_item_url.is_not(None))
    .where(_FEED.free_at.is_(None) | (_FEED.free_at <= _NOW))
    .where(
        _FEED.line_item_url.is_distinct_from(_LINK.line_item_url)
        | (_FEED.look_at < _NOW)
        | exists().where(t.score_change.c.link_id == _LINK.id)
        | _LINK.id.in_(select(_SCORE.link_id).where(_SCORE.send_at <= _NOW))
    )
    .order_by(_FEED.free_at.nulls_first())
)
_FOR_NOBODY = (
    select(_SCORE.sub)
    .join_from(t.lms_score, t.lti_link)
    .where(_LINK.id == bindparam("link"), _SCORE.send_at.is_not(None))
    .where(
        ~exists().where(
            t.lti_member.c.context_id == _LINK.context_id, t.lti_member.c.sub == _SCORE.sub
        )
    )
    .limit(1)
)
_FORGET_UNLINKED = delete(t.score_change).where(t.score_change.c.link_id.not_in(select(_LINK.id)))
_CHANGE_SCORE = update(t.lms_score).filter_by(link_id=bindparam("link"), sub=bindparam("who"))


def due_links(db: Database, now: datetime) -> dict[int, int]:
    """The links that have work and no holder, each with its platform, longest waiting first."""
    with db.read() as connection:
        return dict(connection.execute(_DUE, {"now": now}).all())


def take(db: Database, link_id: int, now: datetime) -> Lease | None:
    """None if another worker has it. One that dies holding it is relieved after `LEASE`."""
    held = {"holder": (holder := secrets.token_hex(8)), "free_at": now + LEASE}
    free = update(t.score_feed).where(_FEED.link_id == link_id, _FEED.free_at <= now)
    with suppress(IntegrityError), db.write() as connection:
        if not connection.execute(free, held).rowcount:
            connection.execute(insert(t.score_feed), {"link_id": link_id, "look_at": now, **held})
        url = connection.scalar(select(_LINK.line_item_url).filter_by(id=link_id))
        return Lease(link_id, holder, url) if url else None
    return None


def refresh(db: Database, lease: Lease, now: datetime) -> None:
    """Queues whatever differs from the gradebook, if anything may."""
    link = {"link_id": lease.link_id}
    with db.read() as connection:
        feed = connection.execute(select(t.score_feed).filter_by(**link)).first()
        # Read before the scores, and deleted by id: a change that lands meanwhile is kept.
        noted = select(t.score_change.c.id).filter_by(**link).limit(_MOST_CHANGES)
        changes = connection.scalars(noted).all()
        if feed is None:
            raise LeaseLost
        moved = feed.line_item_url != lease.line_item_url
        disconnected = connection.execute(_FOR_NOBODY, {"link": lease.link_id}).first()
        if not (changes or moved or disconnected or feed.look_at < now):
            return
        wanted = owed(connection, lease.link_id, now)
        held = {row.sub: row for row in connection.execute(select(t.lms_score).filter_by(**link))}

    added, changed = [], []
    for sub in wanted.keys() | held.keys():
        if values := _difference(wanted.get(sub), held.get(sub), moved, now):
            if sub in held:
                changed.append({"link": lease.link_id, "who": sub, **values})
            else:
                added.append({**link, "sub": sub, **values})
    releases = [each.look_at for each in wanted.values() if each.look_at]
    wait = _SECOND_LOOK if moved else _HIDDEN_LOOK if releases else _ROUTINE_LOOK
    look_at = min([now + wait, *releases])
    with _holding(db, lease, look_at=look_at, line_item_url=lease.line_item_url) as connection:
        for statement, rows in (insert(t.lms_score), added), (_CHANGE_SCORE, changed):
            if rows:
                connection.execute(statement, rows)
        connection.execute(delete(t.score_change).where(t.score_change.c.id.in_(changes)))
        if moved:
            connection.execute(_FORGET_UNLINKED)


def claim(db: Database, lease: Lease, now: datetime) -> list[Score]:
    """The next scores to send, each stamped later than any earlier try for its student.

    An LMS refuses an older stamp, so a request that is held up can never undo a newer one.
    Moodle compares stamps in whole seconds.
    """

    def after(last: datetime | None) -> datetime:
        return max(now, last + _SECOND) if last else now

    due = (
        select(*_SCORE["sub", "hundredths", "out_of", "submitted_at", "state", "failures", "stamp"])
        .where(_SCORE.link_id == lease.link_id, _SCORE.send_at <= now)
        .order_by(_SCORE.failures, _SCORE.send_at, _SCORE.sub)
        .limit(BATCH)
    )
    with _holding(db, lease, free_at=now + LEASE) as connection:
        batch = [
            Score(sub, got, out_of, at, state == State.REFUSED, failures, after(last))
            for sub, got, out_of, at, state, failures, last in connection.execute(due)
        ]
        stamps = [{"link": lease.link_id, "who": each.sub, "stamp": each.stamp} for each in batch]
        if stamps:
            connection.execute(_CHANGE_SCORE, stamps)
    return batch


def give_back(
    db: Database, lease: Lease, outcomes: Mapping[Score, Failure | None], now: datetime
) -> None:
    """Records the tries that were made, and ends the lease. The other scores stay queued."""
    pauses = [failure.pause for failure in outcomes.values() if failure and failure.pause]
    rows = [
        {"link": lease.link_id, "who": score.sub, **_after(score, failure, now)}
        for score, failure in outcomes.items()
    ]
    with _holding(db, lease, holder=None, free_at=now + max([timedelta(), *pauses])) as connection:
        if rows:
            connection.execute(_CHANGE_SCORE, rows)


def requeue(
    connection: Connection, link_id: int, subs: Sequence[str], *, sent_too: bool, now: datetime
) -> int:
    """Has failed scores tried at once, and says how many were queued."""
    # The feed comes first, as it does for a worker, or the two could deadlock.
    connection.execute(update(t.score_feed).filter_by(link_id=link_id).values(look_at=now))
    connection.execute(
        update(t.score_feed).filter_by(link_id=link_id, holder=None), {"free_at": now}
    )
    which = _SCORE.why.is_not(None) | (sent_too and _SCORE.state == State.SENT)
    again = update(t.lms_score).where(_SCORE.link_id == link_id, _SCORE.sub.in_(subs), which)
    values = {"state": State.WAITING, "failures": 0, "why": None, "send_at": now}
    return connection.execute(again, values).rowcount


@contextmanager
def _holding(db: Database, lease: Lease, **values: object) -> Iterator[Connection]:
    """A transaction that sets these values of the feed, unless the lease has been lost."""
    ours = update(t.score_feed).filter_by(link_id=lease.link_id, holder=lease.holder)
    with db.write() as connection:
        if not connection.execute(ours.values(values)).rowcount:
            raise LeaseLost
        yield connection


def _difference(
    want: Owed | None, row: Row[*tuple[Any, ...]] | None, moved: bool, now: datetime
) -> dict[str, object] | None:
    """What to store for one student, or none if what is stored stands."""
    tried = bool(row and row.stamp)  # so the LMS may hold a score of ours
    if want is None or (want.hundredths is None and not tried):
        want, state = Owed(), State.IDLE
    else:
        state = State.HIDDEN if want.hidden else State.WAITING
    if row is None and state is State.IDLE:
        return None
    if row and not moved and (row.hundredths, row.out_of) == (want.hundredths, want.out_of):
        dealt_with = state is State.WAITING and row.state in (State.SENT, State.REFUSED)
        if dealt_with or row.state == state:
            return None
    return {
        "hundredths": want.hundredths,
        "out_of": want.out_of,
        "submitted_at": want.submitted_at,
        "state": state,
        "failures": 0,
        "why": None,
        "send_at": now if state is State.WAITING else None,
    }


def _after(score: Score, failure: Failure | None, now: datetime) -> dict[str, object]:
    if failure is None:
        return {"state": State.SENT, "failures": 0, "why": None, "send_at": None}
    earlier = score.failures if score.refused == failure.lasting else 0
    wait: timedelta | None = min(PAUSE * 2 ** min(earlier, 10), LONGEST_WAIT)
    if failure.lasting:
        wait = next(iter(REFUSED_WAITS[earlier:]), None)
    return {
        "state": State.REFUSED if failure.lasting else State.WAITING,
        "failures": earlier + 1,
        "why": failure.why,
        "send_at": now + wait if wait else None,
    }
