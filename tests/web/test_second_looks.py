"""Flags, the marking queue and regrades, as people meet them."""

import pytest

from quizapp.course import tables
from quizapp.course.grades import flags
from quizapp.course.notes import MAX_NOTE
from quizapp.course.people.courses import Role
from quizapp.course.problem_sets import sets
from quizapp.course.refusals import Refused
from tests.course.classroom import NOW, race
from tests.course.faulty import ESSAY, MENDED, SOURCE, Faulty
from tests.web.visitor import Visitor


def test_student_flags_a_problem_and_reads_the_reply(room, student, teacher):
    variant_id = room.open().id
    student.get(student.page.html.select_one("a[href$='/flags']")["href"])
    assert "Waiting for a reply" in student.press("Send to staff", {"note": "Is <b> right?"}).text

    queue = teacher.follow("To mark")
    assert "Is <b> right?" in queue.text
    assert queue.html.select_one(f"a[href$='/variants/{variant_id}']")
    teacher.follow("Reply")
    assert "Is <b>" not in teacher.press("Reply and resolve", {"reply": "It is."}).text
    assert "Is <b>" in teacher.follow("Resolved flags").text
    assert "It is." in student.get(f"/variants/{variant_id}/flags").text


def test_note_that_is_too_long_is_kept_in_its_box(room, student):
    note = "x" * (MAX_NOTE + 1)
    page = student.post(f"/variants/{room.open().id}/flags", {"note": note})
    assert (page.status, page.html.textarea.text, room.count(tables.flag)) == (422, note, 0)


def test_flags_are_limited_in_number(room, monkeypatch):
    work = room.open()
    race(lambda _: flags.raise_flag(room.db, work, "Twice", NOW))
    assert room.count(tables.flag) == 1
    race(lambda number: flags.raise_flag(room.db, work, f"Note {number}", NOW))
    assert room.count(tables.flag) == flags.MAX_PER_VARIANT
    monkeypatch.setattr(flags, "MAX_OPEN", flags.MAX_PER_VARIANT)
    with pytest.raises(Refused, match="Wait for a reply"):
        flags.raise_flag(room.db, room.open(1), "Another", NOW)


def test_first_reply_stands_and_the_second_is_shown_back(room, teacher):
    flags.raise_flag(room.db, room.open(), "Why?", NOW)
    teacher.follow("To mark")
    teacher.follow("Reply")
    flags.resolve(room.db, room.staff(room.hire("Mo", Role.MARKER)), 1, "First", NOW)
    page = teacher.press("Reply and resolve", {"reply": "Second"})
    assert "Mo replied" in page.text
    assert "not sent Second" in page.text
    assert flags.flags_on(room.db, room.open().id)[0].reply == "First"


def test_queue_hides_the_flags_of_other_sections(app, room):
    flags.raise_flag(room.db, room.open(), "Why though?", NOW)
    marker = Visitor(app, room.hire("Nel", Role.MARKER, "B"))
    assert "Why though?" not in marker.get(f"/courses/{room.course.id}/marking").text


def test_marker_works_through_the_queue(room, student, teacher):
    quiz = Faulty(room, SOURCE + ESSAY)
    for each in (room.student, room.enrol("Ben")):
        quiz.answer(each, 1, meaning="It <covers> the mean.")
    assert "2 students waiting" in teacher.follow("To mark").text
    page = teacher.follow("Mark")
    for text in ("What does the interval mean?", "It <covers> the mean.", "Nine in ten"):
        assert text in page.text

    page = teacher.press("Save and next", {"credit": "0.5", "comment": "Well put."})
    assert (page.status, page.html.textarea.text) == (422, "Well put.")
    for _ in range(2):
        page = teacher.press("Save and next", {"credit": "100", "comment": "Well put."})
    assert "Nobody is waiting" in page.text

    theirs = f"/variants/{quiz.open(room.student).id}"
    assert "Well put." in student.get(theirs).text
    quiz.hide_verdicts()
    assert "Well put." not in student.get(theirs).source


def test_second_marker_is_told_and_may_then_replace_the_mark(room, teacher):
    quiz = Faulty(room, SOURCE + ESSAY)
    quiz.answer(room.student, 1, meaning="It covers the mean.")
    teacher.get(f"{quiz.url}/written/next")
    quiz.mark(quiz.answers()[0], 20, marker=room.hire("Mo", Role.MARKER))
    assert "Mo gave this answer 20%" in teacher.press("Save and next", {"credit": "80"}).text
    teacher.press("Save and next")
    assert quiz.answers()[0].mark.percent == 80


def test_instructor_previews_and_applies_a_regrade(room, teacher):
    quiz, ben = Faulty(room), room.enrol("Ben")
    quiz.answer(room.student, 1)
    quiz.answer(ben, 0)
    quiz.revised(MENDED)
    assert "The newest version" in teacher.get(f"{quiz.url}/regrade").text
    page = teacher.get(f"{quiz.url}/regrade/preview?problem={quiz.key}")
    for text in ("1 up, 1 down", "Ada 5 10 +5", "Ben 10 5 −5"):
        assert text in page.text
    assert "wording differs" not in page.text
    assert teacher.press("Apply").status == 422  # with no reason

    quiz.revised(MENDED + "\n")
    assert "changed since your preview" in teacher.press("Apply", {"reason": "df"}).text
    assert "1 up, 1 kept from falling" in teacher.press("Apply").text
    assert (quiz.points(room.student), quiz.points(ben)) == (10, 10)


def test_instructor_voids_a_step_and_restores_it(room, teacher):
    quiz = Faulty(room)
    quiz.answer(room.student, 1)
    teacher.get(f"{quiz.url}/regrade")
    assert "1 up, 0 down" in teacher.follow("Void…").text
    teacher.press("Apply", {"reason": "Unclear"})
    assert "0 up, 1 down" in teacher.follow("Restore…").text
    teacher.press("Apply", {"reason": "Clear after all", "lower": "yes"})
    assert quiz.points(room.student) == 5


def test_what_a_student_was_asked_stays_readable(room, student, teacher):
    quiz = Faulty(room)
    work = quiz.answer(room.student, 0).work
    quiz.revised(MENDED.replace("90%", "99%"))
    page = teacher.get(f"{quiz.url}/regrade/preview?problem={quiz.key}")
    assert "The wording differs for 1 issued variant" in page.text
    teacher.press("Apply", {"reason": "Another level"})

    key = f"Its key: df = {work.variant.given['n']:.0f}"
    review = teacher.get(f"/courses/{room.course.id}/variants/{work.id}").text
    assert "A 90% interval" in review
    assert key in review
    theirs = student.get(f"/variants/{work.id}").text
    assert "A 90% interval" in theirs
    assert "Its key" not in theirs
    assert quiz.points(room.student) == 10


def test_unfit_revision_is_explained_on_the_page(room, teacher):
    room.open()
    (item, _) = sets.get_set(room.db, room.course, room.set.id, drafts=True).items
    url = f"/courses/{room.course.id}/sets/{room.set.id}/items/{item.id}/regrade/preview"
    page = teacher.get(f"{url}?problem=z-cutoff")
    assert page.status == 422
    assert "students were not asked" in page.text
