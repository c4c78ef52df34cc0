"""A whole term on a real server, from the first roster to the final grades."""

import csv
import math
import re
import statistics
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.steps import PHONE, data_shown, download, follow, new_page, press, sign_up

pytestmark = pytest.mark.browser

ROSTERS = Path(__file__).parents[1] / "data" / "rosters"
MEI, ANAIS = "Mei Ling Chen", "Anaïs Müller"  # in sections 01 and 02
MISTAKE = "Standard deviation instead of standard error"
WRONG_KEY, RIGHT_KEY = "sigma / n", "sigma / sqrt(n)"
PROBLEM = """\
format = 1
title = "Parcel weights"
summary = "A standard error, and what it means."
statement = 'We weigh {{n}} parcels. Weights have a standard deviation of {{sigma}} g.'

[given]
n = "integer(10, 60)"
sigma = "integer(20, 80)"

[steps.se]
ask = "Standard error of the mean"
formula = "sigma / n"
places = 2
mistakes.sd_for_se = "sigma"

[steps.meaning]
kind = "written"
ask = "What does it measure?"
why = "How much the mean varies from sample to sample."
"""


def test_a_term_from_roster_to_export(browser, first_link):
    errors = []
    teacher, assistant, anais = (new_page(browser, errors) for _ in range(3))
    mei = new_page(browser, errors, viewport=PHONE)

    create_the_course(teacher, first_link)
    links = import_the_roster(teacher)
    accept(mei, links[MEI], MEI)
    accept(anais, links[ANAIS], ANAIS)
    accept(assistant, invite_an_assistant(teacher, section="01"), "Tariq Assistant")

    write_a_problem_with_a_wrong_key(teacher)
    weigh_the_categories(teacher, Homework="40", Exams="60")
    set_the_homework(teacher)
    set_the_exam(teacher)
    give_more_time(teacher)

    answer_rightly_and_flag_the_key(mei)
    answer_with_a_known_mistake(anais)
    sit_the_exam(mei)

    mark_only_their_own_section(assistant)
    mark_the_rest(teacher)
    fix_the_key_and_regrade(teacher)
    override_an_exam_sat_on_paper(teacher)
    read_the_reply_and_the_new_mark(mei)

    see_what_to_teach_next(teacher)
    read_the_log(teacher)
    # Homework is 40% and the exam 60%: 0.4 * 90 + 0.6 * 40, and 0.4 * 25 + 0.6 * 70.
    export_the_grades(teacher, {MEI: (9, 4, 60), ANAIS: (2.5, 7, 52)})
    assert errors == []


def create_the_course(teacher, first_link):
    teacher.goto(first_link)
    sign_up(teacher, "Tess Teacher", "Create account")
    follow(teacher, "Create a course")
    fill(teacher, {"Title": "Inference"})
    press(teacher, "Create course")


def import_the_roster(teacher):
    tab(teacher, "People")
    follow(teacher, "Import a roster")
    inspect(teacher)
    teacher.get_by_label("A file").set_input_files(ROSTERS / "registrar_title_rows.csv")
    press(teacher, "Preview")
    reads(teacher, "6 to add", "00412345")
    inspect(teacher)
    press(teacher, "Import")
    reads(teacher, "6 students have yet to join")
    inspect(teacher)
    return {row["Name"]: row["Link"] for row in rows(download(teacher, "Download their links"))}


def accept(person, link, name):
    person.goto(link)
    if person.viewport_size == PHONE:
        inspect(person)
    sign_up(person, name, "Join course")
    expect(person.get_by_role("heading", level=1)).to_have_text("Inference")


def invite_an_assistant(teacher, section):
    follow(teacher, "Invite staff")
    fill(teacher, {"Who is it for?": "Tariq"})
    teacher.get_by_label("Teaching assistant").check()
    teacher.get_by_label(section).check()
    inspect(teacher)
    press(teacher, "Make the link")
    return teacher.get_by_text("http://").inner_text()


def write_a_problem_with_a_wrong_key(teacher):
    tab(teacher, "Problems")
    inspect(teacher)
    follow(teacher, "Written answer")
    teacher.wait_for_load_state()
    teacher.get_by_role("textbox", name="Problem file").fill(PROBLEM)
    expect(teacher.get_by_role("region", name="Preview")).to_contain_text("Parcel weights")
    inspect(teacher)
    press(teacher, "Save")
    reads(teacher, "revision 1")


def weigh_the_categories(teacher, **weights):
    tab(teacher, "Gradebook")
    follow(teacher, "Categories and weights")
    for name, weight in weights.items():
        fill(teacher, {"Name": name, "Weight": weight})
        press(teacher, "Add category")
        reads(teacher, f"{name} Weight {weight}")
    inspect(teacher)


