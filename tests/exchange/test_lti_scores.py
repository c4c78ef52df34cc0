"""Scores reach an LMS that is as strict as Canvas or Moodle, whatever changes them or fails."""

import time
from datetime import timedelta
from types import SimpleNamespace

import pytest
import requests
from sqlalchemy import delete, select, update

from quizapp.course import tables
from quizapp.course.answering import attempts, handing_in
from quizapp.course.answering.submissions import save, submit
from quizapp.course.grades import overrides
from quizapp.course.lms import contexts, deliveries, outbox, platforms
from quizapp.course.lms.outbox import State
from quizapp.course.people import places
from quizapp.course.problem_sets import extensions, sets
from quizapp.course.problem_sets.policy import Reveal
from quizapp.exchange.lti import connector, scores
from tests.course.classroom import DUE, LATE, NOW, race, right, wrong
from tests.course.faulty import ESSAY, MENDED, SOURCE, Faulty
from tests.course.test_mastery import WALD, assign, master
from tests.exchange.campus import campus_of
from tests.exchange.strict_lms import HANG_UP, SCORE_SCOPE
from tests.statements import statements_sent

WALD_SHARE = 6 / 16
both = pytest.mark.parametrize("campus", ["canvas", "moodle"], indirect=True)


@pytest.fixture
def campus(request, room, monkeypatch):
    monkeypatch.setattr(scores, "REST", 0)
    with campus_of(room, getattr(request, "param", "moodle")) as campus:
        yield campus


def solve(room, index=0, student=None, at=NOW):
    room.submit(right(room.open(index, student)), at, index, student)


def override(campus, points, account=None):
    room, student = campus.room, campus.student(account)
    overrides.override(room.db, room.staff(), student, room.set, None, points, "On paper", NOW)


@both
def test_each_new_score_is_sent_once_even_within_a_second(campus, room):
    room.submit(wrong())
    assert campus.sent() == 0
    room.submit(wrong(1))
    campus.send()
    solve(room)
    assert campus.sent() == WALD_SHARE
    solve(room, 1)
    assert campus.sent() == campus.sent(days=2) == 1
    assert [each["scoreGiven"] for each in campus.lms.accepted] == [0, 6, 16]
    assert campus.lms.calls == 3 and len(campus.lms.tokens) == 1 and not campus.lms.attempts
    assert room.count(tables.score_change) == 0


@both
def test_overrides_are_sent_and_an_excusal_or_no_score_clears_ours(campus, room):
    ada, staff = campus.student(), room.staff()
    overrides.excuse(room.db, staff, ada, room.set, "Ill", NOW)
    campus.send()
    assert campus.lms.calls == 0  # the LMS may hold an excusal of its own
    override(campus, "8")
    assert campus.sent() == 0.5
    overrides.excuse(room.db, staff, ada, room.set, "Ill", NOW)
    assert campus.sent() is None
    override(campus, "4")
    assert campus.sent() == 0.25
    overrides.remove_adjustment(room.db, staff, ada, room.set, None, NOW)
    assert campus.sent() is None


def test_changes_to_points_policy_and_deadlines_are_sent(campus, room):
    room.edit(closes_at=DUE + timedelta(days=2), late_percent=50)
    solve(room, at=LATE)
    assert campus.sent() == 3 / 16
    room.edit({"wald-p-value": 10, "t-test": 10})
    assert campus.sent() == 5 / 20
    room.edit(late_percent=80)
    assert campus.sent() == 8 / 20
    until = DUE + timedelta(days=1)
    extensions.grant_extension(room.db, room.staff(), room.set, [campus.student()], until, NOW)
    assert campus.sent() == 10 / 20


def test_regrades_and_written_marks_are_sent(campus, room):
    quiz = Faulty(room, SOURCE + ESSAY)
    campus.linked.assign(quiz.set_id, campus.lms.line_item(2))
    quiz.answer(room.student, 1, meaning="It covers the mean.")
    assert campus.sent(item=2) == 0.25
    quiz.apply(quiz.revised(MENDED + ESSAY))
    assert campus.sent(item=2) == 0.5
    quiz.mark(quiz.answers()[0], 100)
    assert campus.sent(item=2) == 1


def test_mastery_earned_in_practice_is_sent(campus, room):
    assign(room)
    campus.linked.assign(room.set.id, campus.lms.line_item(2))
    campus.send()
    master(room, WALD)
    assert campus.sent(item=2) == 0.5


def test_a_hidden_score_waits_for_its_students_own_release(campus, room):
    room.edit(verdicts=Reveal.AFTER_DUE)
    bo = campus.know(room.enrol("Bo"))
    until = DUE + timedelta(days=1)
    extensions.grant_extension(room.db, room.staff(), room.set, [campus.student(bo)], until, NOW)
    solve(room)
    solve(room, student=bo)
    campus.send(days=7)
    assert campus.lms.calls == 0 and campus.deliveries()["Ada"].state is State.HIDDEN
    assert campus.tally() == deliveries.Tally(sent=0, waiting=0, failed=0, hidden=2)
    assert (campus.sent(seconds=1), campus.lms.grade("Bo")) == (WALD_SHARE, None)
    assert campus.sent("Bo", days=1) == WALD_SHARE


