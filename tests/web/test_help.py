"""Hints, worked examples, echoes and drafts, and the rules that hold them back."""

import gzip
import itertools
import re
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from quizapp.course import tables
from quizapp.course.answering import hints, variants
from quizapp.course.answering.met import is_among
from quizapp.course.answering.work import own_work
from quizapp.course.problem_sets.policy import Reveal
from quizapp.engine import bank, display
from quizapp.engine.variant import Variant, draw
from tests.course.classroom import NOW, race, right, wrong
from tests.course.faulty import SOURCE, Faulty
from tests.web.visitor import Visitor, boxes

SUBMIT = "Submit answers"
EXAMPLE = "Show me a worked example"


def work_on(room, page):
    return own_work(room.db, room.student, int(page.path.split("/")[2]))


def aided(room, page):
    with room.db.read() as connection:
        return connection.scalar(
            select(tables.variant.c.aided).filter_by(id=work_on(room, page).id)
        )


def hints_in(room, page):
    questions = display.questions(work_on(room, page).variant, hints=True)
    return [question.name for question in questions if question.hint_html in page.source]


def sit(student, room, title="Quiz", **policy):
    """Starts a timed attempt at a new set, and gives the path of its problem."""
    room.set = room.publish(title, {"wald-p-value": 1})
    room.edit(minutes=30, **policy)
    student.get(f"/courses/{room.course.id}/sets/{room.set.id}")
    return student.press("Start").path


def draft(student, path, answers):
    data = {"csrf_token": student.token, **boxes(answers)}
    return student.client.post(f"{path}/draft", data=data).json


def test_hints_come_one_at_a_time_and_keep_what_was_typed(student, room):
    page = student.get("/practice/wald-p-value")
    assert (hints_in(room, page), aided(room, page)) == ([], False)
    page = student.post(page.path, {"then": "hint-p", **boxes({"w": "1,250"})})
    assert (hints_in(room, page), aided(room, page)) == (["p"], True)
    assert (page.answers["w"], work_on(room, page).tries) == ("1,250", ())
    assert hints_in(room, student.post(page.path, {"then": "hint-w"})) == ["w", "p"]
    assert student.post(page.path, {"then": "hint-none"}).status == 409


def test_help_after_the_first_try_is_not_counted_as_aid(student, room):
    page = student.get("/practice/wald-p-value")
    student.press(SUBMIT, boxes(wrong()))
    assert student.post(f"{page.path}/hint", {"step": "w"}).status == 200
    assert student.post(page.path, {"then": "example", **boxes(wrong())}).status == 200
    assert not aided(room, page)
    assert "Try 1 scored" in student.get(page.path).text


def test_help_asked_for_twice_at_once_is_all_kept(room):
    room.edit(hints=True)
    work = room.open()
    assert race(lambda n: hints.take_hint(room.db, work, "wp"[n % 2], NOW)) == [None] * 8
    assert race(lambda _: hints.take_example(room.db, work, NOW)) == [None] * 8
    assert (room.open().hints, room.count(tables.example)) == (["p", "w"], 1)


def test_graded_work_has_help_only_while_its_set_offers_hints(student, room):
    here = student.page.path

    def statuses():
        asked = [student.post(here, {"then": then}) for then in ("hint-w", "example")]
        asked += [student.post(f"{here}/hint", {"step": "w"}), student.get(f"{here}/example")]
        return {page.status for page in asked}

    assert not student.page.html.select(".get-hint") and EXAMPLE not in student.page.text
    assert statuses() == {409}
    room.edit(hints=True)
    assert statuses() == {200}
    room.edit(hints=False)
    assert statuses() == {409}
    assert hints_in(room, student.get(here)) == []


def test_example_is_another_variant_and_stays_the_same(student, room):
    page = student.get("/practice/t-test")
    own = work_on(room, page)
    assert student.get(f"{page.path}/example").status == 409
    student.get(page.path)
    example = student.press(EXAMPLE, {"then": "example", **boxes({"xbar": "12"})})
    assert "Worked solution" in example.text and aided(room, page)
    data = [cell.text for cell in example.html.select(".statement .data td")]
    assert data != [cell.text for cell in page.html.select(".data td")]
    assert student.get(f"{example.path}?csv").source.split()[1:] == data
    assert (
        student.post(page.path, {"then": "example", **boxes({"xbar": "12"})}).text == example.text
    )
    assert student.follow("Back to your problem").answers["xbar"] == "12"
    assert not own_work(room.db, room.student, own.id).closed(NOW)


