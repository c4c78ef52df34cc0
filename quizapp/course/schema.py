"""Brings a database up to this release's schema."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, inspect
from sqlalchemy.exc import OperationalError

from quizapp.course.database import WAIT_SECONDS, Database
from quizapp.errors import QuizappError
from quizapp.folders import shipped


def upgrade(db: Database) -> None:
    """Runs the missing migrations, all or none. An SQLite file is copied first."""
    if db.file:
        _use_write_ahead_log(db)
    with db.exclusive() as connection:
        version, newest = versions(connection)
        if version == newest:
            return
        if db.file and version:
            _back_up(db.file, version)
        migrate(connection)
        if db.file and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise QuizappError("the upgrade was undone, as it would leave rows without a parent")


def require_newest(db: Database) -> None:
    """For commands that only read: an older server may still be using the database."""
    with db.read() as connection:
        version, newest = versions(connection)
    if version is None:
        raise QuizappError("the database holds no site; `quizapp serve` makes one")
    if version != newest:
        raise QuizappError("the database is from an older release; `quizapp serve` upgrades it")


def migrate(connection: Connection, to: str = "head") -> None:
    # Imported here because it takes a fifth of a second, and most starts have nothing to migrate.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(shipped("migrations")).replace("%", "%%"))
    command.upgrade(config, to)


def known_versions() -> list[str]:
    """Oldest first. A migration's file starts with its number."""
    scripts = (shipped("migrations") / "versions").glob("[0-9]*.py")
    return sorted(script.stem.partition("_")[0] for script in scripts)


def versions(connection: Connection) -> tuple[str | None, str]:
    """The database's version and this release's."""
    known = known_versions()
    version = None
    if inspect(connection).has_table("alembic_version"):
        version = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if version is not None and version not in known:
        raise QuizappError(
            f"the database is from a newer release (schema {version}); upgrade quizapp to open it"
        )
    return version, known[-1]


def _use_write_ahead_log(db: Database) -> None:
    """SQLite does not wait for this lock, which two servers that start together both want."""
    give_up = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            with db.read() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except OperationalError as error:
            if "locked" not in str(error.orig) or time.monotonic() > give_up:
                raise
            time.sleep(0.05)


def _back_up(file: Path, version: str) -> None:
    copy = file.with_stem(f"{file.stem}-schema-{version}")
    copy.touch(mode=0o600)
    with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
