from dataclasses import replace

from quizapp.course import tables
from quizapp.course.problem_sets import sets
from quizapp.engine import bank
from tests.course.classroom import right
from tests.web.visitor import Visitor, boxes


def test_refused_set_keeps_everything_typed(teacher):
    teacher.follow("New problem set")
    typed = {
        "title": "Week 2",
        "due_date": "2030-03-31",
        "due_time": "02:30",
        "tries": "2",
        "solutions": "never",
        "problems": "z-cutoff",
        "points-z-cutoff": "7,5",
    }
    page = teacher.press("Save as a draft", typed)
    assert "02:30 does not exist" in page.text
    assert page.fields(page.html).items() >= {name: [text] for name, text in typed.items()}.items()

    page = teacher.press("Save as a draft", {"due_time": "17:00"})
    assert all(t in page.text for t in ("Due Sun 31 Mar 2030, 17:00 CEST", "7.5 points", "Tries 2"))


def test_saving_the_editor_untouched_changes_nothing(teacher, room):
    teacher.follow("Week 1")
    teacher.follow("Edit")
    assert "Saved" in teacher.press("Save changes").text
    assert sets.list_sets(room.db, room.course, drafts=True) == [room.set]


def test_preview_marks_answers_and_stores_nothing(teacher, room):
    teacher.follow("Week 1")
    path = teacher.follow(bank.entries()["wald-p-value"].title).path
    solution = [code.text for code in teacher.page.html.select(".solution code")]
    answers = dict(zip(["w", "p", "reject"], solution, strict=True))
    assert "score 100%" in teacher.post(path, boxes(answers)).text
    assert room.count(tables.variant) == room.count(tables.submission) == 0


def test_instructor_sees_the_students_own_variant_and_text(teacher, student, room):
    student.press("Submit answers", boxes({"w": "3/8"}))
    student.press("Submit answers", boxes({"w": "no idea"}))
    teacher.follow("Gradebook")
    teacher.follow("Ada")
    page = teacher.follow(bank.entries()["wald-p-value"].title)
    assert page.html.select(".statement") == student.page.html.select(".statement")
    assert "3/8" in page.text and "no idea" in page.text


def test_total_is_the_same_on_every_page_and_in_the_export(teacher, student, room):
    room.edit({"wald-p-value": 10})
    room.submit({**right(room.open()), "reject": ""})
    course = f"/courses/{room.course.id}"
    for path in (student.page.path, course, f"{course}/sets/{room.set.id}"):
        assert "6.67 / 10" in student.get(path).text
    assert "Ada ada 66.7% 6.67 / 10 6.67" in teacher.follow("Gradebook").text
    assert "Total 6.67 / 10 points 66.7%" in teacher.follow("Ada").text
    assert "Ada,ada,,6.67,6.67,66.7" in teacher.get(f"{course}/grades.csv").source


def test_names_and_titles_stay_text(app, teacher, room):
    markup = '"><b>x</b>'
    account = room.enrol(markup, markup)
    room.publish(markup, {"t-test": 1})
    teacher.follow("Settings")
    teacher.press("Save", {"title": markup, "code": markup, "zone": "UTC"})
    course = f"/courses/{room.course.id}"
    pages = [teacher.get(course + rest) for rest in ("", "/grades", "/students", "/settings")]
    pages += [teacher.get(f"{course}/students/{account.id}"), Visitor(app, account).get(course)]
    for page in pages:
        assert markup in page.text and not page.html.find("b")
    assert "<" not in teacher.get(f"{course}/grades.csv").headers["Content-Disposition"]


def test_removed_student_leaves_the_gradebook_until_restored(teacher):
    teacher.follow("People")
    teacher.follow("Edit")
    teacher.press("Remove")
    assert "Ada" not in teacher.follow("Gradebook").text
    teacher.follow("People")
    teacher.press("Restore")
    assert "Ada" in teacher.follow("Gradebook").text


def test_large_bank_is_folded_but_for_topics_with_a_choice(teacher, monkeypatch):
    entries, names = bank.entries(), ("normal-mle", "t-test")
    copies = [replace(entries[name], id=f"{name}-{n}") for name in names for n in range(40)]
    monkeypatch.setattr(bank, "entries", lambda: {entry.id: entry for entry in copies})
    assert not teacher.follow("New problem set").html.select(".shelf[open]")
    page = teacher.press("Save as a draft", {"problems": "t-test-3"})
    (shelf,) = page.html.select(".shelf[open]")
    assert shelf.select_one("[checked]")["value"] == "t-test-3"
