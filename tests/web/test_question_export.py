from decimal import Decimal

from sqlalchemy import update

from quizapp.course import tables
from quizapp.course.problems.revisions import stored_revision
from quizapp.exchange.questions import apart
from tests.exchange.platforms import read_canvas, read_moodle

SAMPLED = """
format = 1
title = "Heights"
statement = "Here is a sample."
[sample]
size = [3]
columns = { x = "Height" }
[data]
x = "Height"
[steps.total]
ask = "Their total"
formula = "sum(x)"
places = 1
[population]
Height = [7, 7, 7, 7, 7, 7]
"""


def address(room):
    return f"/courses/{room.course.id}/sets/{room.set.id}/questions"


def download(visitor, url):
    return visitor.client.post(url, data={"csrf_token": visitor.token, "variants": " 2 "})


def change_first_item(room, **values):
    with room.db.write() as connection:
        connection.execute(update(tables.item).filter_by(id=room.set.items[0].id).values(**values))


def test_a_set_is_exported_with_its_points_after_its_losses_are_shown(teacher, room):
    teacher.get(address(room).removesuffix("/questions"))
    assert "no follow-through" in teacher.follow("Export questions").text
    assert "different numbers for each" in teacher.get(f"{address(room)}?format=qti").text

    response = download(teacher, f"{address(room)}?format=qti")
    assert "Week_1.zip" in response.headers["Content-Disposition"]
    title, groups = read_canvas(response.data)
    assert (title, sum(group.points for group in groups)) == ("Week 1", Decimal(16))
    assert {len(group.items) for group in groups} == {2}


def test_a_problem_is_exported_with_its_own_data_set(teacher, room):
    change_first_item(room, revision_id=stored_revision(room.db, "own", "Heights", SAMPLED).id)
    first, *_ = read_moodle(download(teacher, address(room)).data)
    assert first.gaps[0].mark("21")[0] == 1


def test_a_problem_that_cannot_be_drawn_is_named(teacher, room):
    change_first_item(room, pinned={"no_such_given": 1})
    page = teacher.post(address(room), {"variants": "1"})
    assert page.status == 422 and "wald-p-value has no given" in page.text


def test_a_count_that_is_refused_is_kept(teacher, room):
    for text in "0", "501", "ten", "²":
        page = teacher.post(address(room), {"variants": text})
        assert page.status == 422 and "from 1 to 500" in page.text
        assert page.html.select_one("#variants")["value"] == text


def test_an_export_that_takes_too_long_is_stopped(teacher, room, monkeypatch):
    monkeypatch.setattr(apart, "SECONDS", 0)
    assert "Ask for fewer" in teacher.post(address(room), {"variants": "500"}).text
