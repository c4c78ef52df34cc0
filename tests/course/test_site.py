import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import delete
from sqlalchemy.exc import IntegrityError

from quizapp.course import schema, tables
from quizapp.course.database import Database, postgres_url
from quizapp.course.site import Site, database_of, prepare
from quizapp.errors import QuizappError
from quizapp.folders import shipped
from tests.course.classroom import Classroom, race, right


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    def add(body):
        folder = shutil.copytree(shipped("migrations"), tmp_path / "migrations")
        newest = max(folder.glob("versions/*.py")).name.partition("_")[0]
        (folder / "versions" / "9000_next.py").write_text(
            "import sqlalchemy as sa\nfrom alembic import op\n"
            f"revision, down_revision = '9000', '{newest}'\ndef upgrade():\n    {body}\n"
        )
        monkeypatch.setattr(schema, "shipped", lambda _: folder)

    return add


def differences(db):
    with db.read() as connection:
        return compare_metadata(MigrationContext.configure(connection), tables.metadata)


def test_migrations_build_the_tables_that_the_code_describes(db):
    assert differences(db) == []


def test_servers_that_start_together_share_one_schema_and_secret(tmp_path, database_url):
    sites = race(lambda _: prepare(tmp_path / "data", database_url), threads=4)
    assert isinstance(sites[0], Site)
    assert sites == [sites[0]] * 4


def test_a_secret_file_from_the_first_schema_becomes_every_machines_secret(tmp_path, database_url):
    with closing(database_of(tmp_path, database_url)) as db, db.exclusive() as connection:
        schema.migrate(connection, "0001")
    (tmp_path / "secret").write_text("as it was\n")
    assert prepare(tmp_path, database_url).secret == "as it was"
    (tmp_path / "secret").write_text("another machine's")
    assert prepare(tmp_path, database_url).secret == "as it was"


def test_a_blanked_secret_is_made_anew(db, tmp_path, database_url):
    old = prepare(tmp_path / "data", database_url).secret
    (tmp_path / "data" / "secret").write_text(old)
    with db.write() as connection:
        connection.exec_driver_sql("UPDATE site SET secret = ''")
    assert prepare(tmp_path / "data", database_url).secret not in ("", old)


def test_schema_from_a_newer_release_is_refused(db):
    with db.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(QuizappError, match="newer release"):
        schema.upgrade(db)


def test_failed_migration_changes_nothing(db, add_migration):
    add_migration("op.add_column('course', sa.Column('extra', sa.Text)); 1 / 0")
    with pytest.raises(ZeroDivisionError):
        schema.upgrade(db)
    assert differences(db) == []


def test_sqlite_is_backed_up_and_keeps_its_grades_when_a_table_is_rebuilt(tmp_path, add_migration):
    with closing(Database(prepare(tmp_path / "data").url)) as db:
        room = Classroom(db)
        room.submit(right(room.open()))
        add_migration("with op.batch_alter_table('variant', recreate='always'): pass")
        schema.upgrade(db)
        assert room.open().tries[0].marking.score == 1
        with pytest.raises(IntegrityError), db.write() as connection:
            connection.execute(delete(tables.variant))

    (backup,) = (tmp_path / "data").glob("*-schema-*.sqlite3")
    with closing(sqlite3.connect(backup)) as copy:
        assert copy.execute("SELECT count(*) FROM grade").fetchone() == (1,)


def test_sqlite_commits_reach_the_disk(tmp_path):
    with closing(Database(prepare(tmp_path).url)) as db, db.read() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2  # FULL


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_data_is_for_its_owner_alone(room, tmp_path):
    folder = tmp_path / "data"
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


def test_both_spellings_of_a_postgres_url_work():
    assert postgres_url("postgres://u:p@h/d") == postgres_url(" postgresql://u:p@h/d\n")


@pytest.mark.parametrize(
    "url",
    ["mysql://u:hunter2@h/d", "hunter2", "postgres://u:hunter2", "postgres://u:x@hunter2@h/d"],
)
def test_bad_url_is_refused_without_repeating_it(url):
    with pytest.raises(QuizappError) as error:
        postgres_url(url)
    assert "hunter2" not in str(error.value)


def test_missing_driver_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(QuizappError, match=r"pip install .psycopg"):
        postgres_url("postgres://u@h/d")


def test_database_that_refuses_is_named_without_its_password(tmp_path, new_postgres_database):
    url = new_postgres_database().replace("@", ":hunter2@") + "_missing?password=hunter2"
    with pytest.raises(QuizappError, match="_missing") as error:
        prepare(tmp_path, url)
    assert "hunter2" not in str(error.value)