def test_finishing_releases_a_score_and_drafts_are_counted(campus, room):
    room.edit(verdicts=Reveal.WHEN_FINISHED, minutes=30)
    bo = campus.know(room.enrol("Bo"))
    for student in (room.student, bo):
        attempts.start(room.db, student, room.set, "", NOW)
    solve(room)
    save(room.db, bo, room.open(0, bo).id, right(room.open(0, bo)), NOW)
    assert campus.sent() is None
    attempts.finish(room.db, room.student, room.set, NOW)
    assert (campus.sent(), campus.lms.grade("Bo")) == (WALD_SHARE, None)
    handing_in.mark_all_ended(room.db, NOW + timedelta(minutes=31))
    assert campus.sent("Bo", minutes=31) == WALD_SHARE


def test_no_score_is_sent_until_the_drafts_handed_in_are_marked(campus, room):
    room.edit(verdicts=Reveal.WHEN_FINISHED, minutes=30)
    attempts.start(room.db, room.student, room.set, "", NOW)
    solve(room)
    save(room.db, room.student, room.open(1).id, right(room.open(1)), NOW)
    handing_in.hand_in(room.db, room.timing(), NOW)
    assert campus.sent() is None
    handing_in.mark_all_ended(room.db, NOW)
    assert campus.sent() == 1


def test_a_queued_score_is_held_back_if_it_is_hidden_or_its_student_leaves(campus, room):
    solve(room)
    campus.lms.faults = [503]
    campus.send()
    sets.unpublish(room.db, room.set, NOW)
    assert campus.sent(minutes=5) is None
    places.remove_student(room.db, room.staff(), campus.student(), NOW)
    sets.publish(room.db, room.set, NOW)
    assert campus.sent(minutes=5) is None
    places.restore_student(room.db, room.staff(), campus.student(), NOW)
    assert campus.sent() == WALD_SHARE


def test_a_queued_score_is_not_sent_to_a_user_who_was_disconnected(campus, room):
    campus.send()
    override(campus, "4")
    campus.lms.faults = [503]
    campus.send()
    with room.db.write() as connection:
        connection.execute(delete(tables.lti_member))
    assert campus.sent(seconds=30) is None and campus.lms.calls == 1


def test_earlier_work_is_sent_to_a_new_link_a_new_line_item_and_a_new_member(room):
    bo = room.enrol("Bo")
    solve(room)
    solve(room, student=bo)
    with campus_of(room) as campus:
        assert campus.sent() == WALD_SHARE and campus.lms.calls == 1
        campus.know(bo)
        assert campus.sent("Bo") == WALD_SHARE
        with room.db.write() as connection:
            connection.execute(update(tables.lti_link), {"line_item_url": campus.lms.line_item(2)})
        assert campus.sent(item=2) == WALD_SHARE
        with room.db.write() as connection:
            connection.execute(delete(tables.lti_context))
        assert room.count(tables.lms_score) == 0


def test_a_link_given_another_set_keeps_none_of_the_old_sets_scores(campus, room):
    solve(room)
    assert campus.sent() == WALD_SHARE
    with room.db.read() as connection:
        link = connection.execute(select(tables.lti_link)).one()
    message = SimpleNamespace(
        link_id=link.lms_id, link_title="", set_id="", line_item_url=link.line_item_url
    )
    context = contexts.Context(link.context_id, room.course)
    other = room.publish("Week 2", {"t-test": 1})
    contexts.choose_set(room.db, room.staff(), context, message, other, NOW)
    assert campus.sent() is None


def test_a_submission_to_a_set_with_no_link_makes_no_query_for_the_outbox(room):
    work = room.open()
    with statements_sent() as statements:
        submit(room.db, room.student, work.id, right(work), NOW)
    [asked] = [each for each in statements if "lti_link" in each or "score_change" in each]
    assert asked.startswith("INSERT INTO submission")


@both
def test_an_outage_is_waited_out_and_only_the_newest_score_is_sent(campus, room):
    override(campus, "4")
    campus.lms.faults = [503, 429]
    campus.send()
    assert "503" in campus.deliveries()["Ada"].why
    assert campus.tally() == deliveries.Tally(sent=0, waiting=0, failed=1, hidden=0)
    override(campus, "8")
    campus.send(seconds=29)
    assert campus.lms.calls == 1
    campus.send(seconds=1)
    assert campus.sent(seconds=119) is None  # it asked for two minutes
    assert campus.sent(seconds=1) == 0.5 and len(campus.lms.accepted) == 1
    assert campus.deliveries()["Ada"].why is None


