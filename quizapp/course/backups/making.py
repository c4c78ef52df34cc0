"""Backs up a site as it was at one instant, while it carries on serving."""

from contextlib import closing
from datetime import datetime
from pathlib import Path

from quizapp.course import schema
from quizapp.course.backups import rows
from quizapp.course.backups.archive import Header, Writer, is_backup
from quizapp.course.files import private_file
from quizapp.course.site import SECRET_FILE, database_found
from quizapp.course.snapshots import snapshot
from quizapp.errors import QuizappError


def back_up(folder: Path, database_url: str | None, file: Path, now: datetime) -> dict[str, int]:
    """Gives each table's count of rows. A database with an older schema is left with it."""
    db = database_found(folder, database_url)
    with closing(db), db.explaining_failure(), snapshot(db) as connection:
        version, _ = schema.versions(connection)
        if version is None:
            raise QuizappError("the database holds no site; `quizapp serve` makes one")
        tables = rows.tables_at(version)
        secret = None if "site" in tables else _secret_in(folder)
        header = Header(version, now.isoformat(timespec="seconds"), secret)
        with private_file(file) as opened, Writer(opened, header) as writer:
            _spare_other_files(file)
            return {name: rows.dump(connection, table, writer) for name, table in tables.items()}


def _secret_in(folder: Path) -> str:
    file = folder / SECRET_FILE
    try:
        return file.read_text(encoding="latin-1").strip()
    except OSError as error:
        raise QuizappError(
            f"cannot read {file}: {error.strerror}; name the site's data folder with --data"
        ) from None


def _spare_other_files(file: Path) -> None:
    if file.exists() and file.stat().st_size:
        with file.open("rb") as old:
            if not is_backup(old):
                raise QuizappError(f"{file} exists and is not a backup; choose another name")