def set_the_homework(teacher):
    tab(teacher, "Sets")
    follow(teacher, "New problem set")
    fill(teacher, {"Title": "Week 1", "Due date": "2099-01-15"})
    publish(teacher, "Parcel weights", "Homework")


def set_the_exam(teacher):
    tab(teacher, "Sets")
    follow(teacher, "New problem set")
    press(teacher, "Exam")
    reads(teacher, "The exam rules are filled in")
    fill(teacher, {"Title": "Midterm", "Due date": "2099-03-01", "Time limit": "40"})
    fill(teacher, {"Access code": "Otter"})
    inspect(teacher)
    publish(teacher, "One-sample t test", "Exams")
    inspect(teacher)


def publish(teacher, problem, category):
    teacher.get_by_label("Gradebook category").select_option(label=category)
    teacher.get_by_label("Find a problem").fill(problem)
    teacher.get_by_role("checkbox", name=problem, exact=True).check()
    press(teacher, "Save as a draft")
    press(teacher, "Publish")
    reads(teacher, f"Counts in {category}", "Opened by 0 of 6")


def give_more_time(teacher):
    tab(teacher, "Sets")
    follow(teacher, "Accommodations")
    teacher.get_by_role("checkbox", name=MEI).check()
    fill(teacher, {"Time multiplier": "1.5"})
    press(teacher, "Save")
    reads(teacher, f"Students with extra time {MEI}")
    inspect(teacher)

    tab(teacher, "Sets")
    follow(teacher, "Week 1")
    follow(teacher, "Extensions")
    teacher.get_by_role("checkbox", name=ANAIS).check()
    fill(teacher, {"Days after the due date": "3"})
    press(teacher, "Grant the extension")
    reads(teacher, f"{ANAIS} Due Sun 18 Jan 2099", "can still answer after the solutions")
    inspect(teacher)


def open_the_homework(student):
    """Gives the student's own n and sigma."""
    course(student)
    follow(student, "Week 1")
    follow(student, "Parcel weights")
    return map(int, re.findall(r"\d+", student.get_by_text("We weigh").inner_text()))


def answer_rightly_and_flag_the_key(mei):
    n, sigma = open_the_homework(mei)
    se = f"{sigma / math.sqrt(n):.2f}"
    fill(mei, {"Standard error": se, "What does it measure?": "How much the mean varies."})
    press(mei, "Submit answers")
    reads(mei, "Try 1 scored 0% so far")
    inspect(mei)
    follow(mei, "Flag this problem")
    fill(mei, {"What seems wrong?": "I divided by the root of n."})
    press(mei, "Send to staff")
    reads(mei, "Waiting for a reply")
    inspect(mei)


def answer_with_a_known_mistake(anais):
    _, sigma = open_the_homework(anais)
    reads(anais, "18 Jan 2099")
    fill(anais, {"Standard error": str(sigma), "What does it measure?": "The spread."})
    press(anais, "Submit answers")
    reads(anais, "Try 1 scored 0% so far", MISTAKE)


def sit_the_exam(mei):
    course(mei)
    follow(mei, "Midterm")
    reads(mei, "You have 60 minutes")
    inspect(mei)
    fill(mei, {"Access code": "otter"})
    press(mei, "Start")
    x = data_shown(mei)
    expect(mei.get_by_role("timer")).to_contain_text("59:")
    mean, sd = f"{statistics.mean(x):.4f}", f"{statistics.stdev(x):.4f}"
    fill(mei, {"Sample mean": mean, "standard deviation": sd})
    press(mei, "Submit answers")
    reads(mei, "Your answers are recorded", never="scored")
    inspect(mei)
    press(mei, "Review and finish")
    inspect(mei)
    press(mei, "Finish and hand in")
    reads(mei, "Handed in")


def mark_only_their_own_section(assistant):
    tab(assistant, "Gradebook")
    reads(assistant, "3 students", MEI, never=ANAIS)
    tab(assistant, "To mark")
    reads(assistant, "1 student waiting", "I divided by the root of n.")
    inspect(assistant)
    follow(assistant, "Mark Week 1")
    reads(assistant, "How much the mean varies.")
    fill(assistant, {"Credit": "80", "Comment": "Say between what it varies."})
    inspect(assistant)
    press(assistant, "Save and next")
    reads(assistant, "Nobody is waiting")


def mark_the_rest(teacher):
    tab(teacher, "To mark")
    follow(teacher, "Mark Week 1")
    reads(teacher, ANAIS, "The spread.")
    fill(teacher, {"Credit": "50"})
    press(teacher, "Save and next")


