import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from quizapp.web.turns import MOST_AT_ONCE, InTurn


def test_quick_requests_never_overlap():
    inside, crowds = [], []

    def app(environ, start_response):
        inside.append(environ)
        threading.Event().wait(0.001)
        crowds.append(len(inside))
        inside.remove(environ)
        return [environ]

    in_turn = InTurn(app, patience=60)
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda number: in_turn(number, None), range(40)))
    assert replies == [[number] for number in range(40)]
    assert set(crowds) == {1}


def test_slow_requests_are_not_waited_for():
    together = threading.Barrier(3, timeout=30)
    in_turn = InTurn(lambda environ, start_response: [together.wait()])
    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(in_turn, "abc", "abc")) == [[0], [1], [2]]


def test_a_request_that_fails_gives_up_its_turn():
    in_turn = InTurn(lambda environ, start_response: [1 / environ], patience=3600)
    with pytest.raises(ZeroDivisionError):
        in_turn(0, None)
    assert in_turn(1, None) == [1]


def test_only_so_many_slow_requests_are_served_at_once_and_the_rest_follow():
    entered, go_on = threading.Semaphore(0), threading.Event()

    def app(environ, start_response):
        entered.release()
        go_on.wait(30)
        return [environ]

    in_turn = InTurn(app, patience=0.001)
    for _ in range(2):  # their seats are given back
        with ThreadPoolExecutor(20) as pool:
            replies = pool.map(in_turn, range(20), range(20))
            assert all(entered.acquire(timeout=30) for _ in range(MOST_AT_ONCE))
            assert not entered.acquire(timeout=0.1)
            go_on.set()
            assert list(replies) == [[number] for number in range(20)]
        go_on, entered = threading.Event(), threading.Semaphore(0)


def test_lanes_serve_side_by_side():
    together = threading.Barrier(2, timeout=30)
    in_turn = InTurn(lambda environ, start_response: [together.wait()], lanes=2, patience=3600)
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(in_turn, "ab", "ab")) == [[0], [1]]
