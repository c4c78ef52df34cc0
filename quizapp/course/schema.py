"""Brings a database up to this release's schema."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from quizapp.course.database import WAIT_SECONDS, Database
from quizapp.errors import QuizappError
from quizapp.folders import shipped


def upgrade(db: Database) -> None:
    """Runs the missing migrations, all or none. An SQLite file is copied first."""
    if db.file:
        _use_write_ahead_log(db)
    config = _config()
    with db.exclusive() as connection:
        version, newest = _versions(connection, config)
        if version == newest:
            return
        if db.file and version:
            _back_up(db.file, version)
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        if db.file and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise QuizappError("the upgrade was undone, as it would leave rows without a parent")


def require_newest(db: Database) -> None:
    """For commands that only read: an older server may still be using the database."""
    with db.read() as connection:
        version, newest = _versions(connection, _config())
    if version is None:
        raise QuizappError("the database holds no site; `quizapp serve` makes one")
    if version != newest:
        raise QuizappError("the database is from an older release; `quizapp serve` upgrades it")


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(shipped("migrations")).replace("%", "%%"))
    return config


def _versions(connection: Connection, config: Config) -> tuple[str | None, str]:
    """The database's version and this release's."""
    known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    version = MigrationContext.configure(connection).get_current_revision()
    if version is not None and version not in known:
        raise QuizappError(
            f"the database is from a newer release (schema {version}); upgrade quizapp to open it"
        )
    return version, known[0]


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