def fix_the_key_and_regrade(teacher):
    follow(teacher, f"Reply to {MEI}")
    fill(teacher, {"Your reply": "You are right. I will regrade."})
    inspect(teacher)
    press(teacher, "Reply and resolve")

    tab(teacher, "Problems")
    follow(teacher, "Parcel weights")
    teacher.get_by_role("textbox", name="Problem file").fill(PROBLEM.replace(WRONG_KEY, RIGHT_KEY))
    press(teacher, "Save as a new revision")
    reads(teacher, "An older revision is still used in Week 1")
    follow(teacher, "Week 1")
    inspect(teacher)
    press(teacher, "Preview the regrade")
    reads(teacher, "1 up, 0 down", f"{MEI} 4 9 +5")
    fill(teacher, {"Reason": "The key lacked a square root"})
    inspect(teacher)
    press(teacher, "Apply")


def override_an_exam_sat_on_paper(teacher):
    tab(teacher, "Gradebook")
    follow(teacher, ANAIS)
    exam = teacher.locator("section", has=teacher.get_by_role("heading", name="Midterm"))
    exam.get_by_text("Override or excuse").click()
    fill(exam, {"Points": "7", "Reason": "Sat on paper"})
    inspect(teacher)
    press(exam, "Override")
    reads(teacher, "Overridden Sat on paper")


def read_the_reply_and_the_new_mark(mei):
    course(mei)
    reads(mei, "9 / 10", "Not released", never="4 / 10")
    inspect(mei)
    open_the_homework(mei)
    reads(mei, "Try 1 scored 90%", "Say between what it varies.", "Staff regraded this problem")
    inspect(mei)
    follow(mei, "read their reply")
    reads(mei, "You are right. I will regrade.")


def see_what_to_teach_next(teacher):
    tab(teacher, "Insight")
    reads(teacher, MISTAKE, "Pieter van der Berg")
    inspect(teacher)
    teacher.get_by_role("link", name="Week 1", exact=True).click()
    reads(teacher, "2 of 6 students started", MISTAKE, "Mean 57.5%")
    inspect(teacher)


def read_the_log(teacher):
    tab(teacher, "Log")
    reads(teacher, "Sat on paper", "The key lacked a square root", "18 Jan 2099", "Tariq Assistant")
    inspect(teacher)


def export_the_grades(teacher, grades):
    """`grades` holds the homework, exam and course percent of all who have any."""
    tab(teacher, "Gradebook")
    inspect(teacher)
    for name, (homework, exam, percent) in grades.items():
        cells = [f"{percent:.1f}%", f"{homework * 10:.1f}%", f"{exam * 10:.1f}%"]
        cells += [str(homework), re.compile(rf"^{exam}\b")]
        expect(teacher.get_by_role("row", name=name).get_by_role("cell")).to_have_text(cells)

    follow(teacher, "Export")
    inspect(teacher)
    with download(teacher, "Download for Excel").open("rb") as file:
        header, *lines = openpyxl.load_workbook(file).active.values
    workbook = [dict(zip(header, line, strict=True)) for line in lines]
    columns = ("Week 1 (out of 10)", "Midterm (out of 10)", "Percent")
    for table in (workbook, rows(download(teacher, "Download CSV"))):
        assert len(table) == 6
        graded = (row for row in table if any(row[each] for each in columns))
        assert {row["Name"]: tuple(float(row[c]) for c in columns) for row in graded} == grades

    canvas = ROSTERS / "canvas_gradebook.csv"
    teacher.get_by_label("Your LMS’s gradebook").set_input_files(canvas)
    press(teacher, "Upload and choose columns")
    teacher.get_by_label("Week 1").select_option(label="Quiz 2 (88102)")
    teacher.get_by_label("Midterm").select_option(label="Quiz 1 (88101)")
    inspect(teacher)
    press(teacher, "See what will change")
    reads(teacher, "6 of your 6 students matched")
    inspect(teacher)
    filled = rows(download(teacher, "Download the filled copy"))
    changed = {
        (new["Student"], column): float(cell)
        for old, new in zip(rows(canvas), filled, strict=True)
        for column, cell in new.items()
        if cell != old[column]
    }
    assert changed == {
        ("Chen, Mei Ling", "Quiz 2 (88102)"): grades[MEI][0],
        ("Chen, Mei Ling", "Quiz 1 (88101)"): grades[MEI][1],
        ("Müller, Anaïs", "Quiz 1 (88101)"): grades[ANAIS][1],  # her EX in Quiz 2 stays
    }


def course(page):
    follow(page, "Courses")
    follow(page, "Inference")


def tab(page, name):
    page.wait_for_load_state()
    tabs = page.get_by_role("navigation", name="Course", exact=True)
    if not tabs.count():
        course(page)
    follow(tabs, name)


def fill(page, typed):
    for label, text in typed.items():
        page.get_by_role("textbox", name=label).fill(text)


def reads(page, *texts, never=None):
    main = page.get_by_role("main")
    for text in texts:
        expect(main).to_contain_text(text, use_inner_text=True)
    if never:
        expect(main).not_to_contain_text(never)


def inspect(page):
    steps.inspect(page, themes=["light"])


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
