"""Stores the key pair with which the site signs what it sends to an LMS."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sqlalchemy import insert, select
from sqlalchemy.exc import IntegrityError

from quizapp.course import tables as t
from quizapp.course.database import Database


@dataclass(frozen=True)
class KeyPair:
    private_pem: str = field(repr=False)
    public_pem: str


def tool_key(db: Database, make: Callable[[], KeyPair]) -> KeyPair:
    """Made when it is first needed. Of workers that race to, all use the first one's."""
    stored = select(*t.lti_key.c["private_pem", "public_pem"])
    with db.read() as connection:
        if row := connection.execute(stored).first():
            return KeyPair(*row)
    pair = make()
    try:
        with db.write() as connection:
            connection.execute(insert(t.lti_key).values(id=1, **vars(pair)))
    except IntegrityError:
        with db.read() as connection:
            return KeyPair(*connection.execute(stored).one())
    return pair
