"""Answers typed in from paper are marked, counted and corrected as staff would expect."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest

from quizapp.course import tables
from quizapp.course.answering import attempts
from quizapp.course.answering.submissions import Outcome, submit
from quizapp.course.answering.variants import NotStarted
from quizapp.course.answering.work import own_work
from quizapp.course.grades import flags
from quizapp.course.grades.gradebook import gradebook
from quizapp.course.grades.reports import report
from quizapp.course.insights.insight import set_insight
from quizapp.course.paper import batches, papers, script_entry, scripts
from quizapp.course.paper.transcription import Typed
from quizapp.course.people import audit, roster
from quizapp.course.people.placeholders import give_place
from quizapp.course.problem_sets import editing, sets
from quizapp.course.refusals import Refused
from tests.course.classroom import LATE, NOW, race, right, wrong
from tests.course.faulty import ESSAY, MENDED, SOURCE, Faulty
from tests.course.printing import key_to, print_papers, type_in
from tests.course.test_insight import one_tailed


def points(room):
    return gradebook(room.db, room.course).lines[0].earned[room.set.id]


def ada(room):
    return roster.get_student(room.db, room.course, room.student.id)


def last_logged(room):
    return audit.entries(room.db, room.staff())[0][0].action


def withdraw(room):
    script_entry.withdraw(room.db, room.staff(), room.set, ada(room), NOW)


def test_a_paper_is_marked_with_follow_through_and_is_never_late(room):
    print_papers(room, room.set, 2)
    t_test = papers.numbered(room.db, room.set, "Paper 02").problems[1]
    slip = one_tailed(t_test)
    slip["reject"] = "y" if float(slip["p"]) <= t_test.variant.given["alpha"] else "n"
    type_in(room, room.set, 2, [key_to(room, room.set, 2)[0], slip], at=LATE)

    marks = room.open(1).tries[0].marking.steps
    assert (marks["p"].mistake, marks["reject"].credit) == ("one_tail", 1)
    assert points(room) == 14
    assert last_logged(room) == "Typed in paper 2 of Week 1: 14 of 16 points."
    assert list(set_insight(room.db, room.staff(), room.set, NOW).items[1].mistakes) == ["p"]


def test_a_correction_replaces_the_slip_even_where_it_lowers_the_mark(room):
    room.edit(penalty_percent=50)
    print_papers(room, room.set, 1)
    wald, t_test = key_to(room, room.set, 1)
    slip = one_tailed(papers.numbered(room.db, room.set, "1").problems[1])
    type_in(room, room.set, 1, [wald, slip])
    type_in(room, room.set, 1, [wald, t_test])
    assert (points(room), room.count(tables.mistake_made)) == (16, 0)
    type_in(room, room.set, 1, [{}, t_test])
    assert points(room) == 10
    assert not room.open().solved
    assert f"Problem 1, w: blank (was “{wald['w']}”)" in last_logged(room)


def test_a_wrong_number_leaves_nothing_behind_but_its_flag(room):
    print_papers(room, room.set, 2)
    answers = key_to(room, room.set, 2)
    type_in(room, room.set, 1, answers)
    assert points(room) < 8
    flags.raise_flag(room.db, room.open(), "These are not my numbers.", NOW)
    type_in(room, room.set, 2, answers)
    assert (points(room), room.count(tables.variant)) == (16, 2)
    assert len(flags.flags_on(room.db, room.open().id)) == 1
    with pytest.raises(Refused, match="Reply to it first"):
        withdraw(room)


def test_withdrawing_leaves_the_student_as_they_were(room):
    print_papers(room, room.set, 1)
    answers = key_to(room, room.set, 1)
    type_in(room, room.set, 1, answers)
    withdraw(room)
    assert (points(room), room.count(tables.attempt)) == (None, 0)
    assert answers[0]["w"] in last_logged(room)

    room.submit(right(room.open()))
    type_in(room, room.set, 1, answers)
    withdraw(room)
    assert points(room) == 6
    assert room.submit(right(room.open(1)), index=1).outcome is Outcome.COUNTED


def test_with_online_work_the_better_mark_counts_and_the_paper_has_no_penalty(room):
    room.edit(penalty_percent=50)
    print_papers(room, room.set, 1)
    room.submit(right(room.open()))
    online = room.submit({"xbar": "98765"}, index=1).work
    type_in(room, room.set, 1, [wrong(), key_to(room, room.set, 1)[1]])
    assert points(room) == 16
    assert submit(room.db, room.student, online.id, right(online), NOW).outcome is Outcome.CLOSED
    with pytest.raises(Refused, match="on paper"):
        attempts.reopen(room.db, room.staff(), room.set, room.student.id, LATE, NOW)


def test_a_running_clock_is_not_stopped(room):
    room.edit(minutes=30)
    print_papers(room, room.set, 1)
    attempts.start(room.db, room.student, room.set, "", NOW)
    with pytest.raises(Refused, match="timed attempt"):
        type_in(room, room.set, 1, [{}, {}])
    assert type_in(room, room.set, 1, [{}, {}], at=NOW + timedelta(hours=1)) == "0 of 16 points"


def test_a_set_on_paper_only_cannot_be_opened_online(room):
    room.edit(on_paper=True)
    with pytest.raises(NotStarted):
        room.open()
    with pytest.raises(Refused, match="on paper"):
        attempts.start(room.db, room.student, room.set, "", NOW)
    sets.publish(room.db, room.set, LATE)

    room.edit(on_paper=False)
    room.open()
    with pytest.raises(Refused, match="opened this set online"):
        room.edit(on_paper=True)


def test_pools_pins_and_shuffling_are_honoured(room):
    room.edit({"wald-p-value": Decimal(5), "t-test": Decimal(5), "z-cutoff": Decimal(2)})
    first, second, third = room.set.items
    editing.make_pool(room.db, room.staff(), room.set, [first.id, second.id], 1, NOW)
    editing.pin(room.db, room.staff(), room.set, third, {"alpha": "0.01"}, NOW)
    room.edit(shuffle=True)
    drawn = papers.stored(room.db, room.set, print_papers(room, room.set, 60).numbers)
    hands = {tuple(each.item.id for each in paper.problems): paper.number for paper in drawn}
    pairs = {(item.id, third.id) for item in (first, second)}
    assert hands.keys() == pairs | {pair[::-1] for pair in pairs}
    assert {v.given["alpha"] for v in papers.variants_of(room.db, third)} == {0.01}
    with pytest.raises(Refused, match="Discard them"):
        editing.undo_pool(room.db, room.staff(), room.set, *room.set.pools, NOW)

    for hand, number in hands.items():
        type_in(room, room.set, number, key_to(room, room.set, number))
        (mine,) = report(room.db, room.course, room.student.id, [room.set]).sets
        assert (tuple(each.item.id for each in mine.standings), mine.earned) == (hand, 7)

    withdraw(room)
    held = attempts.deal(room.db, room.set, room.student.id, NOW)
    [pooled] = [item for item in held if item.pool_id]
    room.submit(right(room.open(index := room.set.items.index(pooled))), index=index)
    with pytest.raises(Refused, match="another problem from its pool"):
        type_in(room, room.set, next(n for h, n in hands.items() if pooled.id not in h), [{}, {}])


def test_a_regrade_reaches_papers_typed_before_it_and_after(room):
    quiz, bo = Faulty(room), room.enrol("Bo")
    print_papers(room, quiz.set, 1)
    n = papers.variants_of(room.db, quiz.item)[0].given["n"]
    answers = [{"df": f"{n - 1:.0f}", "limits": "2"}]
    with pytest.raises(Refused, match="were not asked"):
        quiz.revised(SOURCE + ESSAY)
    type_in(room, quiz.set, 1, answers)
    assert quiz.points(room.student) == 5
    quiz.apply(quiz.revised(MENDED))
    type_in(room, quiz.set, 1, answers, bo)
    assert (quiz.points(room.student), quiz.points(bo)) == (10, 10)
    assert batches.list_batches(room.db, quiz.set)[0].is_outdated(quiz.set)


def test_a_written_step_is_queued_or_credited_and_keeps_its_mark(room):
    quiz, bo = Faulty(room, SOURCE + ESSAY), room.enrol("Bo")
    print_papers(room, quiz.set, 1)
    words = {"meaning": "It covers the mean."}
    assert type_in(room, quiz.set, 1, [words]) == "0 of 10 points so far"
    quiz.mark(quiz.answers()[0], 100, "Good.")
    type_in(room, quiz.set, 1, [{**words, "limits": "2"}])
    assert quiz.points(room.student) == Decimal("7.5")

    type_in(room, quiz.set, 1, [Typed(credits={"meaning": "50%"})], bo)
    quiz.apply(quiz.revised(MENDED + ESSAY), lower=True)
    assert quiz.points(bo) == Decimal("2.5")
    assert all(answer.mark for answer in quiz.answers())


def test_of_typists_at_once_one_is_stored_and_a_double_click_adds_nothing(room):
    print_papers(room, room.set, 1)
    results = race(lambda n: type_in(room, room.set, 1, [wrong(n), {}], version=""), 4)
    assert sum(isinstance(each, script_entry.Overtaken) for each in results) == 3
    stored = own_work(room.db, room.student, room.open().id).tries[0].answers
    type_in(room, room.set, 1, [stored, {}], version="")
    assert room.count(tables.submission) == 2


def test_a_number_is_never_used_twice_and_a_typed_batch_is_kept(room):
    batches.discard(room.db, room.staff(), room.set, print_papers(room, room.set, 2), NOW)
    batch = print_papers(room, room.set, 1)
    assert batch.name == "paper 3"
    with pytest.raises(Refused, match="no paper 1"):
        papers.numbered(room.db, room.set, "1")
    type_in(room, room.set, 3, [{}, {}])
    with pytest.raises(Refused, match="is kept"):
        batches.discard(room.db, room.staff(), room.set, batch, NOW)
    withdraw(room)
    sets.delete_set(room.db, room.staff(), room.set, NOW)
    assert room.count(tables.paper) == room.count(tables.batch_file) == 0


def test_a_silent_run_is_dead_and_can_no_longer_write(room):
    batch = batches.order(room.db, room.staff(), room.set, 1, "a4", NOW)
    with pytest.raises(Refused, match="already"):
        batches.rerun(room.db, room.staff(), batch, NOW)
    assert "stopped" in batch.trouble(NOW + batches.SILENCE)
    batches.rerun(room.db, room.staff(), batch, NOW + batches.SILENCE)
    with pytest.raises(batches.Superseded):
        batches.finish(room.db, room.set, batch, {"keys": b""})


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("1234", ["Émile Roy"]),
        ("123", []),
        ("roy, emile", ["Émile Roy"]),
        (" ROY ", ["Ann Lee", "Émile Roy"]),
        ("ann@uni.example", ["Ann Lee"]),
    ],
)
def test_a_student_is_found_as_staff_would_type_them(typed, names):
    emile = roster.Student(1, "Émile Roy", "er1", "001234", False, "", ())
    ann = replace(emile, name="Ann Lee", username="roy", student_id="", email="Ann@uni.example")
    assert [one.name for one in scripts.matching([emile, ann], typed)] == names


@pytest.mark.parametrize("online", [False, True])
def test_a_paper_follows_its_place_on_the_roster(room, online):
    place = room.enrol("Placeholder")
    room.place(place, rostered=True, waiting=True)
    print_papers(room, room.set, 1)
    type_in(room, room.set, 1, [{}, key_to(room, room.set, 1)[1]], place)
    if online:
        room.submit(right(room.open()))
    with room.db.write() as connection:
        give_place(connection, room.course, place.id, room.student)
    assert points(room) == 10 + 6 * online
    assert scripts.script_of(room.db, room.set, ada(room)).number == 1
