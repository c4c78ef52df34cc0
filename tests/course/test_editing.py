from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from sqlalchemy import insert, select, update

from quizapp.course import tables
from quizapp.course.grades.categories import list_categories
from quizapp.course.grades.gradebook import gradebook
from quizapp.course.people.roster import students
from quizapp.course.problem_sets import copying, editing, sets
from quizapp.course.problems import library, pins
from quizapp.course.refusals import Refused
from quizapp.course.times import show
from quizapp.engine import bank
from quizapp.engine.problem_file import parse
from tests.course.classroom import DUE, LATE, NOW, right

THREE = {"wald-p-value": 5, "t-test": 5, "z-cutoff": 5}


def log(room):
    with room.db.read() as connection:
        return connection.scalars(select(tables.audit.c.action).order_by("id")).all()


def reread(room):
    room.set = sets.get_set(room.db, room.course, room.set.id, drafts=True)
    return room.set


def pool(room, draws=2):
    ids = [item.id for item in room.set.items]
    editing.make_pool(room.db, room.staff(), room.set, ids, draws, NOW)
    return reread(room)


def pin(room, **typed):
    editing.pin(room.db, room.staff(), room.set, room.set.items[1], typed, NOW)
    return reread(room)


def test_log_gives_the_old_and_new_of_each_change_and_nothing_for_none(room):
    before = log(room)
    room.edit()
    assert log(room) == before
    room.edit({"wald-p-value": 8}, tries=1)
    for words in ("Tries: 1 (was 3).", ": 8 (was 6).", "Took out One-sample t test"):
        assert words in log(room)[-1]


def test_new_late_credit_changes_marks_already_earned(room):
    room.edit(closes_at=DUE + (DUE - NOW), late_percent=50)
    room.submit(right(room.open()), at=LATE)
    assert gradebook(room.db, room.course).lines[0].earned[room.set.id] == 3
    room.edit(late_percent=75)
    assert gradebook(room.db, room.course).lines[0].earned[room.set.id] == Decimal("4.5")


def test_item_keeps_its_identity_when_its_revision_has_moved(room):
    item = room.set.items[1]
    source = bank.entries()["t-test"].source + "\n"
    mended = insert(tables.revision).values(problem="t-test", title="T", source=source, hash="new")
    with room.db.write() as connection:
        revision_id = connection.scalar(mended.returning(tables.revision.c.id))
        moved = update(tables.item).filter_by(id=item.id).values(revision_id=revision_id)
        connection.execute(moved)
    room.edit({"wald-p-value": 1})
    room.edit({"t-test": 4})
    assert [(each.id, each.revision.id) for each in room.set.items] == [(item.id, revision_id)]


def test_pool_needs_equal_points_and_something_left_undrawn(room):
    with pytest.raises(Refused, match="equal points"):
        pool(room, 1)
    room.edit(THREE)
    with pytest.raises(Refused, match="fewer than the 3"):
        pool(room, 3)
    assert pool(room).points == 10
    with pytest.raises(Refused, match="equal points"):
        room.edit(THREE | {"t-test": 6})
    room.edit({"wald-p-value": 5, "t-test": 5})
    assert (room.set.pools, room.set.points) == ({}, 10)


def test_pools_are_fixed_once_a_student_has_been_dealt_problems(room):
    room.edit(THREE)
    (pool_id,) = pool(room).pools
    with room.db.write() as connection:
        started = {"set_id": room.set.id, "account_id": room.student.id, "started_at": NOW}
        connection.execute(insert(tables.attempt), started)
    with pytest.raises(Refused, match="no longer change"):
        editing.undo_pool(room.db, room.staff(), room.set, pool_id, NOW)
    with pytest.raises(Refused, match="no longer change"):
        room.edit({"t-test": 5})
    room.edit(dict.fromkeys(THREE, 7))
    assert room.set.points == 14


def test_stories_and_constant_choices_can_be_pinned_but_not_what_depends_on_them():
    choices = pins.choices(bank.load("t-test"))
    assert list(choices) == ["story", "alpha"]
    assert choices["alpha"] == {"0.01": 0.01, "0.05": 0.05, "0.1": 0.1}


def test_every_student_gets_the_pinned_choices(room):
    pin(room, story="tablets", alpha="0.1")
    for name in ("Bo", "Cy", "Di"):
        given = room.open(1, room.enrol(name)).variant.given
        assert (given["story"], given["alpha"]) == ("tablets", 0.1)
    with pytest.raises(Refused, match="from the list"):
        pin(room, alpha="0.2")


def test_pin_that_cannot_be_drawn_names_the_failed_check():
    source = bank.entries()["t-test"].source.replace("require = [", 'require = ["alpha < 0.1", ')
    with pytest.raises(Refused, match=r"alpha = 0\.1.*`alpha < 0\.1` fails"):
        pins.read_pins(parse(source, "t-test"), {"alpha": "0.1"})


def test_pins_are_checked_again_on_publishing(room):
    draft = room.draft("Week 2", {"t-test": 1})
    stale = replace(draft, items=(replace(draft.items[0], pinned={"story": "gone"}),))
    with pytest.raises(Refused, match="`story` must be one of"):
        sets.publish(room.db, stale, NOW)


def test_copied_course_has_the_sets_as_drafts_at_the_same_hour_and_no_people(room):
    room.edit(THREE, due_at=datetime(2030, 1, 15, 21, tzinfo=UTC))
    pool(room)
    pin(room, alpha="0.01")
    category = {"course_id": room.course.id, "name": "Homework", "weight": 4000, "drop_lowest": 1}
    with room.db.write() as connection:
        added = connection.scalar(insert(tables.category).returning(tables.category.c.id), category)
        connection.execute(update(tables.problem_set).values(category_id=added))
    original = reread(room)

    new = copying.copy_course(room.db, room.staff(), "Summer", "", 182, NOW)
    (copy,) = sets.list_sets(room.db, new, drafts=True)
    (homework,) = list_categories(room.db, new)
    assert show(copy.policy.due_at, new.zone) == "Tue 16 Jul 2030, 22:00 CEST"
    assert (copy.published, copy.points, copy.category_id) == (False, 10, homework.id)
    assert [item.pinned for item in copy.items] == [{}, {"alpha": 0.01}, {}]
    assert students(room.db, new) == []
    assert reread(room) == original


def test_copied_course_uses_its_own_copies_of_the_courses_problems(room):
    source = bank.entries()["t-test"].source
    with room.db.write() as connection:
        own_id = library.add_problem(connection, room.course)
        saving = library.Saving(1, "Ours", source, None, "", 1, room.teacher.id, NOW)
        library.add_revision(connection, own_id, saving)
    room.edit({library.key_of(own_id): 3})

    new = copying.copy_course(room.db, room.staff(), "Summer", "", 0, NOW)
    (item,) = sets.list_sets(room.db, new, drafts=True)[0].items
    assert library.offered(room.db, new)[item.problem].title == "Ours"
    with pytest.raises(Refused, match="no longer on offer"):
        room.edit({item.problem: 3})