def test_examples_and_graded_variants_avoid_each_other(student, room, monkeypatch):
    room.edit(hints=True, fresh_retry=True)
    first, here = room.open().variant, student.page.path
    second, third = (draw(first.problem, seed) for seed in (1, 2))
    queue = iter([first, second, second, first, third])
    monkeypatch.setattr(variants, "draw", lambda *_: next(queue))
    student.post(here, {"then": "example"})
    assert hints.example_for(room.db, room.open(), NOW).given_json() == second.given_json()
    student.post(here, boxes(wrong()))
    student.press("Try again with new numbers")
    assert room.open().variant.given_json() == third.given_json()

    with room.db.write() as connection:  # as when a problem has run out of variants
        connection.execute(update(tables.variant).values(givens=second.given_json()))
    assert student.get(f"{here}/example").status == 409


def test_same_question_with_its_options_reordered_is_the_same_variant():
    problem = next(
        problem
        for problem in map(bank.load, bank.entries())
        if all(step.options for step in problem.asked)
    )
    variant, order = draw(problem, 1), problem.asked[0].order
    backwards = " ".join(reversed(variant.given[order].split()))
    other = Variant(problem, {**variant.given, order: backwards})
    assert is_among(other, [(variant.given_json(), variant.key_json())])


def test_instructors_own_problem_has_no_example(student, room):
    quiz = Faulty(room, SOURCE)
    here = f"/variants/{quiz.open(room.student).id}"
    room.set = quiz.set
    room.edit(hints=True)
    assert EXAMPLE not in student.get(here).text
    assert student.post(here, {"then": "example"}).status == 409


@pytest.mark.parametrize("open_book", [False, True])
def test_timed_attempt_has_examples_and_lessons_only_if_open_book(student, room, open_book):
    here = sit(student, room, hints=True, open_book=open_book)
    assert "Attempt ends" in student.page.text and "Due" not in student.page.text
    assert (EXAMPLE in student.page.text) is open_book
    assert (student.post(here, {"then": "example"}).status == 200) is open_book
    student.post(here, {"then": "hint-w"})
    page = student.press(SUBMIT, boxes({"w": f"{-float(right(room.open())['w']):.8f}"}))
    assert hints_in(room, page) == ["w"]
    assert bool(page.html.select("main a[href^='/lessons/']")) is open_book


def test_other_sets_give_no_help_during_a_timed_attempt(student, room):
    room.edit(hints=True)
    unfinished, finished = student.page.path, f"/variants/{room.open(1).id}"
    room.submit(right(room.open(1)), index=1)
    for fields in ({"then": "hint-w"}, {"then": "example"}, boxes(wrong(1))):
        student.post(unfinished, fields)
    sit(student, room)

    for page in (student.get(unfinished), student.press(SUBMIT, boxes(wrong(2)))):
        assert "Feedback waits until you finish Quiz" in page.text
        assert not page.html.select(".verdict, .clue, .get-hint, .to-lesson")
    assert len(work_on(room, page).tries) == 2
    shut = [student.get(finished), student.post(finished, boxes({"t": "1"}))]
    shut += [
        student.get(f"{unfinished}/example"),
        student.post(f"{unfinished}/hint", {"step": "p"}),
    ]
    assert all("until you finish Quiz" in page.text and page.status == 409 for page in shut)

    room.edit(open_book=True)
    assert "scored 100%" in student.get(finished).text
    assert hints_in(room, student.get(unfinished)) == []
    student.post(f"/courses/{room.course.id}/sets/{room.set.id}/finish")
    assert hints_in(room, student.get(unfinished)) == ["w"]


def test_time_added_to_an_expired_attempt_shuts_practice_again(student, room):
    practice = student.get("/practice/t-test").path
    exam = sit(student, room)
    with room.db.write() as connection:
        connection.execute(update(tables.attempt).values(started_at=NOW - timedelta(minutes=40)))
    student.get(exam)
    assert student.get(practice).status == 200
    with room.db.write() as connection:
        connection.execute(update(tables.problem_set).values(extra_minutes=30))
    assert student.get(practice).status == 409


