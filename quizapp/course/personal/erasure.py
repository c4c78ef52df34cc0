"""Erases one student from the site, for good."""

import re
from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, delete, exists, insert, select, update

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.accounts import IS_PLACEHOLDER, Account, Rank, placeholder_username
from quizapp.course.people.courses import Role
from quizapp.course.personal.holdings import SIGNATURES, holdings
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.text import folded

ERASED = "(erased)"

_PLACE = t.membership.c
_SHORTEST_NAME, _SHORTEST_IDENTIFIER = 3, 5  # anything shorter could be a word or a score
# The account that held a place on a roster keeps its name after the place is taken, and nothing
# says by whom. None is used again.
_BLANK_SPENT_PLACEHOLDERS = (
    update(t.account)
    .where(IS_PLACEHOLDER, ~exists().where(_PLACE.account_id == t.account.c.id))
    .values(name=ERASED)
)


def confirmation(account: Account) -> str:
    """What has to be typed."""
    return account.name if account.is_placeholder else account.username


def erase(db: Database, account: Account, typed: str, now: datetime, *, by: Account | None) -> None:
    """`by` is the administrator, or none for a command on the server."""
    if folded(typed) != folded(confirmation(account)):
        raise Refused(f"Nothing was erased. To confirm, type {confirmation(account)}", "confirm")
    with db.write() as connection:
        _hold(connection, account)
        places = connection.execute(select(t.membership).filter_by(account_id=account.id)).all()
        if any(place.role != Role.STUDENT and not place.removed_at for place in places):
            raise Refused(
                f"{account.name} is on a course’s staff. Its instructor must remove them first."
            )
        courses = [place.course_id for place in places]
        theirs = holdings(connection, account)
        del theirs[t.account]
        _blank_mentions(connection, account, courses)

        # A worker that has read their score already loses its lease, and so cannot queue it again.
        links = select(t.lti_link.c.id).join(t.lti_context)
        links = links.where(t.lti_context.c.course_id.in_(courses))
        connection.execute(
            update(t.score_feed).where(t.score_feed.c.link_id.in_(links)), {"holder": None}
        )
        for table, condition in theirs.items():
            connection.execute(delete(table).where(condition))
        _remove_account(connection, account, now)
        connection.execute(_BLANK_SPENT_PLACEHOLDERS)
        _log(connection, courses, by, now)


def _hold(connection: Connection, account: Account) -> None:
    """Lets their requests that are under way finish, and makes later ones wait."""
    same = select(t.account.c.id).filter_by(id=account.id, username=account.username)
    if connection.scalar(same.with_for_update()) is None:
        raise NotFound
    connection.execute(select(t.variant.c.id).filter_by(account_id=account.id).with_for_update())


def _blank_mentions(connection: Connection, account: Account, courses: Collection[int]) -> None:
    """In log entries that are not theirs, except those that concern somebody of the same name."""
    own = connection.execute(select(t.account).filter_by(id=account.id)).one()
    places = connection.execute(select(t.membership).filter_by(account_id=account.id)).all()
    names = {own.name, *(place.name for place in places if place.name)}
    identifiers = {own.username, own.email or ""}
    identifiers |= {each for p in places for each in (p.student_id, p.login, p.email)}
    terms = [name for name in names if len(name) >= _SHORTEST_NAME or not name.isascii()]
    terms += [each for each in identifiers if len(each) >= _SHORTEST_IDENTIFIER]
    if not terms:
        return

    # One word in other letter case, such as "mark" for Mark, is likelier to be just a word.
    patterns = (
        re.escape(term) if term.isalpha() else f"(?i:{re.escape(term)})"
        for term in sorted(terms, key=len, reverse=True)
    )
    mention = re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)")
    alike = t.account.c.name.in_(names) | _PLACE.name.in_(names)
    others = select(_PLACE.account_id).join(t.account).where(alike, t.account.c.id != account.id)
    namesakes = set(connection.scalars(others))
    for entry in connection.execute(select(t.audit).where(t.audit.c.course_id.in_(courses))).all():
        action = mention.sub(ERASED, entry.action)
        if action != entry.action and (entry.student_id or entry.by_id) not in namesakes:
            connection.execute(update(t.audit).filter_by(id=entry.id).values(action=action))


def _remove_account(connection: Connection, account: Account, now: datetime) -> None:
    """If they once marked others' work, a blank account stays for those marks to name."""
    if not any(connection.scalar(select(exists().where(by == account.id))) for by in SIGNATURES):
        connection.execute(delete(t.account).filter_by(id=account.id))
        return
    blank = {"name": ERASED, "password_hash": None, "email": None, "created_at": now}
    theirs = update(t.account).filter_by(id=account.id)
    connection.execute(theirs.values(username=placeholder_username(), **blank))


def _log(
    connection: Connection, courses: Collection[int], by: Account | None, now: datetime
) -> None:
    """Says why a course has a student fewer, and not who it was."""
    administrators = select(t.account.c.id).filter_by(rank=Rank.ADMINISTRATOR).order_by("id")
    by_id = by.id if by else connection.scalar(administrators)
    action = "Erased a student and all their work" + (
        "." if by else ", by a command on the server."
    )
    if by_id and courses:
        entry = {"by_id": by_id, "action": action, "at": now}
        connection.execute(insert(t.audit), [entry | {"course_id": id} for id in courses])
