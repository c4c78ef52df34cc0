from datetime import timedelta

import pytest

from quizapp.course import tables
from quizapp.course.answering import attempts, submissions
from quizapp.course.answering.handing_in import hand_in, mark_all_ended
from quizapp.course.answering.submissions import Outcome, keep_draft
from quizapp.course.answering.work import Closed
from quizapp.course.grades.reports import report
from quizapp.course.problem_sets.policy import Reveal
from quizapp.course.problem_sets.timings import check_all_marked, count_being_marked
from quizapp.course.refusals import Refused
from tests.course.classroom import LATE, race, right, wrong
from tests.course.test_attempts import at, begin, type_in


def hand_in_both(room, **policy):
    begin(room, **policy)
    for index in 0, 1:
        type_in(room, right(room.open(index)), at(1), index)
    hand_in(room.db, room.timing(), at(2))


def score(room):
    return report(room.db, room.course, room.student.id, [room.set], at(3)).on(room.set.id).earned


def test_marks_follow_once_however_many_workers_give_them(room):
    hand_in_both(room)
    assert (room.count(tables.submission), room.open().closed(at(3))) == (0, Closed.HANDED_IN)
    assert race(lambda _: mark_all_ended(room.db, at(3))) == [None] * 8
    assert (room.count(tables.submission), score(room)) == (2, 16)


def test_half_a_score_is_neither_shown_nor_exported_and_is_completed_after_a_kill(room):
    def die_at_the_second_draft():
        if room.count(tables.submission):
            raise SystemExit

    hand_in_both(room)
    with pytest.raises(SystemExit):
        mark_all_ended(room.db, at(3), die_at_the_second_draft)
    assert (room.count(tables.submission), score(room)) == (1, None)
    with pytest.raises(Refused, match="still marking 1 of"):
        check_all_marked(room.db, room.course.id, at(3))

    mark_all_ended(room.db, LATE)
    assert (score(room), count_being_marked(room.db, room.course.id, LATE)) == (16, 0)


def test_answers_sent_after_handing_in_replace_nothing(room):
    hand_in_both(room, verdicts=Reveal.WHEN_FINISHED)
    assert type_in(room, wrong(), at(3)).outcome is Outcome.CLOSED
    mark_all_ended(room.db, at(4))
    assert (room.count(tables.submission), score(room)) == (2, 16)


def test_a_slow_save_from_before_handing_in_is_counted(room):
    begin(room)
    work = room.open()
    attempts.finish(room.db, room.student, room.set, at(2))
    keep_draft(room.db, work, right(work), at(1))
    mark_all_ended(room.db, at(3))
    assert score(room) == 6


@pytest.mark.parametrize("marked_first", [False, True])
@pytest.mark.parametrize("verdicts", [Reveal.AT_ONCE, Reveal.WHEN_FINISHED])
def test_a_save_that_queued_while_another_worker_took_the_hand_in_counts(
    room, verdicts, marked_first
):
    begin(room, tries=1, verdicts=verdicts)
    type_in(room, wrong(), at(0.5))
    hand_in(room.db, room.timing(), at(2))
    if marked_first:
        mark_all_ended(room.db, at(0.9))  # a job's clock is behind its own queue
    assert type_in(room, right(room.open()), at(1)).outcome is Outcome.SAVED
    mark_all_ended(room.db, at(3))
    assert (score(room), room.timing().handed_in) == (6, True)


def test_a_save_that_lands_during_marking_is_left_for_the_next_round(room):
    begin(room)
    type_in(room, right(room.open()), at(1))
    second = room.open(1)
    hand_in(room.db, room.timing(), at(2))
    mark_all_ended(room.db, at(3), lambda: keep_draft(room.db, second, right(second), at(1)))
    assert score(room) is None
    mark_all_ended(room.db, at(3))
    assert score(room) == 16


def test_reopening_first_counts_what_was_handed_in(room):
    hand_in_both(room)
    attempts.reopen(room.db, room.staff(), room.set, room.student.id, at(60), at(3))
    assert score(room) == 16


def test_no_change_to_the_set_strands_drafts_that_were_handed_in(room):
    hand_in_both(room)
    with pytest.raises(Refused, match="could lose its answers"):
        room.edit(minutes=None)
    mark_all_ended(room.db, at(3))
    room.edit(minutes=None)
    assert score(room) == 16


def test_an_attempt_is_found_when_its_time_or_the_set_ends(room):
    begin(room, due_at=at(40))
    attempts.start(room.db, room.enrol("Bo"), room.set, "", at(20))
    moments = at(30), at(30) + timedelta(seconds=1), at(41)
    assert [count_being_marked(room.db, room.course.id, each) for each in moments] == [0, 1, 2]


def test_saving_marks_nothing_but_says_what_cannot_be_read(room, monkeypatch):
    begin(room)
    monkeypatch.delattr(submissions, "judge")
    assert [*type_in(room, {**right(room.open()), "p": "what"}, at(1)).unreadable] == ["p"]
