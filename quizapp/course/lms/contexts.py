"""Links an LMS's courses to courses here, and its assignments to sets."""

import secrets
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.lms import score_changes
from quizapp.course.lms.launches import Launch, LmsRole, Message
from quizapp.course.people import audit
from quizapp.course.people.courses import Course, get_course, lock_course
from quizapp.course.people.staff import Staff
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.refusals import NotFound, Refused


@dataclass(frozen=True)
class Context:
    id: int
    course: Course


@dataclass(frozen=True)
class Assignment:
    title: str
    set_id: int
    set_title: str
    takes_scores: bool


@dataclass(frozen=True)
class Linked:
    """An LMS course, as the staff of the course here see it."""

    id: int
    title: str
    platform: str
    enabled: bool
    assignments: list[Assignment]


def context_of(db: Database, launch: Launch) -> Context | None:
    """Also notes a new title or roster address."""
    with db.read() as connection:
        row = connection.execute(select(t.lti_context).filter_by(**_key(launch))).first()
    if row is None:
        return None
    if news := {k: v for k, v in _details(launch.message).items() if v and v != getattr(row, k)}:
        with db.write() as connection:
            connection.execute(update(t.lti_context).filter_by(id=row.id).values(news))
    return Context(row.id, get_course(db, row.course_id))


def require_instructor(launch: Launch) -> None:
    if launch.message.role != LmsRole.INSTRUCTOR:
        raise Refused("This course is not linked to quizapp yet. Its instructor can link it.")


def link_course(db: Database, staff: Staff, launch: Launch, now: datetime) -> None:
    """It takes an instructor on both sides, as the LMS's students can then enter the course."""
    require_instructor(launch)
    details = _details(launch.message)
    row = {**_key(launch), **details, "course_id": staff.course.id}
    action = f"Linked the course to “{details['title']}” in {launch.platform.name}."
    try:
        with db.write() as connection:
            connection.execute(insert(t.lti_context).values(row))
            audit.record(connection, staff, action, now)
    except IntegrityError:
        raise Refused("This course has been linked meanwhile. Open the link again.") from None


def unlink_course(db: Database, staff: Staff, context_id: int, now: datetime) -> None:
    """Students keep their places and their work."""
    theirs = delete(t.lti_context).filter_by(id=context_id, course_id=staff.course.id)
    with db.write() as connection:
        title = connection.scalar(theirs.returning(t.lti_context.c.title))
        if title is None:
            raise NotFound
        audit.record(connection, staff, f"Unlinked the LMS course “{title}”.", now)


def alias_of(db: Database, course: Course, one: ProblemSet) -> str:
    """What a link in an LMS names the set by. No later set, and no other site's, has the same."""
    with db.write() as connection:
        lock_course(connection, course)
        alias: str | None = connection.scalar(select(t.lti_set.c.alias).filter_by(set_id=one.id))
        if alias is None:
            alias = f"{one.id}-{secrets.token_hex(4)}"
            connection.execute(insert(t.lti_set).values(set_id=one.id, alias=alias))
    return alias


def set_of(db: Database, context: Context, message: Message) -> int | None:
    """The set that an assignment opens, which is always one of the linked course's.

    An assignment that was copied from another term names that term's set, so its title is tried.
    """
    with db.read() as connection:
        link = connection.execute(select(t.lti_link).filter_by(**_link(context, message))).first()
        if link and link.asked == message.set_id:
            set_id: int | None = link.set_id
            same_item = message.line_item_url in ("", link.line_item_url)
            if same_item and link.title == message.link_title:
                return set_id
        else:
            sets = select(*t.problem_set.c["id", "title"], t.lti_set.c.alias)
            sets = sets.filter_by(course_id=context.course.id).outerjoin(t.lti_set)
            rows = connection.execute(sets).all()
            named = [row.id for row in rows if message.set_id in (row.alias, str(row.id))]
            named += [row.id for row in rows if row.title == message.set_title]
            set_id = named[0] if named else None
    if set_id or link:
        with db.write() as connection:
            _store_link(connection, context, message, set_id)
    return set_id


def choose_set(
    db: Database, staff: Staff, context: Context, message: Message, one: ProblemSet, now: datetime
) -> None:
    """For an assignment that names no set of this course."""
    with db.write() as connection:
        _store_link(connection, context, message, one.id)
        action = f"Linked {one.title} to the LMS assignment “{message.link_title}”."
        audit.record(connection, staff, action, now)


def linked(db: Database, course: Course) -> list[Linked]:
    contexts = (
        select(*t.lti_context.c["id", "title"], *t.lti_platform.c["name", "enabled"])
        .join_from(t.lti_context, t.lti_platform)
        .where(t.lti_context.c.course_id == course.id)
        .order_by(t.lti_context.c.id)
    )
    links = (
        select(*t.lti_link.c["context_id", "title", "set_id"], t.problem_set.c.title)
        .add_columns(t.lti_link.c.line_item_url.is_not(None))
        .join_from(t.lti_link, t.problem_set)
        .where(t.problem_set.c.course_id == course.id)
        .order_by(t.lti_link.c.id)
    )
    with db.read() as connection:
        found = connection.execute(links).all()
        rows = connection.execute(contexts).all()
    return [
        Linked(id, title, name, enabled, [Assignment(*one[1:]) for one in found if one[0] == id])
        for id, title, name, enabled in rows
    ]


def _store_link(
    connection: Connection, context: Context, message: Message, set_id: int | None
) -> None:
    lock_course(connection, context.course)
    key = _link(context, message)
    if set_id is None:
        connection.execute(delete(t.lti_link).filter_by(**key))
        return
    values = {"title": message.link_title, "asked": message.set_id, "set_id": set_id}
    if url := message.line_item_url:
        values["line_item_url"] = url
        # A link that this one has replaced would go on writing to its column.
        rivals = delete(t.lti_link).filter_by(context_id=context.id, line_item_url=url)
        connection.execute(rivals.where(t.lti_link.c.lms_id != message.link_id))
    if not connection.execute(update(t.lti_link).filter_by(**key).values(values)).rowcount:
        connection.execute(insert(t.lti_link).values(**key, **values))
    score_changes.note_set(connection, set_id)  # which clears the scores of any set that it had


def _key(launch: Launch) -> dict[str, object]:
    where = {"deployment": launch.message.deployment, "lms_id": launch.message.context_id}
    return {"platform_id": launch.platform.id, **where}


def _link(context: Context, message: Message) -> dict[str, object]:
    return {"context_id": context.id, "lms_id": message.link_id}


def _details(message: Message) -> dict[str, str | None]:
    return {"title": message.context_title, "memberships_url": message.memberships_url or None}
