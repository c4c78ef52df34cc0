from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import insert, update

from quizapp.course import tables
from quizapp.course.answering import attempts, handing_in, standing
from quizapp.course.answering.dealing import deal
from quizapp.course.answering.submissions import Outcome, save
from quizapp.course.answering.variants import NotStarted, new_practice
from quizapp.course.answering.work import Closed
from quizapp.course.people import roster
from quizapp.course.problem_sets import extensions, sets
from quizapp.course.problem_sets.policy import Reveal
from quizapp.course.problem_sets.timings import AttemptRunning, timing_on
from quizapp.course.refusals import NotFound, Refused
from tests.course.classroom import LATE, NOW, race, right, wrong


def at(minutes):
    return NOW + timedelta(minutes=minutes)


def begin(room, **policy):
    room.edit(**{"minutes": 30, **policy})
    attempts.start(room.db, room.student, room.set, "", NOW)


def type_in(room, answers, when, index=0):
    return save(room.db, room.student, room.open(index).id, answers, when)


def test_nothing_opens_before_the_opening_time_or_the_start(room):
    room.edit(opens_at=at(10))
    with pytest.raises(NotStarted):
        room.open()
    room.edit(minutes=30)
    with pytest.raises(Refused):
        attempts.start(room.db, room.student, room.set, "", at(9))
    room.edit(opens_at=None)
    with pytest.raises(NotStarted):
        room.open()
    with pytest.raises(Refused):
        attempts.start(room.db, room.student, room.set, "", LATE)
    assert room.count(tables.attempt) == 0


def test_starting_twice_does_not_restart_the_clock(room):
    room.edit(minutes=30)
    dealt = race(lambda _: attempts.start(room.db, room.student, room.set, "", NOW))
    assert all(each in ([], list(room.set.items)) for each in dealt) and any(dealt)
    attempts.start(room.db, room.student, room.set, "", at(20))
    assert timing_on(room.db, room.set.id, room.student.id).seconds_left(at(20)) == 600


def test_access_code_is_read_in_any_case_and_guesses_are_limited(room):
    room.edit(access_code="Blue Heron")
    guesses = race(lambda n: attempts.start(room.db, room.student, room.set, f"é{n}", NOW), 14)
    assert sum("not the access code" in str(each) for each in guesses) == attempts.MAX_GUESSES
    with pytest.raises(Refused, match="Too many"):
        attempts.start(room.db, room.student, room.set, "Blue Heron", at(1))
    attempts.start(room.db, room.student, room.set, " blueHERON", at(attempts.GUESS_MINUTES))
    assert room.open().closed(NOW) is None


def test_student_with_extra_time_is_on_time_after_the_set_closes(room):
    ada = roster.get_student(room.db, room.course, room.student.id)
    extensions.accommodate(room.db, room.staff(), [ada], 150, NOW)
    begin(room, minutes=40, due_at=at(45))
    handing_in.mark_all_ended(room.db, at(57))
    assert room.submit(right(room.open()), at=at(58)).work.earned == 6


def test_only_answers_within_the_time_limit_count(room):
    begin(room)
    room.submit({"w": right(room.open())["w"]}, at=at(10))
    assert room.submit(right(room.open()), at=at(35)).outcome is Outcome.CLOSED
    handing_in.mark_all_ended(room.db, at(36))
    assert (room.open().earned, len(room.open().tries)) == (2, 1)


def test_drafts_are_graded_once_at_expiry_with_nobodys_help(room):
    begin(room)
    type_in(room, {**right(room.open()), "p": "0.0.1", "reject": ""}, at(5))
    type_in(room, right(room.open(1)), at(30), index=1)
    handing_in.mark_all_ended(room.db, at(30))
    assert room.count(tables.submission) == 0

    race(lambda _: handing_in.mark_all_ended(room.db, at(31)), 4)
    assert [room.open(index).earned for index in (0, 1)] == [2, 10]
    assert room.open().tries[0].marking.steps["p"].verdict == "blank"
    assert room.count(tables.submission) == 2
    assert timing_on(room.db, room.set.id, room.student.id).finished_at == at(30)


def test_answers_after_the_limit_do_not_overwrite_a_draft_saved_in_time(room):
    begin(room)
    type_in(room, right(room.open()), at(29))
    assert type_in(room, wrong(), at(31)).outcome is Outcome.CLOSED
    assert room.open().earned == 6


