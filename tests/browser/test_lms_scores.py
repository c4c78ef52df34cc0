"""An instructor syncs the roster, and a real server sends scores by itself."""

import sys
from contextlib import closing

from playwright.sync_api import expect

from quizapp.course.database import Database
from quizapp.course.people.courses import Role
from quizapp.course.site import prepare
from tests.browser.steps import PHONE, follow, inspect, new_page, press
from tests.course.classroom import PASSWORD, Classroom, right
from tests.exchange.campus import campus_of
from tests.main_job import running


def test_an_instructor_syncs_the_roster_and_retries_a_refused_score(tmp_path, browser):
    command = [sys.executable, "-m", "quizapp", "serve", "--data", tmp_path, "--port=0"]
    with (
        closing(Database(prepare(tmp_path, None).url)) as db,
        campus_of(room := Classroom(db)) as campus,
        running(command, until="/welcome/") as (_, printed),
    ):
        room.place(room.enrol("ida", password=PASSWORD), role=Role.INSTRUCTOR)
        campus.lms.enrol("bo", name="Bo Li", email="bo@example.edu")
        campus.lms.published = False
        room.submit(right(room.open()))

        page = new_page(browser, errors := [], viewport=PHONE)
        page.goto(printed.split()[-1].partition("/welcome/")[0])
        page.get_by_label("Username").fill("ida")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        page.goto(page.url.partition("/courses")[0].rstrip("/") + f"/courses/{room.course.id}")
        follow(page, "People")
        follow(page, "Sync with the LMS")
        inspect(page)
        press(page, "Fetch the roster")
        inspect(page)
        press(page, "Import")
        expect(page.get_by_text("Added 1 student")).to_be_visible()

        def wait_for(text):
            for _ in range(60):
                if page.get_by_text(text, exact=True).count():
                    break
                page.wait_for_timeout(500)
                page.reload()
            expect(page.get_by_text(text, exact=True)).to_be_visible()

        follow(page, "Gradebook")
        follow(page, "Scores in the LMS")
        wait_for("1 failed")
        inspect(page)
        follow(page, "Week 1")
        expect(page.get_by_text("still unpublished")).to_be_visible()
        inspect(page)
        campus.lms.published = True
        press(page, "Try again now")
        wait_for("Sent")
        assert campus.lms.grade("Ada") == 6 / 16 and not errors
