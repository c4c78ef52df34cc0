from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from quizapp.course.grades.gradebook import gradebook
from quizapp.course.people.staff import enrolled
from quizapp.course.problem_sets import extensions, seats
from quizapp.course.problem_sets.policy import Reveal
from quizapp.course.problem_sets.timings import timing_on
from quizapp.course.refusals import Refused
from quizapp.course.times import show
from tests.course.classroom import DUE, LATE, NOW, race, right

LATER = DUE + timedelta(days=3)


def extend(room, until=LATER):
    students = enrolled(room.db, room.staff())
    extensions.grant_extension(room.db, room.staff(), room.set, students, until, NOW)


def everyone(room):
    return seats.seats(room.db, room.staff(), room.set, NOW)


def test_plus_five_days_keeps_the_hour_across_a_clock_change(room):
    room.edit(due_at=datetime(2026, 10, 30, 21, tzinfo=UTC))
    due_at = extensions.due_plus(room.set, 5, "America/New_York")
    assert show(due_at, "America/New_York") == "Wed 4 Nov 2026, 17:00 EST"


def test_extension_makes_late_work_punctual_until_it_is_removed(room):
    def earned():
        return gradebook(room.db, room.course).lines[0].earned[room.set.id]

    room.edit(closes_at=LATER, late_percent=50)
    room.submit(right(room.open()), at=LATE)
    extend(room)
    assert earned() == 6
    extensions.remove_extension(room.db, room.staff(), room.set, everyone(room)[0].student, NOW)
    assert earned() == 3


def test_extension_cannot_shorten_the_time(room):
    with pytest.raises(Refused, match="after the set's due date"):
        extend(room, DUE)


def test_grants_at_the_same_moment_all_succeed(room):
    assert race(lambda n: extend(room, LATER + timedelta(days=n)), 4) == [None] * 4


def test_extension_past_the_release_is_noticed_until_solutions_are_held(room):
    def noticed():
        overrun = seats.past_release(room.set, everyone(room), NOW)
        return len(overrun.students) if overrun else 0

    assert noticed() == 0
    extend(room)
    assert noticed() == 1
    room.edit(release_at=LATER)
    assert noticed() == 0
    room.edit(release_at=None, solutions=Reveal.NEVER)
    assert noticed() == 0


def test_classmates_solutions_wait_for_an_accommodation_and_for_added_time(room):
    room.edit(minutes=40)
    ada, ben = everyone(room)[0].student, room.enrol("Ben")
    extensions.accommodate(room.db, room.staff(), [ada], 150, NOW)
    assert timing_on(room.db, room.set.id, ben.id).release_at == DUE + timedelta(minutes=20)
    assert seats.past_release(replace(room.set, extra_minutes=10), everyone(room), NOW) is None

    bens = [everyone(room)[1].student]
    extensions.grant_extension(
        room.db, room.staff(), room.set, bens, DUE + timedelta(minutes=10), NOW
    )
    assert seats.past_release(room.set, everyone(room)[1:], NOW) is None  # as his assistant sees it


@pytest.mark.parametrize("typed", ["1.5", " 1,50 ", "1.5x", "1.5 ×", "X1.5", "150%", "150 %"])
def test_multiplier_reads_as_people_type_it(typed):
    assert extensions.read_multiplier(typed) == 150


@pytest.mark.parametrize("typed", ["", "0.5", "150", "50%", "nan", "1e1"])
def test_unclear_multiplier_is_refused(typed):
    with pytest.raises(Refused):
        extensions.read_multiplier(typed)