def test_save_that_arrived_in_time_counts_even_if_closing_overtook_it(room):
    begin(room)
    handing_in.mark_all_ended(room.db, at(31))
    type_in(room, right(room.open()), at(30))
    handing_in.mark_all_ended(room.db, at(32))
    assert room.open().earned == 6


@pytest.mark.parametrize(
    "policy", [{"tries": 1}, {"tries": 2, "fresh_retry": True}, {"penalty_percent": 50}]
)
def test_save_that_queued_while_an_older_draft_took_its_try_still_counts(room, policy):
    begin(room, **policy)
    type_in(room, wrong(), at(29))
    handing_in.mark_all_ended(room.db, at(31))
    assert type_in(room, right(room.open()), at(30)).outcome is Outcome.SAVED
    handing_in.mark_all_ended(room.db, at(32))
    assert (room.open().earned, room.open().assignment.tries_used) == (6, 1)
    extensions.add_time(room.db, room.staff(), room.set, 1, at(40))  # which sums it up again
    assert (room.open().earned, room.open().assignment.tries_used) == (6, 1)


def test_time_added_after_the_last_try_was_collected_gives_no_further_try(room):
    begin(room, tries=1)
    type_in(room, wrong(), at(29))
    handing_in.mark_all_ended(room.db, at(31))
    extensions.add_time(room.db, room.staff(), room.set, 10, at(32))
    assert type_in(room, right(room.open()), at(33)).outcome is Outcome.CLOSED
    handing_in.mark_all_ended(room.db, at(41))
    assert room.open().earned == 0


def test_a_save_and_added_time_take_their_locks_in_the_same_order(room, monkeypatch):
    begin(room)
    attempts.reopen(room.db, room.staff(), room.set, room.student.id, at(60), at(31))
    work, restate, saving = room.open(), standing.restate, []

    def restate_during_a_save(*arguments):
        saving.append(pool.submit(save, room.db, room.student, work.id, wrong(), at(33)))
        wait(saving, timeout=0.3)
        restate(*arguments)

    monkeypatch.setattr(standing, "restate", restate_during_a_save)
    with ThreadPoolExecutor(1) as pool:
        extensions.add_time(room.db, room.staff(), room.set, 10, at(33))
    assert saving[0].result().outcome is Outcome.SAVED


def test_slow_save_does_not_undo_a_later_one_and_emptied_boxes_stay_empty(room):
    begin(room)
    type_in(room, wrong(2), at(2))
    type_in(room, wrong(1), at(1))
    assert room.open().draft.answers["w"] == wrong(2)["w"]
    type_in(room, {}, at(3))
    assert room.open().draft is None


def test_draft_taken_at_closing_never_lowers_a_mark_that_was_shown(room):
    begin(room)
    room.submit({"w": right(room.open())["w"]})
    type_in(room, wrong(), at(5))
    handing_in.mark_all_ended(room.db, at(31))
    assert (room.open().earned, len(room.open().tries)) == (2, 2)


def test_slow_save_does_not_replace_an_exam_answer_submitted_after_it(room):
    begin(room, verdicts=Reveal.AFTER_DUE)
    room.submit(right(room.open()), at=at(6))
    type_in(room, wrong(), at(5))
    handing_in.mark_all_ended(room.db, at(31))
    assert room.open().earned == 6


def test_empty_boxes_are_counted_in_the_latest_answers(room):
    begin(room)
    room.submit({"w": "1.11"}, at(1))
    type_in(room, {"xbar": "1", "s": "2"}, at(2), index=1)
    empty = attempts.empty_boxes(room.db, timing_on(room.db, room.set.id, room.student.id))
    assert [empty[item.id] for item in room.set.items] == [2, 3]


def test_draft_needs_a_try_left(room):
    begin(room, tries=1)
    room.submit(wrong())
    type_in(room, right(room.open()), at(5))
    handing_in.mark_all_ended(room.db, at(31))
    assert room.open().earned == 0


def test_untimed_sets_draft_is_never_graded(room):
    room.edit(verdicts=Reveal.WHEN_FINISHED)
    room.submit({**right(room.open()), "p": "what"})
    handing_in.mark_all_ended(room.db, LATE)
    attempts.finish(room.db, room.student, room.set, NOW)
    assert room.count(tables.submission) == 0


