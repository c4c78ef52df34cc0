import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from quizapp.web.turns import InTurn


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
