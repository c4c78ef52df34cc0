"""Real databases for the tests, and the rule that CI lets nothing skip."""

import os
import random
import secrets
from contextlib import closing

import pytest

from quizapp.course.database import Database
from quizapp.course.site import prepare
from tests.course.classroom import Classroom
from tests.postgres import throw_away_cluster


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


@pytest.fixture(scope="session")
def new_postgres_database():
    """Each call of the result gives an empty database's URL, in a cluster that tests share."""
    with throw_away_cluster() as cluster:
        yield cluster.new_database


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