def test_finishing_counts_drafts_and_only_reopening_undoes_it(room):
    begin(room)
    type_in(room, {"w": right(room.open())["w"]}, at(1))
    attempts.finish(room.db, room.student, room.set, at(2))
    extensions.add_time(room.db, room.staff(), room.set, 10, at(3))
    assert (room.open().earned, room.open().closed(at(3))) == (2, Closed.HANDED_IN)

    logged = room.count(tables.audit)
    attempts.reopen(room.db, room.staff(), room.set, room.student.id, LATE + timedelta(1), LATE)
    assert room.submit(right(room.open()), at=LATE).work.earned == 6
    assert room.count(tables.audit) == logged + 1


def test_added_time_resumes_an_attempt_that_had_run_out(room):
    begin(room)
    handing_in.mark_all_ended(room.db, at(31))
    extensions.add_time(room.db, room.staff(), room.set, 10, at(32))
    assert type_in(room, right(room.open()), at(35)).outcome is Outcome.SAVED
    handing_in.mark_all_ended(room.db, at(41))
    assert room.open().earned == 6


def test_time_added_for_everybody_reaches_a_reopened_attempt(room):
    begin(room)
    attempts.reopen(room.db, room.staff(), room.set, room.student.id, at(200), at(100))
    extensions.add_time(room.db, room.staff(), room.set, 10, at(110))
    assert timing_on(room.db, room.set.id, room.student.id).deadline.ends_at == at(210)


def test_practice_is_shut_only_while_the_attempt_runs(room):
    begin(room)
    with pytest.raises(AttemptRunning):
        new_practice(room.db, room.student, "t-test", at(29))
    assert new_practice(room.db, room.enrol("Bo"), "t-test", at(29))
    assert new_practice(room.db, room.student, "t-test", at(31))


def pooled(room):
    """Two of the first four problems, and the fifth."""
    names = ["wald-p-value", "t-test", "normal-mle", "bernoulli-se", "z-cutoff"]
    made = room.publish("Pooled", dict.fromkeys(names, 2))
    with room.db.write() as connection:
        add = insert(tables.pool).values(set_id=made.id, draws=2).returning(tables.pool.c.id)
        members = tables.item.c.id.in_([item.id for item in made.items[:4]])
        connection.execute(update(tables.item).where(members), {"pool_id": connection.scalar(add)})
    return sets.get_set(room.db, room.course, made.id, drafts=False)


def test_pool_is_drawn_once_and_the_rest_stays_hidden(room):
    made = pooled(room)
    first, *others = race(lambda _: deal(room.db, made, room.student.id, NOW))
    assert others == [first] * 7
    assert len(first) == 3 and first[-1] == made.items[-1]
    undrawn = next(index for index, item in enumerate(made.items) if item not in first)
    with pytest.raises(NotFound):
        room.open(undrawn, problem_set=made)


def test_students_get_their_own_draws_and_orders(room):
    made = pooled(room)
    made = replace(made, policy=replace(made.policy, shuffle=True))
    students = [room.enrol(f"s{number}") for number in range(25)]
    hands = [deal(room.db, made, each.id, NOW) for each in students]
    assert hands == [deal(room.db, made, each.id, NOW) for each in students]
    assert len({frozenset(item.id for item in hand) for hand in hands}) > 1
    assert len({hand.index(made.items[-1]) for hand in hands}) > 1


def test_attempt_follows_items_that_are_added_or_moved(room):
    room.open()
    room.edit({"z-cutoff": 1, "t-test": 10, "wald-p-value": 6})
    assert deal(room.db, room.set, room.student.id, NOW) == list(room.set.items)
    assert room.open().assignment.next_item_id == room.set.items[1].id


def test_pinned_givens_reach_every_student(room):
    with room.db.write() as connection:
        connection.execute(update(tables.item).values(pinned={"alpha": 0.01}))
    room.set = sets.get_set(room.db, room.course, room.set.id, drafts=False)
    drawn = [room.open(student=room.enrol(f"s{number}")) for number in range(6)]
    assert {work.variant.given_json()["alpha"] for work in drawn} == {0.01}
