from datetime import timedelta

import pytest
from sqlalchemy import update

from quizapp.course import tables, times
from quizapp.course.grades import overrides
from quizapp.course.people import roster
from quizapp.course.problem_sets import extensions
from quizapp.course.problem_sets.policy import Reveal
from tests.course.classroom import DUE, NOW, flipped, right, wrong
from tests.course.faulty import ESSAY, SOURCE, Faulty
from tests.statements import statements_sent
from tests.web.visitor import Visitor, boxes

SUBMIT = "Submit answers"


@pytest.fixture
def ada(app, room):
    return Visitor(app, room.student)


def set_url(room):
    return f"/courses/{room.course.id}/sets/{room.set.id}"


def started(ada, room, **policy):
    room.edit(minutes=30, **policy)
    ada.get(set_url(room))
    return ada.press("Start")


def test_page_says_what_late_work_earns_and_until_when(ada, room):
    room.edit(closes_at=DUE + timedelta(days=2))
    due, close = (times.show(each, room.course.zone) for each in (DUE, room.set.policy.closes_at))
    for url in (set_url(room), f"/variants/{room.open().id}"):
        assert f"Due {due}. Late work earns 70% until {close}" in ada.get(url).text


@pytest.mark.parametrize(
    "policy", [{"opens_at": NOW + timedelta(days=1)}, {"minutes": 5}, {"access_code": "heron"}]
)
def test_nothing_is_visible_before_the_opening_or_the_start(ada, room, policy):
    room.edit(**policy)
    item = room.set.items[0]
    for tail in ("", f"/items/{item.id}", "/finish"):
        page = ada.get(set_url(room) + tail)
        assert page.path == set_url(room)
        assert item.title not in page.source and "heron" not in page.source
    assert room.count(tables.attempt) == 0


def test_wrong_access_code_is_named_and_the_right_one_starts(ada, room):
    room.edit(access_code="heron")
    ada.get(set_url(room))
    assert "not the access code" in ada.press("Start", {"code": "egret"}).text
    assert room.set.items[0].title in ada.press("Start", {"code": "HERON"}).text


def test_timed_attempt_works_without_javascript(ada, room):
    page = started(ada, room)
    assert "Your time ends" in page.text
    answers = right(room.open())
    assert "Saved, not yet submitted" in ada.press("Save", {**boxes(answers), "then": "stay"}).text
    assert ada.get(page.path).answers == answers
    assert "counts as blank" in ada.press("Next problem", {"answer-p": "x", "then": "next"}).text
    assert ada.press("Next problem", {**boxes(answers), "then": "next"}).path != page.path
    assert room.count(tables.submission) == 0

    ada.get(set_url(room))
    assert "Not answered" in ada.follow("Finish").text
    assert "6 / 16" in ada.press("Finish and hand in").text
    assert ada.post(f"/variants/{room.open(1).id}/draft", boxes({"t": "1"})).status == 409


def test_viewing_an_expired_attempt_closes_it(ada, room):
    page = started(ada, room)
    ada.post(f"{page.path}/draft", boxes(right(room.open())))
    with room.db.write() as connection:
        connection.execute(update(tables.attempt).values(started_at=NOW - timedelta(hours=1)))
        connection.execute(update(tables.variant).values(draft_at=NOW - timedelta(minutes=40)))
    assert "scored 100%" in ada.get(page.path).text


@pytest.mark.parametrize("verdicts", [Reveal.WHEN_FINISHED, Reveal.AFTER_DUE, Reveal.NEVER])
def test_right_and_wrong_look_alike_while_verdicts_are_hidden(ada, room, verdicts):
    room.edit(tries=1, verdicts=verdicts, solutions=Reveal.WHEN_FINISHED)
    answers, here = right(room.open()), f"/variants/{room.open().id}"
    places = [here, set_url(room), f"/courses/{room.course.id}", "/", "/history", "/practice"]
    seen = []
    for each in (answers, flipped(answers), wrong()):
        pages = [ada.post(here, boxes(each)), ada.post(f"{here}/solution"), *map(ada.get, places)]
        for page in pages:  # like the boxes, these only repeat what was typed
            for echo in page.html.select(".echo"):
                echo.clear()
        seen.append([(page.status, page.html.get_text(" ").split()) for page in pages])
    assert seen[0] == seen[1] == seen[2]
    assert "Your answers are recorded" in " ".join(seen[0][0][1])


