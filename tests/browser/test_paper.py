"""An instructor makes papers and types one in by keyboard, and its student reads the marks."""

from playwright.sync_api import expect

from quizapp.course.people.courses import Role
from tests.browser.steps import PHONE, download, follow, inspect, new_page, press
from tests.browser.test_mastery import site  # noqa: F401
from tests.course.classroom import PASSWORD
from tests.course.printing import key_to


def test_papers_are_made_typed_in_and_reviewed(browser, site):  # noqa: F811
    (room, address), errors = site, []
    room.place(room.enrol("cy", password=PASSWORD), role=Role.INSTRUCTOR)
    room.enrol("bo", "2041", PASSWORD)
    exam = room.draft("Final", {"wald-p-value": 6, "t-test": 10})
    the_set = f"/courses/{room.course.id}/sets/{exam.id}"

    def sign_in(name):
        page = new_page(browser, errors, base_url=address, viewport=PHONE)
        page.goto(the_set)
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        return page

    teacher = sign_in("cy")
    follow(teacher, "Paper exam")
    expect(teacher.get_by_label("On paper only")).to_be_checked()
    press(teacher, "Make the papers")
    expect(teacher.get_by_role("link", name="Keys")).to_be_visible(timeout=120_000)
    inspect(teacher)
    assert download(teacher, "Exam papers").read_bytes().startswith(b"%PDF-")

    follow(teacher, "Type in answers")
    expect(teacher.get_by_label("Student")).to_be_focused()
    teacher.wait_for_load_state()
    teacher.keyboard.type("2041\n2\n")
    expect(teacher.get_by_role("heading", name="bo: paper 2")).to_be_visible()
    inspect(teacher)
    for answers in key_to(room, exam, 2):
        teacher.keyboard.type("".join(f"{text}\n" for text in answers.values()))
    expect(teacher.get_by_text("Saved paper 2 for bo: 16 of 16 points.")).to_be_visible()
    expect(teacher.get_by_label("Student")).to_be_focused()
    inspect(teacher)
    teacher.goto(the_set)
    press(teacher, "Publish")

    student = sign_in("bo")
    follow(student, "One-sample t test")
    expect(student.get_by_text("Your answers scored 100%")).to_be_visible()
    assert errors == []
