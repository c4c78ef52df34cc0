from dataclasses import replace

import pytest
from sqlalchemy import update

from quizapp.course import tables
from quizapp.course.answering import lesson_examples
from quizapp.course.answering.lesson_examples import example_for
from quizapp.engine import lessons
from quizapp.engine.variant import draw
from tests.web.visitor import Visitor

NORMAL = lessons.entries()["normal-mle"]


def deal(room, variant, *fields):
    """Makes Ada's graded variant of a problem agree with this one in its givens or its key."""
    work = room.open(problem_set=room.publish("Week 2", {variant.problem.id: 1}))
    values = {"givens": variant.given_json(), "key": variant.key_json()}
    with room.db.write() as connection:
        theirs = update(tables.variant).filter_by(id=work.id)
        connection.execute(theirs.values({field: values[field] for field in fields}))


def test_every_lesson_is_listed_and_shows_its_parts_in_order(student):
    listed = [a["href"] for a in student.get("/lessons").html.select(".rows a")]
    assert listed == [f"/lessons/{id}" for id in lessons.entries()]
    for path, lesson in zip(listed, lessons.entries().values(), strict=True):
        page = student.get(path)
        headings = [h.text for h in page.html.select("main h2")]
        assert headings[0] == "The idea", path
        assert headings.index("An example") < headings.index("Traps"), path
        assert {a["href"] for a in page.html.select(".lesson a")} <= lessons.entries().keys(), path
        assert not page.html.select("td[style], th[style]"), path  # which the CSP would block
        for heading in page.html.select(".lesson th"):  # axe reads maths alone as empty
            assert "".join(heading.find_all(string=True, recursive=False)).strip(), path
        assert all(len(page.html.find_all(id=id)) == 1 for id in lesson.mistakes), path


def test_the_topics_of_ones_course_come_first(room, student):
    with room.db.write() as connection:
        connection.execute(update(tables.course).values(topics=["mle"]))
    first, second, *_ = student.get("/lessons").html.select("main h2")
    assert first.text == "Maximum likelihood"
    assert second.text == "Models and probability Beyond your course"


def test_the_examples_download_is_the_data_on_the_page(student):
    shown = [
        float(cell.text) for cell in student.get("/lessons/normal-mle").html.select(".data td")
    ]
    _, *rows = student.get("/lessons/normal-mle?csv").source.splitlines()
    assert shown and [float(row) for row in rows] == shown
    assert student.get("/lessons/parametric-models?csv").status == 404


@pytest.mark.parametrize(
    ("lesson_id", "field"),
    [("parametric-models", "givens"), ("normal-mle", "key"), ("finding-the-mle", "key")],
)
def test_the_example_is_never_ones_graded_variant(room, lesson_id, field):
    lesson = lessons.entries()[lesson_id]
    usual = example_for(room.db, room.student.id, lesson)
    deal(room, usual.variant, field)
    theirs = example_for(room.db, room.student.id, lesson)
    assert theirs.variant.given_json() != usual.variant.given_json()
    assert example_for(room.db, room.teacher.id, lesson) is usual


def test_a_lesson_can_choose_its_example(room):
    example = example_for(room.db, room.student.id, replace(NORMAL, seed=7))
    assert example.variant.given_json() == draw(example.variant.problem, 7).given_json()


def test_with_no_other_variant_the_lesson_has_no_example(room, student, monkeypatch):
    monkeypatch.setattr(lesson_examples, "MAX_SEEDS", 1)
    deal(room, example_for(room.db, room.student.id, NORMAL).variant, "givens", "key")
    for path in ("/lessons/normal-mle", "/lessons/normal-mle?csv"):
        page = student.get(path)
        assert "Traps" in page.text and "An example" not in page.text


@pytest.mark.parametrize("open_book", [True, False])
def test_a_timed_attempt_closes_the_lessons_unless_it_is_open_book(app, room, open_book):
    paths = ["/lessons", "/lessons/normal-mle", "/lessons/normal-mle?csv"]
    room.edit(minutes=30, open_book=open_book)
    ada, quiz = Visitor(app, room.student), f"/courses/{room.course.id}/sets/{room.set.id}"
    ada.get(quiz)
    ada.press("Start")
    assert {ada.get(path).status for path in paths} == {200 if open_book else 409}
    ada.post(f"{quiz}/finish")
    assert {ada.get(path).status for path in paths} == {200}
