"""The lived-in site, built once and kept as a backup for any test to restore."""

import atexit
import copy
import shutil
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

from sqlalchemy import select

from quizapp.course import tables
from quizapp.course.backups.making import back_up
from quizapp.course.backups.restoring import restore
from quizapp.course.database import Database
from quizapp.course.site import prepare
from tests.course.classroom import NOW
from tests.course.lived_in import LivedIn


class _Stored:
    def __init__(self):
        folder = Path(tempfile.mkdtemp(prefix="quizapp-lived-in-"))
        atexit.register(shutil.rmtree, folder)
        site = prepare(folder)
        with closing(Database(site.url)) as db:
            self._room, self.contents = LivedIn(db), contents(db)
        self.secret, self.backup = site.secret, folder / "site.backup"
        back_up(folder, None, self.backup, NOW)
        self._file = db.file

    def put(self, folder, database_url=None):
        """A copy of it. For SQLite, copying the file is quicker than restoring."""
        if database_url:
            restore(folder, database_url, self.backup)
        else:
            folder.mkdir(exist_ok=True)
            shutil.copy(self._file, folder)

    def room(self, db):
        """Its people and sets, in a database that it has been restored into."""
        room = copy.copy(self._room)
        room.db = db
        return room


lived_in_site = cache(_Stored)


def contents(db):
    """Every row of every table."""
    with db.read() as connection:
        return {
            name: sorted(connection.execute(select(table)).all(), key=repr)
            for name, table in tables.metadata.tables.items()
        }
