from datetime import timedelta

import pytest

from quizapp.course.answering.submissions import Outcome, submit
from quizapp.course.answering.variants import new_practice
from quizapp.course.answering.work import open_solution, own_work, work_in_course
from quizapp.course.people import places, roster
from quizapp.course.problem_sets.policy import Reveal
from quizapp.course.refusals import NotFound, Refused
from tests.course.classroom import DUE, LATE, NOW, race, right, wrong


@pytest.mark.parametrize(
    ("solutions", "due_at", "at_first", "when_finished", "when_late"),
    [
        (Reveal.AFTER_DUE, DUE, False, False, True),
        (Reveal.AFTER_DUE, None, False, True, False),
        (Reveal.WHEN_FINISHED, DUE, False, True, True),
        (Reveal.NEVER, DUE, False, False, False),
    ],
)
def test_solution_waits_for_its_release(
    room, solutions, due_at, at_first, when_finished, when_late
):
    room.edit(tries=1, solutions=solutions, due_at=due_at)
    assert room.open().may_open_solution(NOW) is at_first
    assert room.open().may_open_solution(LATE) is when_late
    room.submit(wrong())
    assert room.open().may_open_solution(NOW) is when_finished


def test_full_marks_do_not_release_the_solution_before_the_due_date(room):
    work = room.submit(right(room.open())).work
    assert (work.shows_solution(NOW), work.shows_solution(LATE)) == (False, True)
    with pytest.raises(Refused):
        open_solution(room.db, room.student, work.id, NOW)


def test_extension_gives_no_tries_to_a_student_who_saw_the_solution(room):
    other = room.enrol("Bo")
    assert not room.open(student=other).shows_solution(LATE)
    open_solution(room.db, room.student, room.open().id, LATE)
    room.edit(due_at=LATE + timedelta(days=1))
    assert room.submit(right(room.open()), at=LATE).outcome is Outcome.CLOSED
    assert room.submit(wrong(), at=LATE, student=other).outcome is Outcome.COUNTED


def test_no_try_is_counted_after_the_solution_even_in_a_race(room):
    variant_id = new_practice(room.db, room.student, "wald-p-value", NOW)

    def act(number):
        if number:
            return submit(room.db, room.student, variant_id, wrong(number), NOW)
        open_solution(room.db, room.student, variant_id, NOW)
        return own_work(room.db, room.student, variant_id)

    on_opening, *receipts = race(act)
    assert {r.outcome for r in receipts} <= {Outcome.COUNTED, Outcome.CLOSED}
    assert on_opening.shows_solution(NOW)
    assert own_work(room.db, room.student, variant_id).tries == on_opening.tries


def test_practice_is_hidden_from_the_instructor(room):
    with pytest.raises(NotFound):
        work_in_course(room.db, room.course, new_practice(room.db, room.student, "t-test", NOW))


def test_removed_student_loses_access_but_not_work(room):
    work = room.submit(right(room.open())).work
    student = roster.get_student(room.db, room.course, room.student.id)
    places.remove_student(room.db, room.staff(), student, NOW)
    with pytest.raises(NotFound):
        own_work(room.db, room.student, work.id)
    with pytest.raises(Refused, match="removed"):
        roster.join(room.db, room.course, room.student, "", NOW)

    student = roster.get_student(room.db, room.course, room.student.id)
    places.restore_student(room.db, room.staff(), student, NOW)
    assert room.open().earned == 6
