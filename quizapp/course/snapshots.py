"""Reads that all see the database as it was at one instant."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from quizapp.course.database import Database


@contextmanager
def snapshot(db: Database) -> Iterator[Connection]:
    """It holds up no writer."""
    begin = "BEGIN" if db.file else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    with db.read() as connection, connection.begin():
        connection.exec_driver_sql(begin)
        yield connection
