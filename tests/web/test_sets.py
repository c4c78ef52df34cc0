from datetime import UTC, datetime, timedelta

from sqlalchemy import insert

from quizapp.course import tables
from quizapp.course.people.courses import Role
from quizapp.course.problem_sets import seats, sets
from quizapp.course.problem_sets.policy import Reveal
from tests.course.classroom import DUE, NOW
from tests.web.visitor import Visitor, boxes


def place(room, rest=""):
    return f"/courses/{room.course.id}/sets/{room.set.id}{rest}"


def everyone(room):
    problem_set = sets.get_set(room.db, room.course, room.set.id, drafts=True)
    return {s.student.name: s for s in seats.seats(room.db, room.staff(), problem_set, NOW)}


def start(room, ago):
    started = {"set_id": room.set.id, "account_id": room.student.id, "started_at": NOW - ago}
    with room.db.write() as connection:
        connection.execute(insert(tables.attempt), started)


def test_preset_fills_the_rules_and_keeps_what_was_typed(teacher, room):
    teacher.follow("New problem set")
    typed = {"title": "Midterm", "due_date": "2099-03-01", "problems": "t-test"}
    teacher.press("Exam", {**typed, "preset": "exam"})
    assert room.count(tables.problem_set) == 1
    page = teacher.press("Save as a draft")
    assert "Time limit 90 min Tries 1" in page.text
    assert "Verdicts and scores after Sun 1 Mar 2099, 23:59 CET" in page.text


def test_winter_deadline_reads_the_same_on_every_page_with_its_zone(teacher, room):
    for month, hour, words in ((1, 21, "Jan 2099, 22:00 CET"), (7, 20, "Jul 2099, 22:00 CEST")):
        room.edit(due_at=datetime(2099, month, 15, hour, tzinfo=UTC))
        assert words in teacher.get(f"/courses/{room.course.id}").text
        for rest in ("", "/preview", "/extensions", "/attempts"):
            assert words in teacher.get(place(room, rest)).text


def test_assistant_extends_only_their_own_section_and_is_warned_of_the_release(app, room):
    room.place(room.student, "A")
    room.place(other := room.enrol("Bo"), "B")
    assistant = Visitor(app, room.hire("Tam", Role.ASSISTANT, "A"))
    assert "can still answer" not in assistant.get(place(room, "/extensions")).text
    typed = {"sections": ["A", "B"], "students": other.id, "days": "2"}
    page = assistant.press("Grant the extension", typed)
    assert "1 student can still answer after the solutions are released" in page.text
    assert [name for name, seat in everyone(room).items() if seat.ends_at > DUE] == ["Ada"]
    assistant.post(page.html.find("button", string="Remove")["formaction"])
    assert everyone(room)["Ada"].ends_at == DUE


def test_refused_extension_keeps_its_ticks(teacher, room):
    teacher.get(place(room, f"/extensions?students={room.student.id}"))
    page = teacher.press("Grant the extension", {"days": "2", "until_date": "2099-01-01"})
    assert "not both" in page.text
    assert "for 1 student" in teacher.press("Grant the extension", {"days": ""}).text


def test_accommodation_and_added_time_lengthen_a_running_attempt(teacher, room):
    room.edit(minutes=40)
    start(room, timedelta(0))
    teacher.follow("Accommodations")
    assert "1.5× the time limit" in teacher.press("Save", {"students": room.student.id}).text
    assert everyone(room)["Ada"].ends_at == NOW + timedelta(minutes=60)
    teacher.post(teacher.page.path, {"students": room.student.id, "multiplier": "1"})
    assert "In progress" in teacher.get(place(room, "/attempts")).text
    teacher.press("Set the extra time", {"extra": "10"})
    assert everyone(room)["Ada"].ends_at == NOW + timedelta(minutes=50)


def test_expired_attempt_can_be_reopened(teacher, room):
    room.edit(minutes=40)
    start(room, timedelta(hours=1))
    assert "Ada Finished" in teacher.get(place(room, "/attempts")).text
    teacher.follow("Reopen")
    assert "Ada Reopened" in teacher.press("Reopen the attempt", {"minutes": "15"}).text


def test_preview_keeps_to_the_pins_and_the_policy(teacher, room):
    item = f"/items/{room.set.items[1].id}"
    teacher.get(place(room, f"{item}/pins"))
    assert "story = concrete" in teacher.press("Check and save", {"pin-story": "concrete"}).text
    for hidden in (False, True):
        room.edit(hints=not hidden, verdicts=Reveal.AFTER_DUE if hidden else Reveal.AT_ONCE)
        page = teacher.post(place(room, f"{item}/preview"), boxes({"xbar": "1"}))
        assert "concrete mix" in page.text
        assert bool(page.html.select(".clue")) == bool(page.html.select(".verdict")) != hidden
    assert room.count(tables.attempt) == room.count(tables.variant) == 0


def test_preview_deals_from_the_pool(teacher, room):
    room.edit({"wald-p-value": 5, "t-test": 5, "z-cutoff": 5})
    teacher.get(place(room))
    teacher.press("Make the pool", {"pooled": [item.id for item in room.set.items], "draws": "2"})
    assert len(teacher.follow("Preview as a student").html.select(".rows li")) == 2


def test_marker_reads_a_set_and_is_offered_nothing_out_of_reach(app, room):
    marker = Visitor(app, room.hire("Mo", Role.MARKER))
    for path in (f"/courses/{room.course.id}", place(room), place(room, "/attempts")):
        page = marker.get(path)
        assert not page.html.select("main form")
        for link in page.html.select("main a"):
            assert marker.get(link["href"]).status == 200, link


def test_copies_are_drafts_with_their_dates_moved(teacher, room):
    room.edit(due_at=datetime(2099, 3, 25, 16, tzinfo=UTC))
    teacher.get(place(room))
    page = teacher.press("Make a draft copy")
    assert "Week 1 (copy) Draft" in page.text and "1 Apr 2099, 17:00 CEST" in page.text
    teacher.get(f"/courses/{room.course.id}/copy")
    page = teacher.press("Make the copy", {"first_date": "2099-10-21"})
    assert "21 Oct 2099, 17:00 CEST" in page.text and "28 Oct 2099, 17:00 CET" in page.text
