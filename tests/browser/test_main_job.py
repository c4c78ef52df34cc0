import statistics

import pytest
from playwright.sync_api import expect

from quizapp.engine import bank
from tests.browser.steps import (
    PHONE,
    data_shown,
    download,
    follow,
    inspect,
    new_page,
    press,
    sign_up,
)

pytestmark = pytest.mark.browser


def test_instructor_sets_work_and_a_student_answers_on_a_phone(browser, first_link):
    errors = []
    teacher = new_page(browser, errors, timezone_id="Europe/Paris")
    teacher.goto(first_link)
    sign_up(teacher, "Tess Teacher", "Create account")
    follow(teacher, "Create a course")
    teacher.get_by_label("Title").fill("Inference")
    press(teacher, "Create course")
    inspect(teacher)
    join_link = teacher.inner_text("#join-link")

    follow(teacher, "New problem set")
    teacher.get_by_label("Title", exact=True).fill("Week 1")
    teacher.get_by_label("Due date (optional)").fill("2099-01-15")
    teacher.get_by_label("Find a problem").press_sequentially("one-sample t test")
    expect(teacher.locator("#choose-normal-mle")).to_be_hidden()
    teacher.check("#choose-t-test")
    inspect(teacher)
    press(teacher, "Save as a draft")
    press(teacher, "Publish")
    expect(teacher.get_by_text("Thu 15 Jan 2099, 23:59 CET", exact=True)).to_be_visible()

    student = new_page(browser, errors, viewport=PHONE)
    student.goto(join_link)
    inspect(student)
    sign_up(student, "Inés Muñoz", "Join course")
    follow(student, "Week 1")
    inspect(student)
    follow(student, "Start")
    x = data_shown(student)
    fonts = "document.fonts.ready.then(fonts => [...fonts].map(font => font.status))"
    assert student.evaluate(fonts) == ["loaded"]

    student.get_by_label("Sample mean").fill(f"{statistics.mean(x):.4f}")
    student.keyboard.press("Enter")
    expect(student.locator("#answer-s")).to_be_focused()
    press(student, "Back to the set")
    student.go_back()
    student.reload()
    expect(student.get_by_label("Sample mean")).to_have_value(f"{statistics.mean(x):.4f}")
    student.fill("#answer-s", "7" * 20_000)
    press(student, "Submit answers")
    expect(student.get_by_role("alert")).to_contain_text("no try was used")
    student.fill("#answer-s", f"{statistics.pstdev(x):.4f}")
    student.get_by_role("button", name="Submit answers").dblclick()
    expect(student.locator("#answer-s-verdict")).to_contain_text("Divided by n")
    expect(student.get_by_role("status")).to_be_in_viewport()
    student.wait_for_load_state()
    assert student.reload().request.method == "GET"
    expect(student.get_by_text("1 of 3 tries used")).to_be_visible()
    inspect(student)

    follow(student, "Practice")
    inspect(student)
    student.click("summary:has-text('Maximum likelihood')")
    student.click("a[href$='/normal-mle']")
    press(student, "Show the solution")
    student.get_by_text("Get the data").click()
    inspect(student)

    follow(teacher, "Inference")
    follow(teacher, "Gradebook")
    inspect(teacher)
    follow(teacher, "Export")
    exported = download(teacher, "Download CSV").read_text(encoding="utf-8-sig")
    assert "Inés Muñoz,inés,,2,2,20.0" in exported
    follow(teacher, "Gradebook")
    follow(teacher, "Inés Muñoz")
    follow(teacher, "One-sample t test")
    inspect(teacher)
    assert errors == []


def test_answering_works_without_javascript(browser, first_link):
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto(first_link)
    sign_up(page, "Tess Teacher", "Create account")
    follow(page, "Practice")
    page.click("summary:has-text('p-values')")
    page.click("a[href$='/t-test']")
    x = data_shown(page)
    page.get_by_label("Sample mean").fill(f"{statistics.mean(x):.4f}")
    page.keyboard.press("Enter")
    page.get_by_label("standard deviation").fill(f"{statistics.stdev(x):.4f}")
    press(page, "Submit answers")
    expect(page.get_by_role("status")).to_contain_text("Try 1 scored 40%")


def test_formulas_choices_intervals_and_figures_work_on_a_phone(browser, first_link):
    errors = []
    page = new_page(browser, errors, viewport=PHONE)
    page.goto(first_link)
    sign_up(page, "Tess Teacher", "Create account")

    def practise(problem):
        follow(page, "Practice")
        page.get_by_label("Find a problem").fill(bank.entries()[problem].title)
        page.click(f"a[href$='/{problem}']")
        page.get_by_role("button", name="Hint for").first.click()
        expect(page.locator(".clue")).to_be_visible()

    practise("derive-mle")
    page.fill("#answer-theta_hat", "1/(99S/n)")
    press(page, "Submit answers")
    expect(page.locator("#answer-theta_hat-verdict mfrac")).to_have_count(2)
    inspect(page)

    practise("error-types")
    for box in page.get_by_role("checkbox").all():
        box.check()
    press(page, "Submit answers")
    expect(page.get_by_role("status")).to_contain_text("scored 0%")
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(5)
    press(page, "Show the solution")
    expect(page.get_by_role("img", name="Two bell curves")).to_be_visible()
    inspect(page)

    practise("t-interval")
    lower, upper = (page.get_by_label(f"{each} limit of the") for each in ("Lower", "Upper"))
    assert lower.bounding_box()["y"] == upper.bounding_box()["y"]
    inspect(page)
    assert errors == []
