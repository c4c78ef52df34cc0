"""Makes a site from a backup: all of it, or nothing."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO

from sqlalchemy import Connection, insert, inspect

from quizapp.course import schema
from quizapp.course import tables as t
from quizapp.course.backups import archive, rows
from quizapp.course.backups.archive import Header
from quizapp.course.database import Database, sqlite_url
from quizapp.course.files import replacing
from quizapp.course.site import database_of
from quizapp.errors import QuizappError

LEAVING_SECONDS = 2  # for the connections of a server that has just been stopped

_IN_EVERY_SCHEMA = {"alembic_version", "variant", "submission", "grade"}
_IN_USE = "the site's database is in use; stop `quizapp serve` on every machine, then try again"
_OTHER_CONNECTIONS = (
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
    "AND usename = session_user AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
)


def check(file: Path) -> Header:
    """Refuses a backup that this release could not restore."""
    with _opened(file) as (_, header):
        return header


def restore(folder: Path, database_url: str | None, file: Path, *, replace: bool = False) -> Header:
    """Loads the backup under its own schema, and then upgrades that."""
    db = database_of(folder, database_url)
    with _opened(file) as (opened, header), closing(db):
        try:
            with _new_file(db.file, replace) if db.file else _emptied(db, replace) as connection:
                rows.load(connection, header.schema, archive.batches(opened))
                schema.migrate(connection)
                if header.secret:
                    connection.execute(insert(t.site), {"id": 1, "secret": header.secret})
        except OSError as error:
            raise QuizappError(f"cannot restore into {folder}: {error.strerror}") from None
    return header


@contextmanager
def _opened(file: Path) -> Iterator[tuple[IO[bytes], Header]]:
    with ExitStack() as stack:
        try:
            opened = stack.enter_context(file.open("rb"))
            header = archive.verified(opened)
        except OSError as error:
            cause = error.strerror or "it is not an ordinary file"
            raise QuizappError(f"cannot read {file}: {cause}") from None
        if header.schema not in schema.known_versions():
            raise QuizappError(
                f"{file} is from a newer release (schema {header.schema}); "
                "upgrade quizapp to read it"
            )
        yield opened, header


@contextmanager
def _new_file(file: Path, replace: bool) -> Iterator[Connection]:
    """Built beside the old one, which may be too damaged to open."""
    _require_vacant(file, replace)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(file) as draft:
        db = Database(sqlite_url(draft))
        with closing(db), db.explaining_failure(), db.exclusive() as connection:
            yield connection
            if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise QuizappError("nothing was restored, as it would leave rows without a parent")
        _require_vacant(file, replace)  # a server may have started meanwhile
        for suffix in ("-wal", "-shm", "-journal"):  # or SQLite would apply them to the new file
            Path(f"{file}{suffix}").unlink(missing_ok=True)


def _require_vacant(file: Path, replace: bool) -> None:
    if not file.exists() or not file.stat().st_size:
        return
    if not replace:
        raise QuizappError(
            f"there is already a site in {file.parent}; choose another folder with --data, "
            "or add --replace to delete that site"
        )
    # Closing also folds its log into it, so it is whole until the moment that it is replaced.
    with closing(sqlite3.connect(file, timeout=LEAVING_SECONDS)) as connection:
        try:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise QuizappError(_IN_USE) from None


@contextmanager
def _emptied(db: Database, replace: bool) -> Iterator[Connection]:
    """A transaction on PostgreSQL, in which any site that it held has been dropped."""
    with db.explaining_failure(), db.exclusive() as connection:
        names = set(inspect(connection).get_table_names())
        if names >= _IN_EVERY_SCHEMA:
            if not replace:
                raise QuizappError(
                    "the database already holds a site; name an empty one in "
                    "QUIZAPP_DATABASE_URL, or add --replace to delete that site"
                )
            _require_alone(connection)
            _drop_site(connection, names)
        elif "alembic_version" in names:
            raise QuizappError("the database belongs to another program; name an empty one")
        yield connection


def _drop_site(connection: Connection, names: set[str]) -> None:
    """Other tables are kept, unless the site is from a newer release, whose own are not known."""
    version = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if version in schema.known_versions():
        names = names & {"alembic_version", *rows.tables_at(version)}
    quote = connection.dialect.identifier_preparer.quote
    connection.exec_driver_sql(f"DROP TABLE {', '.join(map(quote, names))}")


def _require_alone(connection: Connection) -> None:
    give_up = time.monotonic() + LEAVING_SECONDS
    while connection.exec_driver_sql(_OTHER_CONNECTIONS).scalar():
        if time.monotonic() > give_up:
            raise QuizappError(_IN_USE)
        time.sleep(0.05)
        connection.exec_driver_sql("SELECT pg_stat_clear_snapshot()")
