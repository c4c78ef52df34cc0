import gzip
import os
import random
import shutil
import sys
import tracemalloc
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import func, insert, select

from quizapp.course import schema, tables
from quizapp.course.backups import archive, rows
from quizapp.course.backups.making import back_up
from quizapp.course.backups.restoring import check, restore
from quizapp.course.site import DATABASE_FILE, database_of, existing_database, prepare
from quizapp.errors import QuizappError
from tests.course.classroom import NOW, wrong
from tests.course.stored_site import contents, lived_in_site
from tests.course.test_site import differences


@pytest.fixture
def file(tmp_path):
    return shutil.copy(lived_in_site().backup, tmp_path / "site.backup")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


def read(folder, database_url):
    with closing(existing_database(folder, database_url)) as db:
        return contents(db)


def rewritten(file, change=lambda heading, batch: batch, **header):
    """A well-formed backup with other contents."""
    other = file.with_name("other.backup")
    header = replace(check(file), **header)
    with file.open("rb") as old, other.open("wb") as new, archive.Writer(new, header) as writer:
        for heading, batch in archive.batches(old):
            writer.begin(heading)
            writer.add(change(heading, batch))
    return other


def test_the_lived_in_site_has_a_row_in_every_table():
    assert [name for name, found in lived_in_site().contents.items() if not found] == []


def test_every_value_survives_a_trip_through_either_database(file, folder, database_url, tmp_path):
    restore(folder, database_url, file)
    assert read(folder, database_url) == lived_in_site().contents
    back_up(folder, database_url, file, NOW)
    restore(tmp_path / "again", None, file)
    assert read(tmp_path / "again", None) == lived_in_site().contents
    assert prepare(folder, database_url).secret == lived_in_site().secret


def test_restored_site_has_its_constraints_and_gives_new_ids(file, folder, database_url):
    restore(folder, database_url, file)
    with closing(existing_database(folder, database_url)) as db:
        assert differences(db) == []
        room = lived_in_site().room(db)
        assert room.submit(wrong(), student=room.enrol("New")).as_try
        numbered = [each.autoincrement_column for each in tables.metadata.sorted_tables]
        with db.read() as connection:
            for column in (each for each in numbered if each is not None and database_url):
                following = func.nextval(func.pg_get_serial_sequence(column.table.name, "id"))
                assert connection.scalar(select(following > func.max(column))), column


def test_what_is_written_during_a_backup_is_left_out(room, folder, database_url, file, monkeypatch):
    before, dump = contents(room.db), rows.dump

    def dump_then_write(connection, table, writer):
        if table.name in ("account", "grade", "submission", "variant"):
            room.submit(wrong(), student=room.enrol(table.name))
        return dump(connection, table, writer)

    monkeypatch.setattr(rows, "dump", dump_then_write)
    back_up(folder, database_url, file, NOW)
    restore(folder / "copy", None, file)
    assert read(folder / "copy", None) == before != contents(room.db)


def test_memory_does_not_grow_with_the_site(room, folder, database_url, file):
    entry = {"course_id": room.course.id, "by_id": room.teacher.id, "action": "x" * 10_000}
    with room.db.write() as connection:
        connection.execute(insert(tables.audit).values(at=NOW), [entry] * 3000)  # 30 MB
    tracemalloc.start()
    try:
        back_up(folder, database_url, file, NOW)
        room.db.close()
        restore(folder, database_url, file, replace=True)
        assert tracemalloc.get_traced_memory()[1] < 15_000_000
    finally:
        tracemalloc.stop()


def test_site_is_replaced_only_when_asked_and_not_in_use(room, folder, database_url, file):
    before = contents(room.db)
    with pytest.raises(QuizappError, match="--replace"):
        restore(folder, database_url, file)
    with pytest.raises(QuizappError, match="in use"):
        restore(folder, database_url, file, replace=True)
    assert contents(room.db) == before
    room.db.close()
    restore(folder, database_url, file, replace=True)
    assert read(folder, database_url) == lived_in_site().contents


