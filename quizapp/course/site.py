"""Opens a site: its data folder, its database and its secret."""

import secrets
from contextlib import closing, suppress
from dataclasses import dataclass, field
from errno import EEXIST, ENOENT
from pathlib import Path

from sqlalchemy import URL, Connection, delete, insert, select

from quizapp.course import schema
from quizapp.course import tables as t
from quizapp.course.database import Database, postgres_url, sqlite_url
from quizapp.errors import QuizappError

DATABASE_FILE = "quizapp.sqlite3"
SECRET_FILE = "secret"  # where a site of schema 0001 has it


@dataclass(frozen=True)
class Site:
    """All that a worker process needs in order to serve."""

    url: URL
    secret: str = field(repr=False)


def prepare(folder: Path, database_url: str | None = None) -> Site:
    """Creates whatever is missing, readable by its owner alone, and migrates the database."""
    with closing(database_of(folder, database_url)) as db, db.explaining_failure():
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not any(folder.iterdir()):  # a folder with other uses keeps its permissions
                with suppress(PermissionError):  # as does one that is somebody else's
                    folder.chmod(folder.stat().st_mode & 0o700)
            if db.file:
                db.file.touch(mode=0o600)
            schema.upgrade(db)
            with db.exclusive() as connection:
                return Site(db.url, _secret(connection, folder / SECRET_FILE))
        except OSError as error:
            reasons = {EEXIST: "it is a file", ENOENT: "it cannot be created"}
            raise QuizappError(
                f"cannot use {folder} as the data folder: "
                f"{reasons.get(error.errno or 0, error.strerror)}; choose another with --data"
            ) from None


def existing_database(folder: Path, database_url: str | None = None) -> Database:
    """Opens a site's database, and creates nothing."""
    db = database_found(folder, database_url)
    with closing(db), db.explaining_failure():
        schema.require_newest(db)
    return db


def database_found(folder: Path, database_url: str | None) -> Database:
    """Of any schema."""
    db = database_of(folder, database_url)
    try:
        if db.file and not db.file.is_file():
            raise QuizappError(f"there is no site in {folder}; name its data folder with --data")
    except OSError as error:
        raise QuizappError(f"cannot read {folder}: {error.strerror}") from None
    return db


def database_of(folder: Path, database_url: str | None) -> Database:
    file = folder.absolute() / DATABASE_FILE
    return Database(postgres_url(database_url) if database_url else sqlite_url(file))


def _secret(connection: Connection, file: Path) -> str:
    """Kept in the database, so that every machine has the same. A blanked one is made anew."""
    secret: str | None = connection.scalar(select(t.site.c.secret))
    if secret:
        return secret
    if secret is None and file.exists():
        secret = file.read_text(encoding="latin-1").strip()
    secret = secret or secrets.token_hex(32)
    connection.execute(delete(t.site))
    connection.execute(insert(t.site), {"id": 1, "secret": secret})
    return secret
