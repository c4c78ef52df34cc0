"""Real databases for the tests, and the rule that CI lets nothing skip."""

import itertools
import os
import random
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from quizapp.course.database import Database
from quizapp.course.site import prepare
from tests.course.classroom import Classroom


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped((yield))


def _failed_if_skipped(report):
    forbidden = os.environ.get("QUIZAPP_TEST_NO_SKIP") == "1"
    if forbidden and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"QUIZAPP_TEST_NO_SKIP forbids this. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _never_the_developers_database_or_mail():
    for setting in ("QUIZAPP_DATABASE_URL", "QUIZAPP_SMTP_HOST", "QUIZAPP_SITE_URL"):
        os.environ.pop(setting, None)
    for setting in list(os.environ):
        if setting.startswith(("QUIZAPP_OIDC_", "QUIZAPP_PASSWORDS", "QUIZAPP_TRUSTED_")):
            del os.environ[setting]


def _postgres_binaries():
    folders = [Path(found).parent for found in [shutil.which("initdb")] if found]
    if shutil.which("pg_config"):
        asked = subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True)
        folders.append(Path(asked.stdout.strip()))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return next((folder for folder in folders if shutil.which("initdb", path=folder)), None)


@pytest.fixture(scope="session")
def new_postgres_database():
    """Starts a throw-away cluster. Each call of the result gives an empty database's URL."""
    psycopg = pytest.importorskip("psycopg")
    binaries = _postgres_binaries()
    if binaries is None:
        pytest.skip("PostgreSQL is not installed: no initdb found")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    with tempfile.TemporaryDirectory(prefix="quizapp-postgres-") as folder:
        user = "nobody" if sys.platform != "win32" and os.geteuid() == 0 else None
        if user:  # PostgreSQL refuses to run as root
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [binaries / program, "-D", "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "quizapp", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        with Path(folder, "data", "postgresql.conf").open("a") as settings:
            settings.write(f"port = {port}\nlisten_addresses = '127.0.0.1'\nfsync = off\n")
            settings.write("unix_socket_directories = ''\ntimezone = 'Asia/Tokyo'\n")
        run("pg_ctl", "-l", "log", "-w", "start")
        server = f"postgresql://quizapp@127.0.0.1:{port}"
        names = (f"test{number}" for number in itertools.count())

        def new_database():
            with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {(name := next(names))}")
            return f"{server}/{name}"

        try:
            yield new_database
        finally:
            run("pg_ctl", "-m", "immediate", "-w", "stop")


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """The value of QUIZAPP_DATABASE_URL for an empty database of each kind."""
    if request.param == "postgresql":
        return request.getfixturevalue("new_postgres_database")()
    return None


@pytest.fixture
def db(tmp_path, database_url):
    with closing(Database(prepare(tmp_path / "data", database_url).url)) as database:
        yield database


@pytest.fixture
def room(db, monkeypatch):
    monkeypatch.setattr(secrets, "randbits", random.Random(1).getrandbits)  # the same variants
    return Classroom(db)
