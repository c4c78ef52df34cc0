"""The demo's course shows a term in progress."""

from datetime import UTC, datetime

from sqlalchemy import select

from quizapp.course import tables as t
from quizapp.course.demo import build_demo
from quizapp.course.grades.flags import their_flags
from quizapp.course.grades.gradebook import gradebook
from quizapp.course.people.accounts import account_named
from quizapp.course.people.courses import course_named
from quizapp.course.people.staff import Right, staff_with, their_students
from quizapp.course.practice.habits import usual_mistakes
from quizapp.course.practice.records import progress_of_many
from quizapp.course.problem_sets.seats import State, seats
from quizapp.course.problem_sets.sets import list_sets


def test_the_demo_is_a_term_in_progress_with_a_quiz_left_for_the_visitor(db):
    now = datetime.now(UTC)
    teacher, learner = build_demo(db, now)
    course = course_named(db, "DEMO")
    staff = staff_with(db, account_named(db, teacher.username), course.id, Right.MANAGE)

    students = their_students(db, staff)
    assert [(each.rostered, each.waiting) for each in students] == [(True, False)] * 30
    assert {each.sections for each in students} == {("Lab A",), ("Lab B",)}
    weights = {each.name: each.weight for each in gradebook(db, course).categories}
    assert weights == {"Homework": 60, "Quizzes": 40}

    _, homework, quiz, mastery = list_sets(db, course, drafts=False)
    assert mastery.policy.mastery_percent == 100
    assert quiz.policy.minutes
    assert not quiz.policy.has_ended(now)
    states = {seat.student.username: seat.state for seat in seats(db, staff, quiz, now)}
    assert states[learner.username] is State.NOT_STARTED
    assert set(states.values()) == {State.NOT_STARTED, State.FINISHED}

    assert sum(bool(seat.timing.extension_due_at) for seat in seats(db, staff, homework, now)) == 1
    assert len(their_flags(db, staff, resolved=False)) == 1
    practised = progress_of_many(db, [each.account_id for each in students], now)
    assert sum(bool(each.started) for each in practised.values()) == 21
    assert usual_mistakes(db, account_named(db, learner.username).id, now)
    with db.read() as connection:
        assert connection.scalars(select(t.adjustment.c.hundredths)).all() == [2400]
        assert set(connection.scalars(select(t.submission.c.late))) == {True, False}
