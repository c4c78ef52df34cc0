import pytest
from sqlalchemy import update

from quizapp.course import tables
from quizapp.course.people.courses import Role
from tests.course.classroom import right
from tests.course.test_insight import ONE_TAIL, forget_a_tail, simulated_scores, write
from tests.web.visitor import Visitor


@pytest.fixture
def urls(room):
    course = f"/courses/{room.course.id}"
    return f"{course}/insight", f"{course}/sets/{room.set.id}/insight"


def test_both_pages_explain_the_classs_mistakes(room, teacher, urls):
    forget_a_tail(room, room.student)
    room.enrol("<b>Bo</b>")
    course, one_set = map(teacher.get, urls)
    assert f"{ONE_TAIL.title} 1 of 2 {ONE_TAIL.explanation}" in course.text
    assert f"{ONE_TAIL.title} 1 of 1 {ONE_TAIL.explanation}" in one_set.text
    assert one_set.html.h4.text.startswith("Two-sided")
    for page in (course, one_set):
        assert [link.text for link in page.html.select(".absentees a")] == ["<b>Bo</b>"]


def test_a_histogram_comes_with_its_numbers(room, teacher, urls):
    room.submit(right(room.open()))
    for url in (urls[1], f"{urls[0]}/totals"):
        figure = teacher.get(url).html.select_one("figure")
        assert "median of 38%" in figure.svg["aria-label"]
        rows = {row.th.text: row.td.text for row in figure.select("tbody tr")}
        assert [band for band, count in rows.items() if count != "0"] == ["30% to under 40%"]


def test_before_any_answer_the_pages_say_what_will_come(teacher, urls):
    assert "No answer so far has matched" in teacher.get(urls[0]).text
    assert "No answers yet" in teacher.get(urls[1]).text


def test_a_tiny_class_is_told_why_it_has_no_statistics(room, teacher, urls):
    room.submit(right(room.open()))
    text = teacher.get(urls[1]).text
    assert "Too few students" in text
    assert "alpha needs at least 10 students" in text
    assert "1 student has problems left to answer" in text


def test_equal_scores_are_not_given_a_reliability(room, teacher, urls):
    simulated_scores(room)
    assert "With only 14 students, it is a rough estimate" in teacher.get(urls[1]).text
    write(room, update(tables.standing).values(score=1_000_000))
    text = teacher.get(urls[1]).text
    assert "All scored the same" in text
    assert "alpha is undefined" in text


def test_an_assistant_is_told_whose_work_is_counted(app, room, urls):
    marker = Visitor(app, room.hire("marker", Role.MARKER, "B"))
    for page in map(marker.get, urls):
        assert "Only your students are counted: section B." in page.text
        assert "Ada" not in page.text
