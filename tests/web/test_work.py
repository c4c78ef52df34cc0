from datetime import timedelta

import pytest

from quizapp.course import tables
from quizapp.course.answering.work import own_work
from quizapp.course.people import places, roster, sign_ins
from quizapp.engine import bank, display
from tests.course.classroom import NOW, PASSWORD, flipped, right, wrong
from tests.web.visitor import Visitor, boxes

SUBMIT = "Submit answers"
TYPED = {"w": "1.2345", "p": '<b>"0.2"', "reject": "no"}


def test_reload_never_redraws_and_the_page_states_its_rules(student):
    first = student.page
    assert student.get(first.path).text == first.text
    assert display.ROUNDING_RULE in first.text
    assert "later try earns no credit" in first.text


def test_feedback_names_the_mistake_and_follow_through(student, room):
    answers = right(room.open())
    page = student.press(SUBMIT, boxes({**answers, "w": f"{-float(answers['w']):.8f}"}))
    assert bank.mistakes()["reversed_difference"].title in page.text
    assert "4 / 6" in page.text
    assert "2 tries left" in student.get(page.path).text


def test_key_reaches_no_page_before_its_release(student, room):
    key = room.open().variant.key_json()
    pages = [student.page, *(student.press(SUBMIT, boxes(wrong(n))) for n in range(3))]
    pages.append(student.post(f"{student.page.path}/solution"))
    assert pages[-1].status == 409
    for page in pages:
        assert "Worked solution" not in page.text
        assert f"{key['p']:.4f}" not in page.source

    room.edit(due_at=NOW - timedelta(days=1))
    student.get(pages[0].path)
    assert f"Answer: {key['p']:.4f}" in student.press("Show the solution").text


def test_unreadable_answer_shows_no_other_verdict_and_survives_a_reload(student, room):
    answers = {**right(room.open()), "p": "7" * 10**6}
    page = student.press(SUBMIT, boxes(answers))
    assert "no try was used" in page.text
    assert [verdict["id"] for verdict in page.html.select(".verdict")] == ["answer-p-verdict"]
    assert len(page.source) < 50_000

    page = student.get(page.path)
    assert "Not counted yet" in page.text
    assert page.answers == {**answers, "p": "7" * 200 + "…"}


def test_oversized_form_is_refused_and_costs_no_try(student, room):
    page = student.press(SUBMIT, boxes({"w": "7" * 5 * 10**6}))
    assert (page.status, room.open().tries) == (413, ())
    assert "no try was used" in page.text


def test_answers_survive_signing_in_again(app, room):
    account = room.enrol("bo", password=PASSWORD)
    visitor = Visitor(app, account)
    path = visitor.get(f"/variants/{room.open(student=account).id}").path
    sign_ins.sign_out_everywhere(room.db, account)

    page = visitor.press(SUBMIT, boxes(TYPED))
    assert "not counted yet" in page.text
    visitor.press("Sign in", {"username": "bo", "password": "mistyped"})
    visitor.press("Sign in", {"username": "bo", "password": PASSWORD, "csrf_token": "stale"})
    page = visitor.press("Sign in", {"password": PASSWORD})
    assert (page.path, page.answers) == (path, TYPED)
    assert room.count(tables.submission) == 0


def test_answers_survive_a_stale_token(student, room):
    answers = right(room.open())
    page = student.press(SUBMIT, {**boxes(answers), "csrf_token": "stale"})
    assert "Not counted yet" in page.text and "Correct" not in page.text
    assert "scored 100%" in student.press(SUBMIT).text


@pytest.mark.parametrize("table", ["sign_in", "grade"], ids=["first read", "last write"])
def test_answers_survive_a_database_failure(student, room, table):
    def run(sql):
        with room.db.write() as connection:
            connection.exec_driver_sql(sql)

    run(f"ALTER TABLE {table} RENAME TO away")
    page = student.press(SUBMIT, boxes(right(room.open())))
    assert page.status >= 500 and "Your answers were not saved" in page.text
    run(f"ALTER TABLE away RENAME TO {table}")
    assert "Try 1 scored 100%" in student.press("Submit these answers again").text


def test_answers_to_a_set_that_has_closed_are_shown_as_not_counted(student, room):
    room.edit(due_at=NOW - timedelta(minutes=1))
    for page in (student.press(SUBMIT, boxes(TYPED)), student.get(student.page.path)):
        assert "not counted. The due date has passed" in page.text
        assert TYPED["p"] in page.text and not page.html.select("main b")


def test_answers_from_a_removed_student_are_shown_back(student, room):
    ada = roster.get_student(room.db, room.course, room.student.id)
    places.remove_student(room.db, room.staff(), ada, NOW)
    page = student.press(SUBMIT, boxes(TYPED))
    assert "not saved" in page.text and TYPED["w"] in page.text


def test_different_answers_from_a_stale_tab_are_a_new_try(student, room):
    room.submit(wrong(1))
    assert "Try 2 scored" in student.press(SUBMIT, boxes(wrong(2))).text


def test_withheld_decision_is_not_shown_as_correct(student, room):
    student.press(SUBMIT, boxes(flipped(right(room.open()))))
    page = student.press(SUBMIT, boxes(right(room.open())))
    assert "No credit" in page.html.find(id="answer-reject-verdict").text


def test_data_download_matches_the_page_and_outlasts_an_edit(student, room):
    page = student.get(f"/variants/{room.open(1).id}")
    download = student.follow("Download as CSV")
    assert download.source.split()[1:] == [cell.text for cell in page.html.select(".data td")]
    room.edit({"t-test": 3}, tries=9)
    assert student.get(download.path).source == download.source


def test_every_problem_can_be_practised_through_to_its_solution(student):
    for problem_id in bank.entries():
        first = student.get(f"/practice/{problem_id}")
        page = student.press("Show the solution")
        assert "Worked solution" in page.text and SUBMIT not in page.text
        assert student.press("Try another like this").path != first.path
    assert "Solution opened" in student.get("/history").text


def test_choosing_a_problem_resumes_it_only_until_it_is_finished(student, room):
    first = student.get("/practice/t-test").path
    assert student.get("/practice/t-test").path == first
    student.press("Show the solution")
    second = student.get("/practice/t-test").path
    assert second != first
    work = own_work(room.db, room.student, int(second.rpartition("/")[2]), NOW)
    assert "that counts towards mastery" in student.press(SUBMIT, boxes(right(work))).text
    assert student.get("/practice/t-test").path not in (first, second)


def test_practice_after_a_worked_example_is_not_said_to_count(student, room):
    path = student.get("/practice/t-test").path
    student.press("Show me a worked example", {"then": "example"})
    assert not student.get(path).html.find(id="aided").has_attr("hidden")
    work = own_work(room.db, room.student, int(path.rpartition("/")[2]), NOW)
    assert "Only a first try without help" in student.press(SUBMIT, boxes(right(work))).text
