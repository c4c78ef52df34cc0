"""Reading the lessons on a phone."""

import pytest
from playwright.sync_api import expect

from quizapp.engine import lessons
from tests.browser.steps import PHONE, follow, inspect, new_page, sign_up

TOO_WIDE = """() => [document.documentElement, ...document.querySelectorAll('.lesson *')]
    .filter(part => part.matches('html, math, div') && part.scrollWidth > part.clientWidth + 1)
    .map(part => part.textContent.slice(0, 60))"""


@pytest.fixture
def reader(browser, first_link):
    errors = []
    site = first_link.partition("/welcome/")[0]
    page = new_page(browser, errors, viewport=PHONE, base_url=site)
    page.goto(first_link)
    sign_up(page, "Grace Hopper", "Create account")
    yield page
    assert errors == []


def test_a_reader_goes_from_lesson_to_lesson_and_on_to_practice(reader):
    follow(reader, "Lessons")
    inspect(reader)
    follow(reader, "Reading a log-likelihood")
    expect(reader.locator("#example svg").first).to_be_visible()
    inspect(reader)
    reader.locator(".lesson").get_by_role("link", name="log-likelihood").click()
    expect(reader.get_by_role("heading", level=1)).to_have_text("The likelihood")
    follow(reader, "Previous")
    follow(reader, "Practise: Parametric models")
    expect(reader.get_by_role("heading", level=1)).to_contain_text("Parametric models")


def test_no_lessons_text_is_wider_than_a_phone(reader):
    too_wide = {}
    for id in lessons.entries():
        reader.goto(f"/lessons/{id}")
        reader.evaluate("document.fonts.ready")
        too_wide[id] = reader.evaluate(TOO_WIDE)
    assert {id: parts for id, parts in too_wide.items() if parts} == {}
