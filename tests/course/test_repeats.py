"""A problem with few variants gives no mastery, and no marks, for copying."""

import itertools
from datetime import timedelta

import pytest

from quizapp.course.answering import hints, variants
from quizapp.course.answering.lesson_examples import example_for
from quizapp.course.answering.submissions import submit
from quizapp.course.answering.work import open_solution, own_work
from quizapp.course.practice.records import skills_of
from quizapp.engine import bank, lessons
from quizapp.engine.variant import draw
from tests.course.classroom import NOW, race
from tests.course.practising import answer

WALD, LATER = "wald-p-value", NOW + timedelta(minutes=61)


@pytest.fixture
def only(monkeypatch):
    """Leaves the problem with just the variants of these seeds."""

    def limit(*seeds):
        queue = itertools.cycle([draw(bank.load(WALD), seed) for seed in seeds])
        monkeypatch.setattr(variants, "draw", lambda *_: next(queue))

    return limit


def take(room, at=NOW):
    return own_work(room.db, room.student, variants.new_practice(room.db, room.student, WALD, at))


def run_after(room, work, at=NOW):
    submit(room.db, room.student, work.id, answer(work.variant), at)
    return skills_of(room.db, room.student.id)[WALD].run


def test_a_variant_whose_solution_was_just_seen_shows_no_mastery(room, only):
    only(101)
    open_solution(room.db, room.student, take(room, NOW - timedelta(days=1)).id, NOW)
    assert run_after(room, take(room)) == 0
    assert run_after(room, take(room, LATER), LATER) == 1


def test_the_same_answers_twice_neither_add_to_a_run_nor_break_it(room, only):
    only(101)
    assert [run_after(room, take(room)) for _ in range(2)] == [1, 1]
    only(101, 102)
    assert run_after(room, take(room)) == 2


def test_a_variant_just_worked_as_an_example_shows_no_mastery(room, only):
    only(101, 102)
    hints.take_example(room.db, take(room, NOW - timedelta(days=1)), NOW)
    only(102)
    assert run_after(room, take(room)) == 0


def test_an_example_never_solves_a_variant_open_in_another_tab(room, only):
    only(101, 102, 101, 103)
    first, second = take(room), take(room)
    hints.take_example(room.db, second, NOW)
    assert hints.example_for(room.db, second, NOW).key_json() != first.variant.key_json()


def test_a_variant_is_open_only_once_so_its_hints_stay_with_it(room, only):
    only(101)
    assert len(set(race(lambda _: take(room).id))) == 1
    hints.take_hint(room.db, take(room), "w", NOW)
    assert run_after(room, take(room)) == 0


def test_practice_goes_through_every_variant_before_it_repeats_the_oldest(room, only):
    keys = []
    for n in range(9):
        only(*range(101, 109))
        at = NOW + timedelta(minutes=n)
        run_after(room, work := take(room, at), at)
        keys.append(str(work.variant.key_json()))
    assert (len(set(keys)), keys[-1]) == (8, keys[0])


def test_a_lessons_example_is_dealt_neither_for_marks_nor_for_mastery(room, only):
    [lesson] = (each for each in lessons.entries().values() if each.example == WALD)
    read = example_for(room.db, room.student.id, lesson).variant.key_json()
    only(lesson.seed, 101, lesson.seed, 102)
    assert read not in (room.open().variant.key_json(), take(room).variant.key_json())
    only(lesson.seed)
    assert run_after(room, take(room)) == 0
