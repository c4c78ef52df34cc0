"""A request counts as of when all of it reached the server, and not at all if it never did."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from quizapp.course import tables as t
from quizapp.course.problem_sets.policy import Policy
from quizapp.web.traffic import MOST_BYTES_AHEAD
from quizapp.web.turns import MOST_AT_ONCE
from tests.course.classroom import race
from tests.durability.hall import eventually, now
from tests.durability.load import EXAM
from tests.durability.replay import check_against_replay, stored_tries
from tests.durability.test_races import typed

CROWD = 5 * MOST_AT_ONCE  # more than two workers serve at once


def seated(hall, exam, count):
    students = [hall.student() for _ in range(count)]
    return {hall.seat(student, exam)[0]: student for student in students}


def leave_seconds(hall, seconds):
    ends_at = now() + timedelta(seconds=seconds)
    with hall.db.write() as connection:
        started_at = ends_at - timedelta(minutes=EXAM.minutes)
        connection.execute(update(t.attempt).values(started_at=started_at))
    return ends_at


def check_counted(hall, exam, answers):
    def check():
        tries = stored_tries(hall)
        assert {id: [each.answers for each in tries[id]][-1:] for id in answers} == answers
        assert all(at for (at,) in hall.rows(select(t.attempt.c.finished_at)))

    eventually(check)
    check_against_replay(hall, exam)


def test_saves_that_queue_past_the_time_limit_count(hall):
    exam = hall.publish(EXAM)
    students = seated(hall, exam, CROWD)
    ends_at = leave_seconds(hall, 3)
    with ThreadPoolExecutor(CROWD) as pool:
        with hall.db.write() as connection:  # for which every save must wait
            connection.execute(update(t.variant).values(draw=1))
            replies = pool.map(lambda id: students[id].save(id, typed(id)), students)
            time.sleep((ends_at - now()).total_seconds() + 0.5)
        assert [reply.status for reply in replies] == [200] * CROWD
    check_counted(hall, exam, {id: [typed(id)] for id in students})


def test_of_saves_that_race_the_time_limit_the_last_acknowledged_counts(hall):
    exam = hall.publish(EXAM)
    students = seated(hall, exam, 6)
    leave_seconds(hall, 2)

    def save_until_refused(number):
        id, sent = [*students][number], 1000
        while (reply := students[id].save(id, typed(sent + 1))).status == 200:
            sent += 1
        assert reply.status == 409 and sent > 1000
        return id, [typed(sent)]

    check_counted(hall, exam, dict(race(save_until_refused, len(students))))


def start_posting(hall, student, variant_id, missing, padding=0):
    """A submission whose last bytes have yet to be sent."""
    body = f"csrf_token={student.token}&x={'x' * padding}&answer-limits=2&answer-df=125"
    connection = socket.create_connection(("127.0.0.1", hall.server.port), timeout=60)
    connection.sendall(
        f"POST /variants/{variant_id} HTTP/1.1\r\nHost: localhost\r\n"
        f"Cookie: {student.cookie.key}={student.cookie.value}\r\n"
        f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}\r\n"
        f"\r\n{body.removesuffix(missing)}".encode()
    )
    return connection


@pytest.mark.parametrize("padding", [0, MOST_BYTES_AHEAD])
def test_slow_connections_hold_up_nobody_and_one_that_breaks_uses_no_try(hall, padding):
    student, homework = hall.student(), hall.publish(Policy(tries=2))
    variant_id = student.open(hall.path(homework, homework.items[0]))
    with ExitStack() as stack:
        whole, *broken = (
            stack.enter_context(start_posting(hall, student, variant_id, "5", padding))
            for _ in range(CROWD)
        )
        assert {student.get(f"/variants/{variant_id}").status for _ in range(10)} == {200}
        for each in broken:
            each.shutdown(socket.SHUT_WR)
        whole.sendall(b"5")
        assert whole.recv(12) == b"HTTP/1.1 200"
        assert not [each for each in broken if each.recv(12) == b"HTTP/1.1 200"]
    assert [each.answers for each in stored_tries(hall)[variant_id]] == [typed(125)]


def test_http_2_is_refused_since_its_requests_need_not_say_that_a_body_follows(hall):
    with socket.create_connection(("127.0.0.1", hall.server.port), timeout=60) as connection:
        connection.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
        assert connection.recv(5) in (b"", b"HTTP/")  # and no frame of settings
