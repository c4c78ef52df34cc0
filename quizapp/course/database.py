"""Connections and transactions, alike on SQLite and PostgreSQL."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import URL, ClauseElement, Connection, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, DisconnectionError

from quizapp.course import prepared
from quizapp.errors import QuizappError

WAIT_SECONDS = 15  # for SQLite's write lock, or for PostgreSQL to answer
# Left to the system, a connection to a host that has vanished would hold its thread for hours.
_POSTGRES_WAITS = {
    "connect_timeout": WAIT_SECONDS,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 5,
    "tcp_user_timeout": WAIT_SECONDS * 1000,
}
POOL_SIZE = 8  # connections kept open: enough for a worker's threads and its jobs
_BEGIN, _BEGIN_AT_ONCE = text("BEGIN"), text("BEGIN IMMEDIATE")
_SITE_LOCK = 0x7175697A  # any number that nothing else on a PostgreSQL database locks


class Database:
    """Reads see what is committed; only writes open a transaction."""

    def __init__(self, url: URL) -> None:
        self.url = url
        self.file = Path(url.database or "") if url.drivername == "sqlite" else None
        waits = {"timeout": WAIT_SECONDS} if self.file else _POSTGRES_WAITS
        self._engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            connect_args={name: waits[name] for name in waits if name not in url.query},
            pool_use_lifo=True,  # the connection used last has the warmest caches
            pool_size=POOL_SIZE,
            hide_parameters=True,  # keeps answers and password hashes out of logs
        )
        # SQLite's own wait for its lock polls, so the threads of one process queue here instead.
        self._turn = threading.Lock() if self.file else nullcontext()
        if self.file:
            event.listen(self._engine, "connect", _configure_sqlite)
        else:
            event.listen(self._engine, "checkout", _replace_if_hung_up)

    def read(self) -> AbstractContextManager[Connection]:
        return self._engine.connect()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends, or undone if it raises."""
        with self._turn, self._engine.begin() as connection:
            prepared.run(connection, _BEGIN_AT_ONCE if self.file else _BEGIN, {})
            yield connection

    def write_one(self, statement: ClauseElement, values: prepared.Values) -> list[prepared.Record]:
        """One statement as its own transaction, which spares two trips to the database."""
        with self._turn, self._engine.connect() as connection:
            return prepared.rows(connection, statement, values)

    @contextmanager
    def exclusive(self) -> Iterator[Connection]:
        """A transaction that one process holds at a time, for setting up and migrating."""
        with self._engine.begin() as connection:
            if self.file:
                # With foreign keys on, rebuilding a table would delete or refuse its children.
                connection.detach()
                connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql("BEGIN")
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_SITE_LOCK})")
            yield connection

    def check(self) -> None:
        """Raises unless the site's tables can be read."""
        with self.read() as connection:
            connection.exec_driver_sql("SELECT version_num FROM alembic_version").one()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def explaining_failure(self) -> Iterator[None]:
        """Turns a driver's error into one line that names the database but not its password."""
        try:
            yield
        except DBAPIError as error:
            where = self.file or self.url.set(drivername="postgresql", query={})
            cause = str(error.orig).partition("\n")[0]
            raise QuizappError(f"cannot use the database {where}: {cause}") from None


def sqlite_url(file: Path) -> URL:
    return URL.create("sqlite", database=str(file))


def postgres_url(setting: str) -> URL:
    """Reads the value of QUIZAPP_DATABASE_URL, which no message may repeat."""
    try:
        url = make_url(setting.strip())
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise QuizappError("QUIZAPP_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DB")
    if "@" in (url.host or ""):
        raise QuizappError("in QUIZAPP_DATABASE_URL, write an @ in the password as %40")
    try:
        import psycopg  # noqa: F401
    except ImportError:
        raise QuizappError('PostgreSQL needs a driver: pip install "psycopg[binary]"') from None
    return url.set(drivername="postgresql+psycopg")


def _replace_if_hung_up(connection: Any, _record: object, _proxy: object) -> None:
    """Unlike a ping, this waits for nothing: a server that stops has already said so."""
    try:
        connection.pgconn.consume_input()  # its last words
        connection.pgconn.consume_input()  # and then the end of the stream
    except connection.OperationalError as error:
        raise DisconnectionError from error


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
