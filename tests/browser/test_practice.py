"""Guided practice and progress, on a phone."""

import sys
from contextlib import closing
from datetime import timedelta

from playwright.sync_api import expect

from quizapp.course.answering.work import own_work
from quizapp.course.database import Database
from quizapp.course.site import prepare
from tests.browser.steps import PHONE, follow, inspect, new_page, press
from tests.course.classroom import NOW, PASSWORD, Classroom, right
from tests.course.practising import master, one_tail, practise
from tests.main_job import running


def test_a_student_practises_as_guided_and_sees_their_progress(tmp_path, browser):
    command = [sys.executable, "-m", "quizapp", "serve", "--data", tmp_path, "--port=0"]
    with (
        closing(Database(prepare(tmp_path, None).url)) as db,
        running(command, until="/welcome/") as (_, printed),
    ):
        room, errors = Classroom(db), []
        room.student = room.enrol("bo", password=PASSWORD)
        master(room, "z-cutoff", NOW - timedelta(days=4))
        for _ in range(2):
            practise(room, "wald-p-value", one_tail)

        page = new_page(browser, errors, viewport=PHONE)
        page.goto(printed.split()[-1].partition("/welcome/")[0])
        page.get_by_label("Username").fill("bo")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        press(page, "Practise")
        expect(page.locator(".picked")).to_contain_text("due for review")
        work = own_work(db, room.student, int(page.url.rpartition("/")[2]))
        for step, text in right(work).items():
            page.fill(f"#answer-{step}", text)
        press(page, "Submit answers")
        press(page, "Practise the next problem")
        expect(page.locator(".picked")).to_contain_text("usual mistake")

        follow(page, "Progress")
        expect(page.get_by_text("You have mastered 1 of")).to_be_visible()
        page.locator("summary", has_text="1 of 14 mastered").press("Enter")
        expect(page.locator(".topic-map details[open] .badge")).to_have_text("Mastered")
        inspect(page)
        follow(page, "All your past work")
        inspect(page)
        follow(page, "Practice")
        inspect(page)
        assert errors == []
