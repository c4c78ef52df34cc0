import pytest

from quizapp.course.people.accounts import hash_password
from quizapp.course.people.sign_ins import replace_password
from tests.course.classroom import PASSWORD
from tests.deployment.deployed import deployed


@pytest.fixture(scope="package")
def site(tmp_path_factory, new_postgres_database):
    with deployed(tmp_path_factory.mktemp("deployed"), new_postgres_database()) as site:
        yield site


@pytest.fixture(scope="package")
def teacher(site):
    with site.db.write() as connection:
        replace_password(connection, site.room.teacher, hash_password(PASSWORD))
    return site.browser("teacher")
