from datetime import timedelta

import pytest

from quizapp.course.grades.gradebook import gradebook
from quizapp.course.problem_sets import editing, sets
from quizapp.course.problem_sets.policy import Policy
from quizapp.course.refusals import Refused
from tests.course.classroom import LATE, NOW, right


def total(room):
    return gradebook(room.db, room.course).lines[0].total


def test_problem_taken_out_and_put_back_keeps_its_work(room):
    work = room.submit(right(room.open())).work
    room.edit({"t-test": 10})
    assert total(room) is None
    room.edit({"wald-p-value": 8, "t-test": 10})
    assert (room.open().id, total(room)) == (work.id, 8)


def test_set_that_a_student_opened_cannot_be_deleted(room):
    room.open()
    with pytest.raises(Refused):
        sets.delete_set(room.db, room.staff(), room.set, NOW)
    sets.delete_set(room.db, room.staff(), room.draft("Spare", {"t-test": 1}), NOW)
    assert sets.list_sets(room.db, room.course, drafts=True) == [room.set]


def test_new_set_cannot_be_published_already_closed(room):
    with pytest.raises(Refused, match="due date has passed"):
        sets.publish(room.db, room.draft("Week 2", {"t-test": 1}), LATE)


def test_closed_set_with_work_can_be_published_again(room):
    room.submit(right(room.open()))
    sets.unpublish(room.db, room.set, NOW)
    sets.publish(room.db, room.set, LATE)
    assert total(room) == 6


def test_set_needs_its_own_title_and_problems_from_the_bank(room):
    for title, points, field in [
        ("Week 1", {"t-test": 1}, "title"),
        (" ", {"t-test": 1}, "title"),
        ("Week 2", {}, "problems"),
        ("Week 2", {"no-such": 1}, "problems"),
    ]:
        with pytest.raises(Refused) as refusal:
            room.draft(title, points)
        assert refusal.value.field == field


def test_moving_a_problem_up_reorders_the_set(room):
    sets.move_up(room.db, room.set, room.set.items[1])
    moved = sets.get_set(room.db, room.course, room.set.id, drafts=True)
    assert [item.problem for item in moved.items] == ["t-test", "wald-p-value"]
    assert room.open(0, problem_set=moved).assignment.next_item_id == moved.items[1].id


def test_a_mistyped_year_does_not_close_an_open_set(room):
    editing.check_new_due_date(room.set, Policy(due_at=NOW - timedelta(hours=2)), NOW)
    with pytest.raises(Refused, match="in the past"):
        editing.check_new_due_date(room.set, Policy(due_at=NOW - timedelta(days=360)), NOW)
