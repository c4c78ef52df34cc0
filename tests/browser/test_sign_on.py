"""Single sign-on in Chromium, with the provider on another site than ours."""

import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from quizapp.web.server import free_address
from tests.browser.steps import PHONE, follow, inspect, new_page, press
from tests.main_job import running
from tests.provider import running_provider
from tests.web.test_sign_on import list_on_roster

pytestmark = pytest.mark.browser


@pytest.fixture
def database_url():
    return None


@pytest.fixture
def site(room, tmp_path, monkeypatch):
    """The administrator's first link, on a site of two workers that takes no passwords."""
    port = free_address("127.0.0.1", 0).port
    with running_provider() as provider:
        for sub in ("boss", "bo"):
            provider.register(sub)
        settings = provider.settings(f"http://localhost:{port}") | {"QUIZAPP_PASSWORDS": "off"}
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        command = [sys.executable, "-m", "quizapp", "serve", "--data", tmp_path / "data"]
        with running([*command, f"--port={port}"], until="/welcome/") as (_, printed):
            yield printed.split()[-1]


def phone(browser, errors, **options):
    page = new_page(browser, errors, viewport=PHONE, **options)
    page.route(  # the provider's page names a stylesheet on the internet
        lambda url: urlsplit(url).hostname not in ("localhost", "127.0.0.1"),
        lambda route: route.fulfill(body="", content_type="text/css"),
    )
    return page


def sign_on(page, sub, button="Sign in with Campus ID"):
    press(page, button)
    page.get_by_placeholder("sub").fill(sub)
    press(page, "Authorize")


def test_a_site_without_passwords(site, room, browser):
    errors, home = [], site.partition("/welcome/")[0]
    boss = phone(browser, errors, java_script_enabled=False)
    boss.goto(site)
    sign_on(boss, "boss", "Continue with Campus ID")
    press(boss, "Create account")
    expect(boss.get_by_role("link", name="Accounts")).to_be_visible()

    list_on_roster(room)
    bo = phone(browser, errors)
    bo.goto(home)
    inspect(bo)
    sign_on(bo, "bo")
    expect(bo.get_by_text("You are on the roster of Inference")).to_be_visible()
    inspect(bo)
    press(bo, "Continue")
    expect(bo.get_by_text("You have joined Inference.")).to_be_visible()
    assert not [error for error in errors if "404" not in error]  # the provider has no icon

    bo.goto(f"{home}/courses/{room.course.id}/sets/{room.set.id}")
    follow(bo, "Wald")
    bo.wait_for_load_state()
    bo.context.clear_cookies()
    bo.locator("[name=answer-w]").fill("1.234")
    bo.get_by_role("button", name="Submit").first.click()
    expect(bo.get_by_text("Your answers are not counted yet")).to_be_visible()
    bo.evaluate("localStorage.clear()")  # so that only the server can bring them back
    sign_on(bo, "bo")
    expect(bo.locator("input[name=answer-w]")).to_have_value("1.234")
