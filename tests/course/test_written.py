from decimal import Decimal

import pytest

from quizapp.course import tables
from quizapp.course.grades import marking_queue, written
from quizapp.course.people.courses import Role
from quizapp.course.refusals import Refused
from tests.course.classroom import race
from tests.course.faulty import ESSAY, MENDED, SOURCE, Faulty


@pytest.fixture
def quiz(room):
    """Ada has 2.5 points, and a written answer that is worth 5."""
    quiz = Faulty(room, SOURCE + ESSAY)
    quiz.answer(room.student, 1, meaning="It covers the mean.")
    return quiz


def waiting(room, marker=None):
    return [pile.waiting for pile in marking_queue.piles(room.db, room.staff(marker))]


def test_marking_appends_a_grade_and_empties_the_queue(room, quiz):
    assert waiting(room) == [1]
    logged = room.count(tables.audit)
    quiz.mark(quiz.answers()[0], 50, "How often?")
    assert (quiz.points(room.student), waiting(room)) == (5, [0])
    assert (room.count(tables.grade), room.count(tables.audit)) == (2, logged + 1)
    quiz.mark(quiz.answers()[0], 0)
    assert (quiz.points(room.student), room.count(tables.grade)) == (Decimal("2.5"), 3)


def test_same_text_is_marked_once_for_every_try(room, quiz):
    quiz.answer(room.student, 2, meaning="It covers the mean.")
    (answer,) = quiz.answers()
    quiz.mark(answer, 100)
    quiz.answer(room.student, 0, meaning="It covers the mean.")
    assert (quiz.points(room.student), waiting(room)) == (10, [0])


def test_new_text_waits_again(room, quiz):
    quiz.mark(quiz.answers()[0], 50)
    quiz.answer(room.student, 1, meaning="Nine times in ten.")
    assert waiting(room) == [1]
    assert [answer.mark is None for answer in quiz.answers()] == [False, True]


def test_two_markers_do_not_overwrite_each_other(room, quiz):
    (answer,) = quiz.answers()
    results = race(lambda number: quiz.mark(answer, 10 * number), threads=4)
    assert sum(isinstance(result, Refused) for result in results) == 3
    assert room.count(tables.written_mark) == 1


def test_double_click_marks_once(room, quiz):
    (answer,) = quiz.answers()
    assert race(lambda _: quiz.mark(answer, 50), threads=4) == [None] * 4
    assert room.count(tables.grade) == 2


def test_staff_marks_survive_a_regrade_and_a_void_that_is_undone(room, quiz):
    quiz.mark(quiz.answers()[0], 50, "How often?")
    assert not quiz.apply(quiz.unchanged()).remarked
    quiz.apply(quiz.revised(MENDED + ESSAY))
    assert quiz.points(room.student) == Decimal("7.5")
    quiz.apply(quiz.voiding("meaning"))
    assert quiz.points(room.student) == 10
    quiz.apply(quiz.voiding("meaning", void=False), lower=True)
    assert (quiz.points(room.student), waiting(room)) == (Decimal("7.5"), [0])
    assert quiz.work(room.student).tries[0].marking.steps["meaning"].reason == "How often?"


def test_markers_see_only_their_sections(room, quiz):
    room.place(room.student, "A")
    ours, other = room.hire("Mo", Role.MARKER, "A"), room.hire("Nel", Role.MARKER, "B")
    assert (waiting(room, ours), len(quiz.answers(ours))) == ([1], 1)
    assert (waiting(room, other), quiz.answers(other)) == ([], [])


def test_skipping_visits_every_waiting_answer(room, quiz):
    for name in "BCD":
        quiz.answer(room.enrol(name), 1, meaning=name)
    answers, seen = quiz.answers(), [None]
    for _ in answers:
        seen.append(marking_queue.next_waiting(room.staff(), answers, seen[-1]))
    assert set(seen[1:]) == set(answers)


@pytest.mark.parametrize("typed", ["", "0.5", "101", "-1", "half", "9" * 5000])
def test_credit_that_is_no_percentage_is_refused(typed):
    assert written.read_credit(" 75 % ") == 75
    with pytest.raises(Refused):
        written.read_credit(typed)


def test_text_that_was_replaced_in_an_exam_needs_no_marking(room):
    quiz = Faulty(room, SOURCE + ESSAY)
    quiz.hide_verdicts()
    for text in ("A first thought.", "On reflection."):
        quiz.answer(room.student, 1, meaning=text)
    (answer,) = quiz.answers()
    quiz.mark(answer, 100)
    assert (answer.text, waiting(room)) == ("On reflection.", [0])
