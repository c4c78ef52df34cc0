from types import SimpleNamespace

import pytest

from quizapp.course import tables
from quizapp.course.answering import attempts, handing_in, submissions
from quizapp.web import traffic
from quizapp.web.traffic import Traffic, arrival, is_busy
from tests.course.classroom import LATE, NOW, right
from tests.web.visitor import Visitor


def request(path="/", method="GET"):
    return {"REQUEST_METHOD": method, "PATH_INFO": path}


@pytest.mark.parametrize("path", ["/sign-in", "/join/ABC", "/welcome/token"])
def test_a_password_has_a_queue_of_its_own(path):
    site = Traffic(lambda *_: ["pages"], lambda *_: ["passwords"], None)
    assert site(request(path, "POST"), None) == ["passwords"]
    assert site(request(path), None) == site(request("/draft", "POST"), None) == ["pages"]


def test_attempts_are_closed_no_later_than_the_oldest_request_that_waits():
    site = Traffic(lambda environ, _: (arrival(environ), site.answered_until()), None, None)
    arrived, answered_until = site(request(), None)
    assert arrived == answered_until < site.answered_until()


@pytest.mark.parametrize("unread", [{"CONTENT_LENGTH": "999999"}, {"HTTP_TRANSFER_ENCODING": "x"}])
def test_a_request_has_not_arrived_while_its_body_may_be_on_the_way(unread):
    assert Traffic(None, None, uploads=lambda environ, _: [arrival(environ)])(
        request() | unread, None
    ) == [None]


def test_a_job_waits_for_a_lull_but_advances_without_one(monkeypatch):
    naps = []
    clock = SimpleNamespace(monotonic=lambda: sum(naps), sleep=naps.append)
    monkeypatch.setattr(traffic, "time", clock)
    site = Traffic(lambda *_: site.give_way(), None, None)
    site.give_way()
    assert not naps
    site(request(), None)
    assert sum(naps) == pytest.approx(traffic.LONGEST_WAIT_SECONDS, abs=traffic.LULL_SECONDS)


def test_a_worker_is_busy_only_while_requests_come_thick(monkeypatch):
    site, clock = Traffic(lambda environ, start_response: is_busy(environ), None, None), 5
    monkeypatch.setattr(traffic.time, "monotonic", lambda: clock)
    assert [site(request(), None) for _ in range(21)] == [False] * 20 + [True]
    clock += 1
    assert not site(request(), None)


def test_in_a_rush_the_hand_in_is_acknowledged_and_the_score_follows(app, room, monkeypatch):
    monkeypatch.setattr("quizapp.web.attempts.is_busy", lambda _: True)
    room.edit(minutes=600)
    attempts.start(room.db, room.student, room.set, "", NOW)
    submissions.save(room.db, room.student, room.open().id, right(room.open()), NOW)
    ada, teacher = Visitor(app, room.student), Visitor(app, room.staff().account)
    course = f"/courses/{room.course.id}"

    ada.get(f"{course}/sets/{room.set.id}/finish")
    page = ada.press("Finish and hand in")
    assert "being marked" in page.text and "Total" not in page.text
    assert room.count(tables.submission) == 0
    assert "still being marked" in teacher.get(f"{course}/grades").text
    for kind in "csv", "submissions":
        assert teacher.get(f"{course}/grades.csv?format={kind}").status == 409

    handing_in.mark_all_ended(room.db, LATE)
    assert "Total 6 / 16" in ada.get(page.path).text
    assert teacher.get(f"{course}/grades.csv").status == 200
