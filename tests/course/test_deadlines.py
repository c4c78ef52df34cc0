from datetime import timedelta

import pytest

from quizapp.course.problem_sets.deadlines import Deadline, Timing, deadline_for
from quizapp.course.problem_sets.policy import Policy, Reveal
from tests.course.classroom import NOW


def at(minutes):
    return NOW + timedelta(minutes=minutes)


QUIZ = Policy(opens_at=at(0), due_at=at(45), minutes=40)
HOMEWORK = Policy(due_at=at(100), closes_at=at(200))


@pytest.mark.parametrize(
    ("extension", "due", "ends"),
    [(None, 100, 200), (at(50), 100, 200), (at(150), 150, 200), (at(300), 300, 300)],
)
def test_extension_moves_the_closing_as_far_as_needed_and_nothing_forward(extension, due, ends):
    assert deadline_for(HOMEWORK, extension) == Deadline(at(due), at(ends))


@pytest.mark.parametrize(
    ("started", "percent", "extra", "ends"),
    [(0, 100, 0, 40), (0, 150, 0, 60), (30, 100, 0, 45), (30, 150, 0, 65), (30, 150, 10, 75)],
)
def test_closing_time_never_cuts_extra_time(started, percent, extra, ends):
    deadline = deadline_for(QUIZ, None, percent, extra, at(started))
    assert deadline.ends_at == at(ends) <= deadline.due_at


def test_extra_time_does_not_let_a_student_start_after_the_closing():
    assert Timing(QUIZ, time_percent=200).is_over(at(46))


def test_reopening_replaces_a_timed_attempts_end():
    assert deadline_for(QUIZ, None, 100, 0, at(0), at(20)).ends_at == at(20)
    assert deadline_for(QUIZ, None, 100, 0, at(0), at(500)) == Deadline(at(500), at(500))


@pytest.mark.parametrize(
    ("timing", "release"),
    [
        (Timing(HOMEWORK), 200),
        (Timing(HOMEWORK, extension_due_at=at(300)), 300),
        (Timing(QUIZ, time_percent=150, started_at=at(0), finished_at=at(5)), 65),
        (Timing(QUIZ, extra_minutes=10, started_at=at(0), finished_at=at(5)), 55),
        (Timing(Policy(due_at=at(100), release_at=at(400))), 400),
    ],
)
def test_no_solution_before_ones_own_deadline(timing, release):
    assert not timing.shows_solutions(at(release), finished=True)
    assert timing.shows_solutions(at(release + 1), finished=False)


def test_solutions_wait_for_hidden_verdicts():
    policy = Policy(due_at=at(100), verdicts=Reveal.AFTER_DUE, solutions=Reveal.WHEN_FINISHED)
    timing = Timing(policy, started_at=at(0), finished_at=at(5))
    assert not timing.shows_solutions(at(50), finished=True)
