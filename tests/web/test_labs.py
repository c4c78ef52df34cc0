"""The labs' pages."""

import pytest

from quizapp.course.answering import attempts
from quizapp.engine import lessons
from quizapp.engine.labs import LABS
from tests.course.classroom import NOW
from tests.web.visitor import Visitor


def test_each_lab_is_listed_and_links_to_its_lessons(student):
    for lab in LABS.values():
        student.get("/labs")
        page = student.follow(lab.title)
        assert page.status == 200 and len(page.html.select("#outcome svg[aria-label]")) == 2
        assert "$" not in page.text and len(page.source.encode()) < 50_000
        linked = {link["href"] for link in page.html.select("main li a[href^='/lessons/']")}
        taught = [each for each in lessons.entries().values() if lab.id in each.labs]
        assert taught and linked == {f"/lessons/{each.id}" for each in taught}


def test_the_outcome_alone_is_the_pages_own(student):
    alone = student.get("/labs/coverage/outcome?n=33&draw=5")
    assert alone.source in student.get("/labs/coverage?n=33&draw=5").source
    assert "n = 33" in alone.text


@pytest.mark.parametrize("n", ["101", "1", "1e9", "nan", "many", ""])
def test_a_setting_out_of_range_is_named_and_the_others_are_kept(student, n):
    page = student.get(f"/labs/power?n={n}&effect=0.2")
    assert page.status == 422
    assert "Sample size n must be a number from 2 to 100, so 25 is used." in page.text
    assert "an effect of 0.2σ with n = 25" in page.text


def test_an_unknown_lab_is_not_found(student):
    assert student.get("/labs/other").status == student.get("/labs/other/outcome").status == 404


@pytest.mark.parametrize(
    ("open_book", "calculator", "status"),
    [(False, True, 409), (True, False, 409), (True, True, 200)],
)
def test_a_timed_attempt_closes_the_labs_unless_it_allows_book_and_calculator(
    app, room, open_book, calculator, status
):
    room.edit(minutes=600, open_book=open_book, calculator=calculator)
    bo = room.enrol("Bo")
    attempts.start(room.db, bo, room.set, "", NOW)
    visitor = Visitor(app, bo)
    for path in ("/labs", "/labs/power", "/labs/power/outcome"):
        assert visitor.get(path).status == status
