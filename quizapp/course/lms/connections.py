"""Which accounts an LMS user's launches sign in to. Only proof of an account connects it."""

import secrets
from collections import defaultdict
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, insert, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.lms.launches import Launch
from quizapp.course.people.accounts import ACCOUNTS, Account, account_from, take_turns
from quizapp.course.people.courses import Course
from quizapp.course.people.sign_ins import digest
from quizapp.course.refusals import Refused
from quizapp.course.text import folded

CODE_MINUTES = 10


def accounts_of(connection: Connection, launch: Launch) -> list[Account]:
    """Usually one. Somebody who made an account for each of two courses has both."""
    query = ACCOUNTS.join(t.lti_person).filter_by(**_person(launch)).order_by(t.account.c.id)
    return [account_from(row) for row in connection.execute(query)]


def known_in(connection: Connection, course: Course) -> dict[int, list[tuple[str, int]]]:
    """For any platform's id, its users' `sub`s with their accounts in the course.

    Proved accounts come first, and then the places that scores follow, in any linked LMS course.
    """
    person, member = t.lti_person.c, t.lti_member.c
    proved = select(person.platform_id, person.sub, person.account_id).join(
        t.membership, t.membership.c.account_id == person.account_id
    )
    synced = select(t.lti_context.c.platform_id, member.sub, member.account_id).join_from(
        t.lti_member, t.lti_context
    )
    known = defaultdict(list)
    for query in proved, synced:
        for platform_id, sub, account in connection.execute(query.filter_by(course_id=course.id)):
            known[platform_id].append((sub, account))
    return known


def staff_account(
    db: Database, launch: Launch, course: Course | None, in_use: Account | None
) -> Account | None:
    """Of their accounts, one in the course, or else that in use, or else one that can teach."""
    with db.read() as connection:
        accounts = accounts_of(connection, launch)
        places = select(t.membership.c.account_id).filter_by(
            course_id=course and course.id, removed_at=None
        )
        theirs = places.where(t.membership.c.account_id.in_([one.id for one in accounts]))
        members = set(connection.scalars(theirs))
    return max(
        accounts, key=lambda one: (one.id in members, one == in_use, one.can_teach), default=None
    )


def is_free(db: Database, launch: Launch, account: Account) -> bool:
    """Whether no other user of this LMS has it."""
    with db.read() as connection:
        return _holder(connection, launch, account) in (None, launch.message.sub)


def connect(connection: Connection, launch: Launch, account: Account) -> None:
    take_turns(connection, [account.id])
    holder = _holder(connection, launch, account)
    if holder is None:
        connection.execute(insert(t.lti_person).values(**_person(launch), account_id=account.id))
    elif holder != launch.message.sub:
        raise Refused(f"That account is connected to another user of {launch.platform.name}.")


def connect_staff(db: Database, launch: Launch, account: Account) -> None:
    with db.write() as connection:
        connect(connection, launch, account)


def connected(db: Database, account: Account) -> dict[int, str]:
    """The names of the platforms that sign in to it, by id."""
    query = select(*t.lti_platform.c["id", "name"]).join(t.lti_person)
    with db.read() as connection:
        return dict(connection.execute(query.filter_by(account_id=account.id).order_by("id")).all())


def disconnect(db: Database, account: Account, platform_id: int) -> None:
    """Ends all the account's sign-ins too, and its scores go to that user no longer."""
    if platform_id not in connected(db, account):
        raise Refused("That LMS is not connected to your account.")
    contexts = select(t.lti_context.c.id).filter_by(platform_id=platform_id)
    members = delete(t.lti_member).filter_by(account_id=account.id)
    person = delete(t.lti_person).filter_by(account_id=account.id, platform_id=platform_id)
    with db.write() as connection:
        connection.execute(person)
        connection.execute(members.where(t.lti_member.c.context_id.in_(contexts)))
        connection.execute(delete(t.sign_in).filter_by(account_id=account.id))


def issue_code(db: Database, account: Account, now: datetime) -> str:
    """Replaces any earlier one. It is too long to guess, so tries need no limit."""
    code, end = secrets.token_hex(10), now + timedelta(minutes=CODE_MINUTES)
    with db.write() as connection:
        take_turns(connection, [account.id])
        connection.execute(delete(t.lti_code).filter_by(account_id=account.id))
        connection.execute(
            insert(t.lti_code).values(account_id=account.id, code_hash=digest(code), expires_at=end)
        )
    return "-".join(code[start : start + 4] for start in range(0, len(code), 4))


def spend_code(db: Database, typed: str, now: datetime) -> Account:
    code = "".join(filter(str.isalnum, folded(typed[:100])))
    good = delete(t.lti_code).filter_by(code_hash=digest(code)).where(t.lti_code.c.expires_at > now)
    with db.write() as connection:
        account_id = connection.scalar(good.returning(t.lti_code.c.account_id))
        if account_id is None:
            raise Refused("This code is mistyped, used or too old. Get another.", "code")
        return account_from(connection.execute(ACCOUNTS.filter_by(id=account_id)).one())


def _person(launch: Launch) -> dict[str, object]:
    return {"platform_id": launch.platform.id, "sub": launch.message.sub}


def _holder(connection: Connection, launch: Launch, account: Account) -> str | None:
    theirs = {"platform_id": launch.platform.id, "account_id": account.id}
    sub: str | None = connection.scalar(select(t.lti_person.c.sub).filter_by(**theirs))
    return sub
