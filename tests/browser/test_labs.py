"""The labs in a real browser: by keyboard, without JavaScript, and when the site is away."""

import pytest
from playwright.sync_api import expect

from quizapp.engine.labs import LABS
from tests.browser.steps import PHONE, follow, inspect, new_page, press


@pytest.fixture
def visit(browser, first_link):
    """Opens the list of labs in a browser with these options."""

    def opened(errors, **options):
        page = new_page(browser, errors, base_url=first_link.partition("/welcome/")[0], **options)
        page.goto(first_link)
        page.get_by_label("Full name").fill("Ada Lovelace")
        page.get_by_label("Username").fill("ada")
        page.get_by_label("Password").fill("correct horse")
        page.get_by_label("Password").press("Enter")
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        page.goto("/labs")
        return page

    return opened


def test_every_lab_follows_the_keyboard_and_is_accessible(visit):
    errors = []
    page = visit(errors, viewport=PHONE)
    inspect(page)
    for lab in LABS.values():
        page.goto("/labs")
        follow(page, lab.title)
        page.wait_for_load_state()
        summary, slider = page.locator("[data-summary]"), lab.sliders[0]
        before = summary.inner_text()
        page.get_by_role("slider", name=slider.label, exact=True).press("End")
        expect(summary).not_to_have_text(before)
        expect(page.locator(f"[data-value={slider.name}]")).to_have_text(str(slider.high))
        expect(page.get_by_role("status")).to_have_text(summary.inner_text())
        inspect(page)
    assert errors == []


def test_the_last_setting_wins_and_outlives_a_reload_or_an_outage(visit):
    page = visit([])
    page.goto("/labs/sampling")
    summary, slider = page.locator("[data-summary]"), page.get_by_role("slider")
    for _ in range(12):
        slider.press("ArrowRight")
    expect(summary).to_contain_text("size 22,")
    first = summary.inner_text()
    press(page, "Draw again")
    page.wait_for_url("**n=22&draw=2")
    second = summary.inner_text()
    page.reload()
    assert first != second == summary.inner_text()

    page.context.set_offline(True)
    slider.press("End")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    page.context.set_offline(False)
    expect(summary).to_contain_text("size 100,")
    expect(page.get_by_role("alert", include_hidden=True)).to_be_empty()

    page.context.clear_cookies()
    slider.press("Home")
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()


def test_buttons_do_the_same_without_javascript(visit):
    page = visit([], java_script_enabled=False)
    page.goto("/labs/sampling")
    summary = page.locator("[data-summary]")
    page.get_by_role("slider").press("End")
    press(page, "Update")
    expect(summary).to_contain_text("size 100,")
    first = summary.inner_text()
    press(page, "Draw again")
    expect(summary).not_to_have_text(first)
    expect(summary).to_contain_text("size 100,")
