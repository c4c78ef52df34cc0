"""An instructor gives points for mastering a topic, a student earns some, and staff see how."""

import sys
from contextlib import closing

import pytest
from playwright.sync_api import expect

from quizapp.course.answering.work import own_work
from quizapp.course.database import Database
from quizapp.course.people.courses import Role
from quizapp.course.site import prepare
from tests.browser.steps import PHONE, follow, inspect, new_page, press
from tests.course.classroom import PASSWORD, Classroom, right
from tests.course.test_mastery import TWO_PROBLEMS, WALD, practise
from tests.main_job import running


@pytest.fixture
def site(tmp_path):
    command = [sys.executable, "-m", "quizapp", "serve", "--data", tmp_path, "--port=0"]
    with (
        closing(Database(prepare(tmp_path, None).url)) as db,
        running(command, until="/welcome/") as (_, printed),
    ):
        yield Classroom(db), printed.split()[-1].partition("/welcome/")[0]


def test_a_topic_is_assigned_mastered_and_seen_by_staff(browser, site):
    (room, address), errors = site, []
    room.place(room.enrol("cy", password=PASSWORD), role=Role.INSTRUCTOR)
    bo = room.enrol("bo", password=PASSWORD)

    def sign_in(name):
        page = new_page(browser, errors, base_url=address, viewport=PHONE)
        page.goto(f"/courses/{room.course.id}")
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        return page

    teacher = sign_in("cy")
    follow(teacher, "Settings")
    teacher.get_by_label("Likelihood ratio tests").uncheck()
    press(teacher, "Save the topics")
    inspect(teacher)
    teacher.goto(f"/courses/{room.course.id}")
    follow(teacher, "New mastery set")
    teacher.get_by_label("Title").fill("Master p-values")
    teacher.get_by_label("Problems to master").fill(str(TWO_PROBLEMS))
    teacher.get_by_role("checkbox", name="p-values and standard tests").check()
    inspect(teacher)
    press(teacher, "Save as a draft")
    press(teacher, "Publish")
    inspect(teacher)

    practise(room, WALD, student=bo)
    student = sign_in("bo")
    follow(student, "Master p-values")
    the_set = student.url
    press(student, "Practise these topics")
    student.wait_for_url("**/variants/*")
    student.goto(f"/practice/{WALD}")
    press(student, "Try another like this")
    expect(student.locator("#answer-w")).to_have_value("")
    answers = right(own_work(room.db, bo, int(student.url.rpartition("/")[2])))
    student.get_by_label(answers.pop("reject").title(), exact=True).check()
    for name, text in answers.items():
        student.locator(f"#answer-{name}").fill(text)
    press(student, "Submit answers")
    expect(student.locator("#result")).to_be_visible()
    student.goto(the_set)
    expect(student.locator(".total")).to_contain_text("5 / 10")
    student.locator(".goals summary").click()
    inspect(student)

    follow(teacher, "The class’s progress")
    teacher.get_by_text("1 started").click()
    expect(teacher.locator("main")).not_to_contain_text("Likelihood ratio tests")
    inspect(teacher)
    teacher.get_by_role("link", name="bo", exact=True).click()
    expect(teacher.locator(".facts")).to_contain_text("1 of")
    inspect(teacher)
    teacher.locator(".rows a.title").first.click()
    expect(teacher.locator(".facts")).to_contain_text("Practice")
    inspect(teacher)
    assert not errors
