import pytest

from quizapp.web.app import create_app
from tests.web.visitor import Visitor


@pytest.fixture
def app(db):
    return create_app(db, "a secret for tests")


@pytest.fixture
def student(app, room):
    """Ada, looking at her variant of the Wald test."""
    visitor = Visitor(app, room.student)
    visitor.get(f"/variants/{room.open().id}")
    return visitor


@pytest.fixture
def teacher(app, room):
    """The instructor, on the course's front page."""
    visitor = Visitor(app, room.teacher)
    visitor.get(f"/courses/{room.course.id}")
    return visitor