@pytest.mark.parametrize("fault", ["orphans", "doubles"])
def test_restore_that_fails_late_leaves_the_old_site(room, folder, database_url, file, fault):
    before = contents(room.db)
    room.db.close()
    times = 0 if fault == "orphans" else 2
    faulty = rewritten(file, lambda at, batch: batch * times if at.table == "variant" else batch)
    with pytest.raises(QuizappError):
        restore(folder, database_url, faulty, replace=True)
    assert contents(room.db) == before
    assert not list(folder.glob("*.partial*"))


def test_failed_upgrade_leaves_no_site(file, folder, database_url, monkeypatch):
    migrate = schema.migrate
    monkeypatch.setattr(schema, "migrate", lambda c, to=None: migrate(c, to) if to else 1 / 0)
    with pytest.raises(ZeroDivisionError):
        restore(folder, database_url, file)
    with pytest.raises(QuizappError, match="no site"):
        existing_database(folder, database_url)


def test_corrupt_database_and_its_stale_log_can_be_replaced(file, folder):
    folder.mkdir()
    for name in (DATABASE_FILE, f"{DATABASE_FILE}-wal"):
        (folder / name).write_bytes(b"not a database " * 1000)
    restore(folder, None, file, replace=True)
    assert read(folder, None) == lived_in_site().contents


def test_tables_of_other_programs_are_left_alone(file, folder, new_postgres_database):
    url = new_postgres_database()
    with closing(database_of(folder, url)) as db:
        with db.write() as connection:
            connection.exec_driver_sql("CREATE TABLE theirs AS SELECT 7 AS n")
        db.close()
        restore(folder, url, file)
        back_up(folder, url, file, NOW)
        restore(folder, url, file, replace=True)
        with db.read() as connection:
            assert connection.exec_driver_sql("SELECT n FROM theirs").scalar() == 7


def test_any_damage_is_noticed(file, folder):
    whole, rng = file.read_bytes(), random.Random(1)
    lines = gzip.decompress(whole).splitlines(keepends=True)
    damaged = [b"", whole[:-1], whole + b"more"]
    for place in rng.sample(range(10, len(whole)), 15):  # gzip's first ten bytes hold no data
        damaged += [whole[:place], whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]]
    for edited in (lines[:1], lines[:-1], lines[:5] + lines[6:], lines + lines[-1:]):
        damaged.append(gzip.compress(b"".join(edited), 1))
    for content in damaged:
        file.write_bytes(content)
        with pytest.raises(QuizappError, match="damaged"):
            restore(folder, None, file)
    assert not folder.exists()


def test_backup_from_a_newer_release_is_refused(file, monkeypatch):
    with pytest.raises(QuizappError, match=r"newer release \(schema 9999\)"):
        check(rewritten(file, schema="9999"))
    with monkeypatch.context() as later:
        later.setattr(archive, "FORMAT", 2)
        with file.open("wb") as opened, archive.Writer(opened, archive.Header("0001", "", None)):
            pass
    with pytest.raises(QuizappError, match="newer release"):
        check(file)


def test_failed_backup_keeps_the_last_one(file, folder, monkeypatch):
    restore(folder, None, file)
    before = file.read_bytes()

    def fill_the_disk(*_):
        raise OSError(28, os.strerror(28))

    monkeypatch.setattr(rows, "dump", fill_the_disk)
    with pytest.raises(QuizappError, match=r"cannot write .* No space"):
        back_up(folder, None, file, NOW)
    assert file.read_bytes() == before
    assert sorted(file.parent.iterdir()) == [folder, file]


def test_backup_replaces_nothing_but_a_backup(file, folder):
    restore(folder, None, file)
    for target in (folder / DATABASE_FILE, folder, folder / "missing" / "file"):
        with pytest.raises(QuizappError, match=r"not a backup|cannot write"):
            back_up(folder, None, target, NOW)
    assert read(folder, None) == lived_in_site().contents


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_backup_and_restored_site_are_for_their_owner_alone(file, folder):
    restore(folder, None, file)
    file.chmod(0o644)
    back_up(folder, None, file, NOW)
    assert {path.stat().st_mode & 0o077 for path in (file, folder, *folder.iterdir())} == {0}
