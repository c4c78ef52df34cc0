import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from quizapp.course import tables
from quizapp.course.answering import attempts, handing_in, submissions
from quizapp.web import traffic
from quizapp.web.traffic import AT_ONCE, Traffic, is_busy
from quizapp.web.turns import InTurn
from tests.course.classroom import LATE, NOW, right
from tests.web.visitor import Visitor


def request(path="/", method="GET"):
    return {"REQUEST_METHOD": method, "PATH_INFO": path}


@pytest.mark.parametrize("path", ["/sign-in", "/stats/join/ABC", "/welcome/token"])
def test_queueing_passwords_hold_up_no_page(path):
    hashing = threading.Barrier(2 * AT_ONCE + 1, timeout=30)

    def app(environ, start_response):
        return [hashing.wait()]

    site = Traffic(app, InTurn(app))
    with ThreadPoolExecutor(2 * AT_ONCE) as pool:
        sign_ins = [pool.submit(site, request(path, "POST"), None) for _ in range(2 * AT_ONCE)]
        assert site(request(), None) and all(each.result() for each in sign_ins)


def test_only_a_few_run_at_once_and_a_job_still_advances():
    inside, entered, leave = [], threading.Semaphore(0), threading.Event()

    def app(environ, start_response):
        inside.append(environ)
        entered.release()
        return [leave.wait(30)]

    site = Traffic(app)
    with ThreadPoolExecutor(2 * AT_ONCE) as pool:
        replies = [pool.submit(site, request(), None) for _ in range(2 * AT_ONCE)]
        assert all(entered.acquire(timeout=30) for _ in range(AT_ONCE))
        site.give_way()
        assert len(inside) == AT_ONCE
        leave.set()
    assert all(each.result() == [True] for each in replies)


def test_a_worker_is_busy_only_while_requests_come_thick(monkeypatch):
    site, clock = Traffic(lambda environ, start_response: is_busy(environ)), 5
    monkeypatch.setattr(traffic.time, "monotonic", lambda: clock)
    assert [site(request(), None) for _ in range(21)] == [False] * 20 + [True]
    clock += 1
    assert not site(request(), None)


def test_in_a_rush_the_hand_in_is_acknowledged_and_the_score_follows(app, room, monkeypatch):
    monkeypatch.setattr("quizapp.web.attempts.is_busy", lambda _: True)
    room.edit(minutes=30)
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
