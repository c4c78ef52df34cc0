"""Finds a student for an administrator, even one who is only a line on a roster."""

from dataclasses import dataclass

from sqlalchemy import func, or_, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.accounts import ACCOUNTS, Account, Rank, account_from, get_account
from quizapp.course.people.courses import Role
from quizapp.course.refusals import NotFound, Refused
from quizapp.course.text import alphabetical, folded, tidy

_PLACE = t.membership.c


@dataclass(frozen=True)
class Place:
    account_id: int
    name: str
    course: str
    student_id: str
    email: str


_PLACES = (
    select(_PLACE.account_id, func.coalesce(_PLACE.name, t.account.c.name), t.course.c.title)
    .add_columns(_PLACE.student_id, _PLACE.email)
    .select_from(t.membership.join(t.account).join(t.course))
    .order_by(_PLACE.course_id)
)


def student_with_id(db: Database, account_id: int) -> Account:
    account = get_account(db, account_id)
    if account.rank is not Rank.STUDENT:
        raise NotFound(f"{account.name} is an {account.rank}, not a student")
    return account


def student_named(db: Database, typed: str) -> Account:
    """By `id:N`, or by username, or else by a student ID, email or LMS username on a roster."""
    wanted = tidy(typed, "student")
    number = wanted.removeprefix("id:")
    if number != wanted and number.isdecimal() and len(number) < 10:
        return student_with_id(db, int(number))

    fields = _PLACE["student_id", "email", "login"]
    listed = or_(*(func.lower(field) == func.lower(wanted) for field in fields))
    on_a_roster = t.account.c.id.in_(select(_PLACE.account_id).where(listed))
    with db.read() as connection:
        rows = connection.execute(ACCOUNTS.filter_by(username=folded(wanted))).all()
        rows = rows or connection.execute(ACCOUNTS.where(on_a_roster).order_by("id")).all()
    found = [account_from(row) for row in rows]
    if not found:
        raise NotFound(f"nobody has the username, student ID or email {wanted!r}")
    if len(found) > 1:
        choices = ", ".join(f"id:{one.id} ({one.name})" for one in found)
        raise Refused(f"{wanted!r} fits several accounts; name one of {choices}")
    return student_with_id(db, found[0].id)


def places_of(db: Database, account: Account) -> list[Place]:
    with db.read() as connection:
        rows = connection.execute(_PLACES.where(_PLACE.account_id == account.id))
        return [Place(*row) for row in rows]


def waiting_places(db: Database, words: str) -> list[Place]:
    """Those on a roster whom nobody has signed in as, and whose details hold `words`."""
    if not (wanted := alphabetical(words.strip())):
        return []
    with db.read() as connection:
        rows = connection.execute(_PLACES.where(_PLACE.waiting, _PLACE.role == Role.STUDENT))
        places = [Place(*row) for row in rows]
    return [p for p in places if wanted in alphabetical(f"{p.name} {p.student_id} {p.email}")]