@both
def test_a_lost_answer_leaves_neither_a_stale_score_nor_an_attempt(campus):
    override(campus, "4")
    campus.send()
    override(campus, "8")
    campus.lms.faults = [HANG_UP]
    assert campus.sent() == 0.5
    override(campus, "4")
    assert campus.sent(seconds=30) == 0.25 and not campus.lms.attempts


def test_a_silent_lms_is_given_up_on(campus, monkeypatch):
    override(campus, "2")
    campus.send()
    monkeypatch.setattr(scores, "connector", lambda *of: connector.connector(*of, wait=0.05))
    campus.lms.before_score = lambda: time.sleep(0.5)
    override(campus, "4")
    campus.send()
    assert campus.deliveries()["Ada"].why == "The LMS did not answer in time."


def test_a_withdrawn_token_is_renewed_and_a_wrong_key_is_explained(campus):
    override(campus, "4")
    campus.send()
    campus.lms.tokens.clear()
    override(campus, "8")
    assert campus.sent() == 0.5
    campus.lms.tokens.clear()
    campus.lms.tool_key = connector._new_key().public_pem
    override(campus, "12")
    campus.send()
    assert "no access token (400: invalid_client)" in campus.deliveries()["Ada"].why


@both
def test_one_refusal_holds_up_nobody_else_and_is_tried_again_a_few_times(campus, room):
    bo = campus.know(room.enrol("Bo"))
    del campus.lms.members[0]
    override(campus, "4")
    override(campus, "8", bo)
    assert campus.sent("Bo") == 0.5
    reason = {"canvas": "422: User not found", "moodle": "400: Incorrect score"}[campus.lms.kind]
    assert reason in campus.deliveries()["Ada"].why
    for _ in range(6):
        campus.send(days=3)
    assert campus.lms.calls == 6 and campus.deliveries()["Ada"].next_try_at is None
    campus.lms.enrol("Ada")
    found = deliveries.assignment(room.db, room.staff(), campus.link_id)
    assert deliveries.send_again(room.db, room.staff(), found, campus.now, sent_too=False) == 1
    assert campus.sent() == 0.25


@both
def test_an_lms_whose_clock_is_ahead_gets_the_score_in_the_end(campus):
    campus.lms.stamps[1, "Ada"] = NOW + timedelta(seconds=20)
    override(campus, "4")
    assert campus.sent() is None
    assert campus.sent(seconds=30) == 0.25


def test_nothing_goes_to_a_platform_that_is_switched_off(campus, room):
    override(campus, "4")
    platforms.switch(room.db, campus.linked.platform, enabled=False)
    assert campus.sent() is None
    platforms.switch(room.db, campus.linked.platform, enabled=True)
    assert campus.sent() == 0.25


@both
def test_a_worker_that_stalls_is_relieved_and_cannot_undo_a_newer_score(campus, room):
    override(campus, "4")
    lease = outbox.take(room.db, campus.link_id, NOW)
    outbox.refresh(room.db, lease, NOW)
    [stale] = outbox.claim(room.db, lease, NOW)
    override(campus, "8")
    assert campus.sent(seconds=119) is None
    assert campus.sent(seconds=1) == 0.5

    lms = connector.connector(room.db, campus.linked.platform)
    failure = scores._post(lms, lease.line_item_url, stale)
    assert "timestamp" in failure.why and campus.lms.grade("Ada") == 0.5
    with pytest.raises(outbox.LeaseLost):
        outbox.give_back(room.db, lease, {stale: failure}, campus.now)


def test_a_change_made_while_a_score_is_on_its_way_is_not_lost(campus):
    override(campus, "4")
    campus.lms.before_score = lambda: override(campus, "8")
    assert campus.sent() == 0.25
    assert campus.sent() == 0.5


def test_racing_workers_send_each_score_once(campus, room, monkeypatch, caplog):
    monkeypatch.setattr(outbox, "BATCH", 5)
    for number in range(12):
        override(campus, str(number), campus.know(room.enrol(f"S{number}")))
    assert race(lambda _: campus.send(), threads=4) == [None] * 4
    assert campus.lms.grades == {(1, f"S{number}"): number / 16 for number in range(12)}
    assert campus.lms.calls == 12 and not caplog.records


@both
def test_the_mock_punishes_a_careless_tool(campus, room):
    lms = connector.connector(room.db, campus.linked.platform)
    headers = {**scores._HEADERS, "Authorization": f"Bearer {lms.get_access_token([SCORE_SCOPE])}"}
    url = campus.lms.line_item().replace("/items/1", "/items/1/scores")
    score = {"userId": "Ada", "scoreGiven": 1, "scoreMaximum": 2, "timestamp": NOW.isoformat()}
    score |= {"activityProgress": "Completed", "gradingProgress": "FullyGraded"}
    answers = [requests.post(url, json=score, headers=headers).status_code for _ in range(2)]
    assert answers == [200, {"canvas": 422, "moodle": 409}[campus.lms.kind]]
