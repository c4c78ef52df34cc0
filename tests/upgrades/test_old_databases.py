"""A database made by each schema version's own release keeps its grades, however it is upgraded."""

import gzip
import json
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from quizapp.course import schema
from quizapp.course.answering.submissions import submit
from quizapp.course.answering.variants import new_practice
from quizapp.course.backups import archive, rows
from quizapp.course.backups.making import back_up
from quizapp.course.backups.restoring import restore
from quizapp.course.database import Database
from quizapp.course.people import sign_ins
from quizapp.course.site import DATABASE_FILE, SECRET_FILE, database_of, existing_database, prepare
from quizapp.errors import QuizappError
from tests.course.classroom import NOW, PASSWORD, wrong
from tests.course.lived_in import USERNAME
from tests.course.test_site import differences
from tests.upgrades.make import FOLDER
from tests.upgrades.record import record

VERSIONS = sorted(file.name.partition(".")[0] for file in FOLDER.glob("*.sqlite3.gz"))


def unpacked(version, folder):
    folder.mkdir()
    packed = (FOLDER / f"{version}.sqlite3.gz").read_bytes()
    (folder / DATABASE_FILE).write_bytes(gzip.decompress(packed))
    (folder / SECRET_FILE).write_text("an old secret")
    return folder


def assert_intact(db, version):
    expected = json.loads((FOLDER / f"{version}.json").read_text(encoding="ascii"))
    now = datetime.fromisoformat(expected["at"])
    assert record(db, now) == expected["grades"]
    assert differences(db) == []
    student = sign_ins.authenticate(db, USERNAME, PASSWORD, now)
    assert submit(db, student, new_practice(db, student, "wald-p-value", now), wrong(), now).as_try


def test_every_schema_version_has_a_database():
    assert schema.known_versions() == VERSIONS, "run: python -m tests.upgrades.make"


@pytest.mark.parametrize("version", VERSIONS)
def test_upgrade_keeps_every_grade(version, tmp_path, database_url):
    folder = unpacked(version, tmp_path / "data")
    if database_url:  # the same rows, in the tables that this version makes there
        back_up(folder, None, tmp_path / "backup", NOW)
        old = database_of(folder, database_url)
        with closing(old), old.exclusive() as connection, (tmp_path / "backup").open("rb") as file:
            rows.load(connection, version, archive.batches(file))
    with closing(database_of(folder, database_url)) as old, old.read() as connection:
        assert schema.versions(connection)[0] == version

    with closing(Database(prepare(folder, database_url).url)) as db:
        assert_intact(db, version)


def test_backup_in_the_first_format_and_schema_restores_and_upgrades(tmp_path, database_url):
    restore(tmp_path, database_url, FOLDER / "0001.backup")
    with closing(existing_database(tmp_path, database_url)) as db:
        assert_intact(db, "0001")
    assert prepare(tmp_path, database_url).secret == "an old secret"


def test_backing_up_an_old_site_leaves_it_old_and_takes_its_secret(tmp_path):
    folder = unpacked("0001", tmp_path / "old")
    before = (folder / DATABASE_FILE).read_bytes()
    back_up(folder, None, tmp_path / "backup", NOW)
    assert (folder / DATABASE_FILE).read_bytes() == before
    assert restore(tmp_path / "new", None, tmp_path / "backup").schema == "0001"
    assert prepare(tmp_path / "new").secret == "an old secret"


def test_newer_database_is_refused_and_left_alone(tmp_path):
    folder = unpacked(VERSIONS[-1], tmp_path / "data")
    with closing(sqlite3.connect(folder / DATABASE_FILE)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (folder / DATABASE_FILE).read_bytes()
    for use in (prepare, existing_database, lambda _: back_up(folder, None, tmp_path / "b", NOW)):
        with pytest.raises(QuizappError, match="newer release"):
            use(folder)
    assert (folder / DATABASE_FILE).read_bytes() == before
