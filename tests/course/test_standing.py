from datetime import timedelta
from decimal import Decimal

import pytest
from scipy.stats import norm
from sqlalchemy import select

from quizapp.course import tables
from quizapp.course.answering import standing
from quizapp.course.answering.judging import judge
from quizapp.course.answering.submissions import Outcome, submit
from quizapp.course.answering.variants import retry
from quizapp.course.answering.work import own_work
from quizapp.course.people import roster
from quizapp.course.problem_sets import extensions
from quizapp.course.problem_sets.policy import Policy, Reveal
from quizapp.course.refusals import Refused
from tests.course.classroom import DUE, LATE, NOW, flipped, race, right, wrong

CLOSE = DUE + timedelta(days=2)


def third(room):
    return {"w": right(room.open())["w"]}


def extend(room, until):
    ada = roster.get_student(room.db, room.course, room.student.id)
    extensions.grant_extension(room.db, room.staff(), room.set, [ada], until, NOW)


def test_late_work_earns_late_credit_until_the_closing(room):
    room.edit(closes_at=CLOSE)
    assert room.submit(third(room), at=LATE).work.earned == Decimal("1.4")
    assert room.submit(right(room.open()), CLOSE + timedelta(seconds=1)).outcome is Outcome.CLOSED
    assert room.submit(right(room.open()), at=CLOSE).work.earned == Decimal("4.2")


@pytest.mark.parametrize("verdicts", [Reveal.AT_ONCE, Reveal.AFTER_DUE])
def test_late_work_never_lowers_a_mark_even_once_extended(room, verdicts):
    room.edit(closes_at=CLOSE, verdicts=verdicts)
    room.submit(third(room))
    assert room.submit(wrong(), at=LATE).work.earned == 2
    extend(room, CLOSE)
    assert room.open().earned == 2


def test_extension_makes_late_work_on_time(room):
    room.edit(closes_at=CLOSE)
    assert room.submit(right(room.open()), at=LATE).as_try.late
    extend(room, LATE)
    assert (room.open().earned, room.open().tries[0].late) == (6, False)


def test_work_sent_on_time_never_becomes_late(room):
    room.submit(right(room.open()), at=DUE)
    room.edit(due_at=DUE - timedelta(days=1), closes_at=CLOSE)
    assert room.open().earned == 6


def test_each_earlier_try_costs_the_penalty(room):
    room.edit(penalty_percent=10)
    for answers in (wrong(1), wrong(2), right(room.open())):
        room.submit(answers)
    assert room.open().earned == Decimal("4.8")
    room.edit(penalty_percent=60)
    assert room.open().earned == 0


def test_with_verdicts_hidden_the_last_answers_count_and_changes_are_free(room):
    room.edit(tries=1, verdicts=Reveal.AFTER_DUE, penalty_percent=10)
    answers = right(room.open())
    earned = [
        room.submit(each).work.earned for each in (flipped(answers), answers, wrong(), answers)
    ]
    assert earned == [4, 6, 0, 6]
    assert (room.open().closed(NOW), room.open().assignment.tries_used) == (None, 1)


def test_showing_verdicts_later_does_not_turn_the_last_answers_into_the_best(room):
    room.edit(tries=1, verdicts=Reveal.NEVER)
    room.submit(right(room.open()))
    room.submit(third(room))
    room.edit(verdicts=Reveal.AT_ONCE)
    assert (room.open().earned, room.open().assignment.solved) == (2, False)


def test_fresh_retry_gives_each_try_its_own_numbers_and_shares_the_tries(room):
    room.edit(tries=2, fresh_retry=True)
    first = room.open()
    with pytest.raises(Refused):
        retry(room.db, room.student, first.id, NOW)
    room.submit(third(room))
    assert room.submit(right(first)).outcome is Outcome.CLOSED

    (second_id,) = set(race(lambda _: retry(room.db, room.student, first.id, NOW)))
    second = room.open()
    assert second.id == second_id and second.variant.given_json() != first.variant.given_json()
    assert submit(room.db, room.student, second.id, wrong(), NOW).work.earned == 2
    for each in (first, second):
        assert own_work(room.db, room.student, each.id).tries_left == 0
        with pytest.raises(Refused):
            retry(room.db, room.student, each.id, NOW)


@pytest.mark.parametrize("percent", [100, 50, 0])
def test_follow_through_earns_the_sets_share(room, percent):
    room.edit(follow_through_percent=percent)
    w = abs(room.open().variant.key_json()["w"]) + 0.3
    answers = {"w": f"{w:.6f}", "p": f"{2 * norm.sf(w):.8f}"}
    p = room.submit(answers).as_try.marking.steps["p"]
    assert (p.verdict, p.credit) == ("follows", percent / 100)


def test_voided_step_has_full_credit_whatever_was_typed(room):
    marking = judge(room.open().variant, {**wrong(), "p": "what"}, Policy(), ["p"], [])
    assert (marking.score, marking.unreadable) == (pytest.approx(1 / 3), False)


def test_restating_agrees_with_what_submitting_wrote(room):
    room.edit(closes_at=CLOSE, penalty_percent=10)
    answers = right(room.open())
    room.submit(flipped(answers))
    room.submit(answers, at=LATE)
    room.submit(right(room.open(1)), index=1)
    both = select(tables.standing), select(*tables.variant.c["id", "best_score", "solved"])
    with room.db.write() as connection:
        before = [set(connection.execute(each)) for each in both]
        standing.restate(connection, room.set.id)
        assert [set(connection.execute(each)) for each in both] == before
        last = connection.scalar(select(tables.submission.c.id).filter_by(try_number=2))
        ask = connection, room.set.id, room.set.items[0].id
        assert standing.scores(*ask, {}) == {room.student.id: 666_667}
        first = connection.scalar(select(tables.submission.c.id).order_by("id"))
        assert standing.scores(*ask, {first: 0, last: 10**6}) == {room.student.id: 630_000}
