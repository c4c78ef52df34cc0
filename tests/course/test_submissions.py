from decimal import Decimal

import pytest

from quizapp.course import tables
from quizapp.course.answering.judging import SECOND_GUESS
from quizapp.course.answering.submissions import Outcome, submit
from quizapp.course.problem_sets import sets
from quizapp.engine.marks import Verdict
from tests.course.classroom import DUE, LATE, NOW, flipped, race, right, wrong


def test_best_try_counts(room):
    room.submit({"w": right(room.open())["w"]})
    room.submit(wrong())
    work = room.open()
    assert [each.marking.score for each in work.tries] == [pytest.approx(1 / 3), 0]
    assert work.earned == Decimal(2)


def test_typed_text_is_stored_as_typed(room):
    room.submit({"w": " −1,7 ", "p": "0.00003", "other": "ignored"})
    assert room.open().tries[0].answers == {"w": "−1,7", "p": "0.00003", "reject": ""}


def test_unreadable_answers_cost_no_try_are_kept_and_reveal_no_verdict(room):
    answers = right(room.open())
    for text in ("9^9^9", "1e999", "nan", "1,250", "1\0", "1" * 10**6, "1" + " " * 300 + "2"):
        receipt = room.submit({**answers, "w": text})
        assert (receipt.outcome, receipt.as_try) == (Outcome.UNREADABLE, None)
        assert list(receipt.unreadable) == ["w"]
        work = room.open()
        assert work.tries == ()
        assert work.draft.answers["p"] == answers["p"]
        assert len(work.draft.answers["w"]) <= 201

    room.submit(answers)
    assert room.open().draft is None


def test_blank_form_costs_no_try_and_erases_no_draft(room):
    room.submit({"w": "what"})
    assert room.submit({"w": "  "}).outcome is Outcome.BLANK
    assert (room.open().tries, room.open().draft.answers["w"]) == ((), "what")


def test_double_click_and_refresh_use_one_try(room):
    work = room.open()
    receipts = race(lambda _: submit(room.db, room.student, work.id, wrong(), NOW))
    assert sorted(r.outcome for r in receipts) == [Outcome.COUNTED] + [Outcome.REPEATED] * 7
    assert room.submit(wrong()).outcome is Outcome.REPEATED
    assert room.count(tables.submission) == room.count(tables.grade) == 1


def test_racing_different_answers_use_exactly_the_tries_allowed(room):
    work = room.open()
    receipts = race(lambda n: submit(room.db, room.student, work.id, wrong(n), NOW))
    assert sorted(r.outcome for r in receipts) == [Outcome.CLOSED] * 5 + [Outcome.COUNTED] * 3
    acknowledged = {r.as_try.number: r.as_try.answers for r in receipts if r.as_try}
    assert {each.number: each.answers for each in room.open().tries} == acknowledged


def test_answers_count_up_to_the_due_time_and_are_kept_after_it(room):
    answers = right(room.open())
    assert room.submit(wrong(), at=DUE).outcome is Outcome.COUNTED
    receipt = room.submit(answers, at=LATE)
    assert (receipt.outcome, receipt.as_try) == (Outcome.CLOSED, None)
    assert (room.open().earned, room.open().draft.answers) == (0, answers)


def test_refreshing_a_counted_try_after_the_due_time_is_not_called_late(room):
    room.submit(wrong())
    assert room.submit(wrong(), at=LATE).outcome is Outcome.REPEATED


def test_unpublished_set_takes_no_try(room):
    room.open()
    sets.unpublish(room.db, room.set, NOW)
    assert room.submit(wrong()).outcome is Outcome.CLOSED


def test_second_try_at_a_decision_is_not_a_free_mark(room):
    answers = right(room.open())
    room.submit(flipped(answers))
    decision = room.submit(answers).as_try.marking.steps["reject"]
    assert (decision.credit, decision.reason) == (0, SECOND_GUESS)
    assert room.open().earned == 4


def test_decision_is_not_free_when_only_the_statistic_supported_it(room):
    answers = right(room.open())
    room.submit({**flipped(answers), "p": ""})
    assert room.submit(answers).as_try.marking.steps["reject"].credit == 0


def test_an_invented_p_value_does_not_buy_a_second_guess(room):
    answers = right(room.open())
    room.submit({**flipped(answers), "p": "0.7777" if answers["reject"] == "yes" else "0.0001"})
    assert room.submit({**answers, "p": ""}).as_try.marking.steps["reject"].credit == 0


def test_sending_an_earlier_try_again_supersedes_a_draft(room):
    answers = flipped(right(room.open()))
    for each in (answers, {**answers, "p": "abc"}, answers):
        room.submit(each)
    assert room.open().draft is None


def test_flipping_a_decision_on_the_same_named_mistake_is_not_a_free_mark(room):
    key = room.open().variant.key_json()
    one_tail = key["p"] / 2
    fits = "yes" if one_tail <= room.open().variant.given_json()["alpha"] else "no"
    answers = {"p": f"{one_tail:.8f}", "reject": fits}
    assert room.submit(flipped(answers)).as_try.marking.steps["p"].mistake == "one_tail"
    assert room.submit(answers).as_try.marking.steps["reject"].reason == SECOND_GUESS


@pytest.mark.parametrize("first", [{"reject": "yes"}, {"reject": "no"}])
def test_decision_earns_credit_once_the_working_arrives(room, first):
    assert room.submit(first).as_try.marking.steps["reject"].verdict is Verdict.WRONG
    assert room.submit(right(room.open())).work.earned == 6


def test_a_second_try_at_a_choice_keeps_only_the_first_trys_credit(room):
    room.set = room.publish("Concepts", {"error-types": 10})
    key = room.open().variant.key_json()
    also_wrong = key["claims"] + next(letter for letter in "ABCDE" if letter not in key["claims"])
    first = room.submit({"claims": also_wrong}).as_try.marking.steps
    second = room.submit({name: key[name] for name in ("outcome", "claims")}).as_try.marking.steps
    assert second["claims"].credit == first["claims"].credit < 1
    assert second["outcome"].credit == 1  # left blank before, so this is its first try
