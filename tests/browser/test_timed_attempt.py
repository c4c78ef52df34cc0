"""A timed attempt in a real browser, on a real server with nobody to close it but itself."""

import sys
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from quizapp.course import tables
from quizapp.course.database import Database
from quizapp.course.site import prepare
from tests.course.classroom import PASSWORD, Classroom, right
from tests.main_job import running


@pytest.fixture
def exam(tmp_path, browser):
    """The classroom, a student, and their page on the first problem of a 30-minute attempt."""
    command = [sys.executable, "-m", "quizapp", "serve", "--data", tmp_path, "--port=0"]
    with (
        closing(Database(prepare(tmp_path, None).url)) as db,
        running(command, until="/welcome/") as (_, printed),
    ):
        room = Classroom(db)
        room.student = room.enrol("bo", password=PASSWORD)
        room.edit(minutes=30)
        page = browser.new_page(base_url=printed.split()[-1].partition("/welcome/")[0])
        page.goto(f"/courses/{room.course.id}/sets/{room.set.id}")
        page.get_by_label("Username").fill("bo")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_role("timer")).to_contain_text("29:")
        yield room, page


def leave(room, seconds):
    started_at = datetime.now(UTC) - timedelta(minutes=30, seconds=-seconds)
    with room.db.write() as connection:
        connection.execute(update(tables.attempt).values(started_at=started_at))


def test_failed_save_is_visible_and_retried_and_a_shut_laptop_is_graded(exam):
    room, page = exam
    page.context.set_offline(True)
    page.locator("#answer-w").fill(right(room.open())["w"])
    expect(page.locator("#save-trouble")).to_contain_text("Not saved")
    page.context.set_offline(False)
    expect(page.locator("#saving")).to_have_text("Saved, not submitted", timeout=15_000)
    expect(page.locator("#save-trouble")).to_be_empty()

    page.close()
    leave(room, 0)
    for _ in range(300):
        if room.open().tries:
            break
        time.sleep(0.1)
    assert room.open().earned == 2


def test_answer_typed_in_the_last_seconds_is_graded_with_nothing_pressed(exam):
    room, page = exam
    answer = right(room.open())["w"]
    leave(room, 10)
    page.reload()
    page.wait_for_function(
        "() => /^0:0[0-3]/.test(document.querySelector('[role=timer]').innerText)"
    )
    page.locator("#answer-w").fill(answer)
    expect(page.get_by_text("Your time is up.")).to_be_visible(timeout=20_000)
    expect(page.get_by_text("2 / 16")).to_be_visible()


def test_slow_save_cannot_arrive_after_the_answer_that_was_submitted(exam):
    room, page = exam
    held = []
    page.route("**/draft", lambda route: held.append(route))
    with page.expect_request("**/draft"):
        page.locator("#answer-w").fill("7")
    page.locator("#answer-w").fill(right(room.open())["w"])
    page.get_by_role("button", name="Submit answers").click()
    page.wait_for_timeout(500)
    assert not room.open().tries
    held[0].continue_()
    expect(page.get_by_text("Try 1 scored")).to_be_visible()
    assert (room.open().earned, room.open().draft) == (2, None)