def test_two_attempts_at_once_do_not_shut_each_other(student, room):
    first, second = sit(student, room), sit(student, room, "Another quiz")
    for path in (first, second):
        assert "Try 1 scored" in student.post(path, boxes(wrong())).text


def test_calculator_is_one_click_away_unless_the_set_forbids_it(student, room):
    assert student.page.html.find("a", href="/calculator")["target"] == "_blank"
    room.edit(calculator=False)
    assert "/calculator" not in student.get(student.page.path).source


def test_named_mistake_links_to_its_place_in_a_lesson(student, room):
    page = student.press(SUBMIT, boxes({"w": f"{-float(right(room.open())['w']):.8f}"}))
    path, anchor = page.html.select_one("#answer-w-verdict a")["href"].split("#")
    assert anchor == "reversed_difference" and student.get(path).html.find(id=anchor)


def test_echo_says_how_an_answer_is_read_whatever_the_key(app, student, room):
    bo = room.enrol("Bo")
    other, theirs = Visitor(app, bo), f"/variants/{room.open(student=bo).id}"
    for typed in (right(room.open()), {"w": "−3/8", "p": "1.94"}, {"w": "<b>", "p": "<0.001"}):
        reply = draft(student, student.page.path, typed)
        assert reply == draft(other, theirs, typed)
    assert "less than 0.001" in reply["echoes"]["p"] and "<b>" not in reply["echoes"]["w"]
    page = student.press("Save", {"then": "stay", **boxes({"w": "3/8"})})
    assert "Read as 0.375" in page.text and room.count(tables.submission) == 0


def test_untimed_draft_is_kept_and_flagged_but_never_counted(student, room):
    room.edit(verdicts=Reveal.WHEN_FINISHED)
    here, answers = student.page.path, {**right(room.open()), "p": "what"}
    assert student.press("Next problem", {"then": "next", **boxes(answers)}).path != here
    assert student.get(here).answers == answers
    assert "not yet submitted" in student.get(f"/courses/{room.course.id}/sets/{room.set.id}").text
    assert "do not count" in student.follow("Finish").text
    student.press("Finish and hand in")
    assert room.count(tables.submission) == 0


def test_solution_of_a_solved_problem_waits_to_be_asked_for(student, room):
    page = student.get("/practice/wald-p-value")
    assert "Worked solution" not in student.get(f"{page.path}?solution=1").text
    page = student.press(SUBMIT, boxes(right(work_on(room, page))))
    assert "Worked solution" not in page.text
    assert "Worked solution" in student.press("Show the solution").text
    assert not work_on(room, page).solution_seen


@pytest.mark.parametrize("database_url", [None])
def test_every_problem_page_is_light_local_and_takes_a_minus_sign(student):
    def weight(page):
        """With its styles and scripts, but not its figures."""
        files = page.html.select("link[href], [src]")
        urls = [each.get("href") or each["src"] for each in files]
        assert all(url.startswith("/static/") for url in urls)
        sent = [student.client.get(url, headers={"Accept-Encoding": "gzip"}).data for url in urls]
        assert not any(
            b"//" in re.sub(rb"(?m)(^|\s)// .*|xmlns=\S+", b"", gzip.decompress(each))
            for each in sent
        )
        return len(re.sub(r"(?s)<svg.*?</svg>", "", page.source).encode()) + sum(map(len, sent))

    weights = {}
    for problem_id in bank.entries():
        page = student.get(f"/practice/{problem_id}")
        assert not page.html.select("#answers [inputmode], #answers [type=number]")
        weights[problem_id] = max(weight(page), weight(student.press("Show the solution")))
    assert {name: size for name, size in weights.items() if size >= 100_000} == {}


def test_practice_prefers_a_variant_that_suits_and_was_not_just_met(room, monkeypatch):
    first, second, third = (draw(bank.load("t-test"), seed) for seed in (1, 2, 3))

    def practise(drawn, suits=None):
        queue = itertools.cycle(drawn)
        monkeypatch.setattr(variants, "draw", lambda *_: next(queue))
        issued = variants.new_practice(room.db, room.student, "t-test", NOW, suits)
        return own_work(room.db, room.student, issued).variant.given_json()

    assert practise([first]) == practise([first]) == first.given_json()
    assert practise([first, second, third], lambda each: each is not second) == third.given_json()
