"""Makes this release's checked-in database, and records its grades.

Usage, once a new migration is written: python -m tests.upgrades.make
"""

import gzip
import json
import sys
import tempfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from quizapp.course.database import Database
from quizapp.course.site import prepare
from tests.course.classroom import DUE
from tests.course.lived_in import LivedIn
from tests.upgrades.record import record

FOLDER = Path(__file__).parent.parent / "data" / "schemas"


def make():
    now = DUE + timedelta(days=5)
    with tempfile.TemporaryDirectory() as folder:
        with closing(Database(prepare(Path(folder)).url)) as db:
            with db.read() as connection:
                version = connection.exec_driver_sql("SELECT * FROM alembic_version").scalar()
            target = FOLDER / f"{version}.sqlite3.gz"
            if target.exists():
                sys.exit(f"{target} exists. Delete it only if that schema was never released.")
            LivedIn(db)
            recorded = {"at": now.isoformat(), "grades": record(db, now)}
        target.write_bytes(gzip.compress(db.file.read_bytes(), mtime=0))
    (FOLDER / f"{version}.json").write_text(json.dumps(recorded) + "\n", encoding="ascii")
    print(f"Made {target}")


if __name__ == "__main__":
    make()
