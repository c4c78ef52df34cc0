"""What practice adds up to, through real submissions."""

from datetime import timedelta

from sqlalchemy import update

from quizapp.course import tables as t
from quizapp.course.answering.submissions import submit
from quizapp.course.answering.variants import new_practice
from quizapp.course.answering.work import own_work
from quizapp.course.practice.exposure import exposed_by_variant
from quizapp.course.practice.guiding import next_practice
from quizapp.course.practice.habits import shared_mistakes, usual_mistakes
from quizapp.course.practice.records import progress_of, progress_of_many, skills_of
from quizapp.course.practice.skills import Progress, State
from quizapp.course.problem_sets.policy import Reveal
from tests.course.classroom import LATE, NOW, race, right, wrong
from tests.course.practising import answer, master, one_tail, practise

WALD, MINUTE = "wald-p-value", timedelta(minutes=1)


def state(room, at=NOW):
    return progress_of(room.db, room.student.id, at).state(WALD)


def usual(room, at=NOW, course_id=None):
    return [(e.id, e.times) for e in usual_mistakes(room.db, room.student.id, at, course_id)]


def fresh(room):
    return own_work(room.db, room.student, new_practice(room.db, room.student, WALD, NOW))


def test_progress_can_be_read_as_of_any_time(room):
    master(room, WALD)
    times = (NOW - 6 * MINUTE, NOW - MINUTE, NOW, NOW + timedelta(days=3))
    assert [state(room, at) for at in times] == list(State)
    bo = room.enrol("Bo")
    both = progress_of_many(room.db, [room.student.id, bo.id], NOW)
    assert both == {room.student.id: Progress({WALD}, {WALD}), bo.id: Progress()}


def test_graded_work_second_tries_and_aided_answers_show_no_mastery(room):
    room.submit(right(room.open()))
    assert state(room) is State.NEW
    practise(room, WALD)
    second = practise(room, WALD, lambda _: wrong())
    submit(room.db, room.student, second, right(own_work(room.db, room.student, second)), NOW)
    practise(room, WALD)
    aided = fresh(room)
    with room.db.write() as connection:
        connection.execute(update(t.variant).filter_by(id=aided.id).values(aided=True))
    submit(room.db, room.student, aided.id, right(aided), NOW)
    practise(room, WALD)
    assert state(room) is State.STARTED
    practise(room, WALD)
    assert state(room) is State.MASTERED


def test_tries_sent_at_once_each_count_once(room):
    works = [fresh(room) for _ in range(4)]
    race(lambda n: submit(room.db, room.student, works[n % 4].id, right(works[n % 4]), NOW))
    assert skills_of(room.db, room.student.id)[WALD].run == 4


def test_a_mistake_is_usual_from_its_second_variant_until_avoided_twice(room):
    seen = []
    steps = (one_tail, one_tail, answer, lambda _: wrong(), answer, one_tail)
    for n, answering in enumerate(steps):
        practise(room, WALD, answering, NOW + n * MINUTE)
        shared = [(e.id, e.students) for e in shared_mistakes(room.db, [room.student.id])]
        assert shared == [(id, 1) for id, _ in usual(room)]
        seen.append(dict(usual(room)).get("one_tail"))
    assert seen == [None, 2, 2, 2, None, 3]


def test_a_graded_mistake_counts_only_once_its_verdict_is_shown(room):
    room.edit(verdicts=Reveal.AFTER_DUE)
    practise(room, WALD, one_tail)
    room.submit(one_tail(room.open().variant))
    assert usual(room) == []
    assert usual(room, LATE) == usual(room, LATE, room.course.id) == [("one_tail", 2)]
    assert usual(room, LATE, room.course.id + 1) == []


def test_a_usual_mistake_brings_variants_that_can_expose_it_until_it_stops(room):
    for _ in range(2):
        practise(room, WALD, one_tail)
    exposing = []
    for n in range(1, 8):
        at = NOW + n * MINUTE
        work = own_work(room.db, room.student, next_practice(room.db, room.student, (), at))
        exposing.append("one_tail" in exposed_by_variant(work.variant))
        submit(room.db, room.student, work.id, answer(work.variant), at)
    assert exposing == [False, True, False, True, False, False, False]
    assert usual(room) == []
