"""Hints, echoes, drafts and examples in a real browser."""

import sys
from contextlib import closing

import pytest
from playwright.sync_api import expect

from quizapp.course.answering.work import own_work
from quizapp.course.database import Database
from quizapp.course.site import prepare
from tests.browser.steps import PHONE, follow, inspect, press
from tests.course.classroom import PASSWORD, Classroom, right
from tests.main_job import running

SAVED = "Saved, not submitted"


@pytest.fixture
def site(tmp_path):
    command = [sys.executable, "-m", "quizapp", "serve", "--data", tmp_path, "--port=0"]
    with (
        closing(Database(prepare(tmp_path, None).url)) as db,
        running(command, until="/welcome/") as (_, printed),
    ):
        room = Classroom(db)
        room.student = room.enrol("bo", password=PASSWORD)
        yield room, printed.split()[-1].partition("/welcome/")[0]


def practise(page, name="bo"):
    page.goto("/practice/wald-p-value")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    page.wait_for_url("**/variants/*")
    return page


def test_problem_is_answered_on_a_phone_with_a_hint_and_an_example(site, browser):
    room, url = site
    page = practise(browser.new_context(base_url=url, viewport=PHONE).new_page())
    work = own_work(room.db, room.student, int(page.url.split("/")[-1]))
    page.fill("#answer-w", "−3/8")
    expect(page.locator("#answer-w")).to_have_accessible_description("Read as -0.375")
    page.fill("#answer-p", "1,250")
    expect(page.locator("#answer-p-echo")).to_contain_text("could mean")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#hint-p")).to_be_focused()
    expect(page.locator(".clue")).to_have_count(1)
    inspect(page)

    with page.expect_popup() as calculator:
        follow(page, "Calculator and tables")
    calculator.value.close()
    press(page, "Show me a worked example")
    expect(page.get_by_role("heading", name="Worked solution")).to_be_visible()
    inspect(page)
    follow(page, "Back to your problem")
    expect(page.locator("#answer-p")).to_have_value("1,250")

    press(page, "Submit answers")
    expect(page.locator("#answer-p")).to_have_attribute("aria-invalid", "true")
    page.fill("#answer-p", right(work)["p"])
    expect(page.locator("#answer-p-verdict")).to_be_hidden()
    press(page, "Submit answers")
    expect(page.locator("#result")).to_contain_text("p-value: Correct")
    expect(page.locator("#result")).to_be_focused()
    inspect(page)
    press(page, "Show the solution")
    inspect(page)
    press(page, "Try another like this")
    expect(page.locator("#answer-w")).to_be_empty()


def test_draft_outlives_a_lost_connection_and_a_closed_tab_but_not_a_sign_out(site, browser):
    _, url = site
    context = browser.new_context(base_url=url)
    page = practise(context.new_page())
    here = page.url

    def type_offline(text):
        context.set_offline(True)
        page.fill("#answer-w", text)
        expect(page.locator("#save-trouble")).to_contain_text("kept in this browser")
        # The browser's offline mode lets through the last request of a page that is closing.
        page.evaluate("() => { window.fetch = () => Promise.reject(); }")
        page.goto("about:blank")
        context.set_offline(False)

    type_offline("1.25")
    page.close()
    page = context.new_page()
    page.goto(here)
    expect(page.locator("#answer-w")).to_have_value("1.25")
    expect(page.locator("#saving")).to_have_text(SAVED)
    assert page.evaluate("localStorage.length") == 0

    type_offline("older")
    phone = practise(browser.new_page(base_url=url))
    expect(phone.locator("#answer-w")).to_have_value("1.25")
    phone.fill("#answer-w", "2.5")
    expect(phone.locator("#saving")).to_have_text(SAVED)
    page.goto(here)
    expect(page.locator("#answer-w")).to_have_value("2.5")

    type_offline("private")
    page.goto("/")
    assert page.evaluate("localStorage.length") == 1
    press(page, "Sign out")
    expect(page.get_by_text("You are signed out")).to_be_visible()
    assert page.evaluate("localStorage.length") == 0


def test_hints_and_saving_work_without_javascript(site, browser):
    page = practise(browser.new_page(base_url=site[1], java_script_enabled=False))
    page.fill("#answer-w", "3/8")
    page.get_by_role("button", name="Hint for").first.click()
    expect(page.locator("#hint-w")).to_be_in_viewport()
    expect(page.locator("#answer-w-echo")).to_have_text("Read as 0.375")
    page.fill("#answer-w", "1/8")
    press(page, "Save")
    expect(page.locator("#answer-w-echo")).to_have_text("Read as 0.125")
    press(page, "Submit answers")
    expect(page.get_by_text("Try 1 scored")).to_be_visible()


def test_submitting_with_no_connection_keeps_the_page(site, browser):
    _, url = site
    page = practise(browser.new_page(base_url=url))
    page.fill("#answer-w", "1.25")
    page.context.set_offline(True)
    press(page, "Submit answers")
    expect(page.locator("#send-trouble")).to_contain_text("Nothing was sent")
    expect(page.locator("#answer-w")).to_have_value("1.25")

    # With no network, a browser says that it is offline even to a site on its own machine.
    page.context.set_offline(False)
    page.evaluate("() => { Object.defineProperty(navigator, 'onLine', { value: false }); }")
    press(page, "Submit answers")
    expect(page.locator("#result")).to_contain_text("Try 1 scored")