def test_finishing_releases_verdicts_that_waited_for_it(ada, room):
    page = started(ada, room, tries=1, verdicts=Reveal.WHEN_FINISHED)
    ada.press(SUBMIT, boxes(right(room.open())))
    ada.post(f"{set_url(room)}/finish")
    assert "Your last answers scored 100%" in ada.get(page.path).text


def test_student_with_an_extension_sees_no_solution_before_it(ada, room):
    here = f"/variants/{room.open().id}"
    room.edit(due_at=NOW - timedelta(hours=1))
    assert "Show the solution" in ada.get(here).text
    her = roster.get_student(room.db, room.course, room.student.id)
    extensions.grant_extension(room.db, room.staff(), room.set, [her], DUE, NOW)
    assert "Show the solution" not in ada.get(here).text
    assert ada.post(f"{here}/solution").status == 409


def test_practice_and_old_solutions_are_shut_during_a_timed_attempt(ada, room):
    practice = ada.get("/practice/t-test").path
    ada.press("Show the solution")
    room.edit(solutions=Reveal.WHEN_FINISHED)
    old = f"/variants/{room.open().id}"
    ada.post(old, boxes(right(room.open())))
    assert "Worked solution" in ada.press("Show the solution").text

    room.set = room.publish("Quiz", {"t-test": 1})
    started(ada, room)
    pages = [ada.get(url) for url in ("/practice", "/practice/t-test", practice, old + "?solution")]
    pages += [ada.post(practice + tail, boxes({"t": "1"})) for tail in ("", "/solution", "/draft")]
    for page in pages:
        assert "closed until you finish Quiz" in page.text and "Worked solution" not in page.text
    ada.post(f"{set_url(room)}/finish")
    assert "Worked solution" in ada.get(practice).text


def test_fresh_retry_is_offered_after_the_feedback(ada, room):
    room.edit(fresh_retry=True)
    first = ada.get(f"/variants/{room.open().id}").path
    assert SUBMIT not in ada.press(SUBMIT, boxes(wrong())).text
    assert ada.press("Try again with new numbers").path != first
    assert "Try 2 scored 100%" in ada.press(SUBMIT, boxes(right(room.open()))).text


def test_written_answer_is_kept_whole_and_awaits_marking(ada, room):
    quiz = Faulty(room, SOURCE + ESSAY)
    here = ada.get(f"/variants/{quiz.open(room.student).id}").path
    words = "</textarea><b>" + "It covers the mean.\n" * 240 + "Mostly."
    page = ada.press(SUBMIT, boxes({"meaning": words.replace("\n", "\r\n")}))
    assert "Awaiting marking" in page.text and page.html.textarea.text == words

    quiz.mark(quiz.answers()[0], 100, "Well put.")
    assert "Well put." in ada.get(here).text
    assert "at most 5,000" in ada.press(SUBMIT, boxes({"meaning": "x" * 5001})).text


def test_viewing_and_submitting_each_read_the_work_in_two_queries(ada, room):
    here = started(ada, room).path
    ada.press(SUBMIT, boxes(wrong(1)))

    def verbs():
        return [each.split()[0] for each in sent if "sign_in" not in each]

    with statements_sent() as sent:
        ada.get(here)
        assert verbs() == ["SELECT"] * 2
        ada.press(SUBMIT, boxes(wrong(2)))
    assert (verbs().count("SELECT"), verbs().count("BEGIN")) == (4, 1)


def test_problem_page_shows_the_override_once_scores_are_shown(ada, room):
    room.submit(right(room.open()))
    her = roster.get_student(room.db, room.course, room.student.id)
    place = room.db, room.staff(), her, room.set, room.set.items[0]
    overrides.override(*place, "1.5", "Shared work", NOW)
    room.edit({"wald-p-value": 12})
    here = f"/variants/{room.open().id}"
    for url in (here, set_url(room)):
        assert "3 / 12" in ada.get(url).text and "Shared work" in ada.page.text
    room.edit(verdicts=Reveal.AFTER_DUE)
    assert "3 / 12" not in ada.get(here).text and "Shared work" not in ada.page.text
    room.edit(verdicts=Reveal.AT_ONCE)
    overrides.remove_adjustment(*place, NOW)
    assert "12 / 12" in ada.get(here).text and "Shared work" not in ada.page.text


def test_the_last_problem_saves_and_leads_to_handing_in(ada, room):
    started(ada, room)
    ada.press("Next problem", {"then": "next"})
    page = ada.press("Review and finish", {"answer-xbar": "12.5", "then": "finish"})
    assert page.path.endswith("/finish") and "4 boxes are empty" in page.text
