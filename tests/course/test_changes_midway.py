"""What staff change while students work must lose no answer and give no free mark."""

from datetime import timedelta
from decimal import Decimal

import pytest

from quizapp.course.answering import attempts, handing_in
from quizapp.course.answering.submissions import save
from quizapp.course.grades import regrade
from quizapp.course.people import roster
from quizapp.course.problem_sets import extensions, sets
from quizapp.course.problem_sets.policy import Reveal
from quizapp.course.problem_sets.timings import timing_on
from quizapp.course.refusals import Refused
from tests.course.classroom import LATE, NOW, flipped, right
from tests.course.faulty import ESSAY, MENDED, SOURCE, Faulty


def ago(minutes):
    return NOW - timedelta(minutes=minutes)


def timing(room):
    return timing_on(room.db, room.set.id, room.student.id)


def sit(room, since, **policy):
    room.edit(minutes=30, **policy)
    attempts.start(room.db, room.student, room.set, "", since)


def test_time_limit_cannot_be_added_to_a_set_that_was_opened(room):
    room.open()
    with pytest.raises(Refused) as refusal:
        room.edit(minutes=30)
    assert refusal.value.field == "minutes"
    assert not timing(room).is_over(NOW + timedelta(hours=1))


@pytest.mark.parametrize(
    "change", [{"minutes": 10}, {"minutes": None}, {"due_at": ago(5)}, {"opens_at": ago(-60)}]
)
def test_no_edit_strands_the_saved_answers_of_a_running_attempt(room, change):
    sit(room, ago(20))
    save(room.db, room.student, room.open().id, right(room.open()), ago(1))
    with pytest.raises(Refused, match="under way"):
        room.edit(**change)
    room.edit(minutes=21)
    handing_in.mark_all_ended(room.db, LATE)
    assert room.open().earned == 6


@pytest.mark.parametrize("kind", ["extra", "accommodation", "extension"])
def test_time_that_a_student_is_using_cannot_be_taken_back(room, kind):
    ada, by = roster.get_student(room.db, room.course, room.student.id), room.staff()
    if kind == "extension":
        room.edit(minutes=30, due_at=ago(15))
        extensions.grant_extension(room.db, by, room.set, [ada], LATE, NOW)
        attempts.start(room.db, room.student, room.set, "", ago(10))
    else:
        sit(room, ago(40))

    def give(more):
        now_set = sets.get_set(room.db, room.course, room.set.id, drafts=True)
        if kind == "extra":
            extensions.add_time(room.db, by, now_set, 30 * more, NOW)
        elif kind == "accommodation":
            extensions.accommodate(room.db, by, [ada], 100 + 100 * more, NOW)
        elif not more:
            extensions.remove_extension(room.db, by, now_set, ada, NOW)

    give(1)
    with pytest.raises(Refused, match="under way"):
        give(0)
    assert timing(room).seconds_left(NOW) == 1200


def test_answers_saved_in_time_count_though_the_problem_was_out_at_closing(room):
    sit(room, NOW)
    save(room.db, room.student, room.open().id, right(room.open()), NOW)
    both = {item.problem: item.points for item in room.set.items}
    room.edit({"t-test": Decimal(10)})
    handing_in.mark_all_ended(room.db, LATE)
    room.edit(both)
    assert room.open().earned == 6


@pytest.mark.parametrize(("saved_is_right", "points"), [(True, 6), (False, 4)])
def test_submitting_yes_and_saving_no_is_not_a_free_mark_in_an_exam(room, saved_is_right, points):
    sit(room, NOW, tries=1, verdicts=Reveal.AFTER_DUE)
    saved = right(room.open()) if saved_is_right else flipped(right(room.open()))
    room.submit(flipped(saved))
    save(room.db, room.student, room.open().id, saved, NOW)
    handing_in.mark_all_ended(room.db, LATE)
    assert room.open().earned == points


@pytest.mark.parametrize("hidden_first", [True, False])
def test_hiding_verdicts_does_not_forget_those_that_were_seen(room, hidden_first):
    answers = right(room.open())
    room.submit(flipped(answers))
    if hidden_first:
        room.edit(tries=1, verdicts=Reveal.AFTER_DUE)
    assert room.submit(answers).work.earned == 4
    room.edit(tries=1, verdicts=Reveal.AFTER_DUE)
    item = room.set.items[0]
    same = regrade.to_revision(room.db, room.set, item, item.revision)
    assert not regrade.preview(room.db, same).remarked


def test_voiding_a_step_does_not_make_a_later_decision_a_second_guess(room):
    answers = right(room.open())
    room.submit({"reject": flipped(answers)["reject"]})
    assert room.submit(answers).work.earned == 6
    for step in ("w", "p"):
        now_set = sets.get_set(room.db, room.course, room.set.id, drafts=True)
        change = regrade.voiding(room.db, now_set, now_set.items[0], step, void=True)
        assert not regrade.regrade(room.db, room.staff(), change, "Unclear", NOW, lower=True).down
    item = sets.get_set(room.db, room.course, room.set.id, drafts=True).items[0]
    same = regrade.to_revision(room.db, room.set, item, item.revision)
    assert not regrade.preview(room.db, same).remarked
    assert room.open().earned == 6


def test_voided_step_adds_to_marks_that_a_regrade_kept(room):
    quiz = Faulty(room, SOURCE + ESSAY)
    quiz.answer(room.student, 0, limits="3", meaning="It covers the mean.")
    quiz.apply(quiz.revised(MENDED + ESSAY))
    assert quiz.points(room.student) == Decimal("2.5")
    quiz.apply(quiz.voiding("limits"))
    assert quiz.points(room.student) == 5
    quiz.apply(quiz.voiding("meaning"))
    assert quiz.points(room.student) == 10
    quiz.apply(quiz.unchanged())
    assert quiz.points(room.student) == 10
