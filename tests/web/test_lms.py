"""Syncing the roster with an LMS, and the pages about the scores sent to it."""

import pytest

from quizapp.course import tables
from quizapp.course.grades import overrides
from quizapp.course.people import enrolment, roster
from quizapp.course.people.courses import Role
from quizapp.course.people.enrolment import Entry
from quizapp.exchange.lti import scores
from tests.course.classroom import NOW
from tests.course.linking import Linked
from tests.exchange.campus import campus_of
from tests.exchange.strict_lms import LEARNER
from tests.web.visitor import Visitor

ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"


@pytest.fixture
def campus(room, monkeypatch):
    monkeypatch.setattr(scores, "REST", 0)
    with campus_of(room) as campus:
        yield campus


def fetch(teacher, room):
    teacher.get(f"/courses/{room.course.id}/lms/roster")
    return teacher.press("Fetch the roster")


def enrolled(room):
    return {one.name: one for one in roster.students(room.db, room.course) if not one.removed}


def import_file(room, *entries):
    plan = enrolment.plan_import(room.db, room.staff(), entries)
    enrolment.import_roster(room.db, room.staff(), entries, plan.fingerprint, NOW)


def give(campus, student, points):
    room = campus.room
    overrides.override(room.db, room.staff(), student, room.set, None, points, "On paper", NOW)


def test_every_page_of_active_students_is_synced_and_nobody_else(campus, room, teacher):
    lms = campus.lms
    for number in range(120):
        lms.enrol(f"u{number}", name=f"Student {number}", lis_person_sourcedid=f"00{number}1")
    lms.enrol("t", [f"{ROLE}#Instructor"], name="Teacher")
    lms.enrol("ta", [LEARNER, f"{ROLE}#Instructor"], name="Assistant")
    lms.enrol("o", [f"{ROLE}/Learner#Instructor", f"{ROLE}#Mentor"], name="Observer")
    lms.enrol(
        "x", [LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"], name="X"
    )
    lms.enrol("gone", name="Gone", status="Inactive")
    lms.enrol("anonymous")
    lms.enrol(7, ["Learner"], given_name="Mei", family_name="Chen\0", email="not an address")
    page = fetch(teacher, room)
    assert "121 to add" in page.text and "withholds" in page.text and len(enrolled(room)) == 1
    assert "Added 121 students, changed 1" in teacher.press("Import").text
    students = enrolled(room)
    assert len(students) == 122 and students["Student 119"].student_id == "001191"
    assert campus.linked.members()["7"] == students["Mei Chen"].account_id
    assert room.count(tables.lti_person) == 0  # so nobody can sign in by it
    assert "already agrees" in fetch(teacher, room).text


def test_a_rostered_student_is_matched_and_their_score_follows(campus, room, teacher):
    fetch(teacher, room)
    teacher.press("Import")
    import_file(room, Entry(1, "Bo Li", email="bo@example.edu", sections=("A",)))
    give(campus, enrolled(room)["Bo Li"], "8")
    assert "Bo Li" in teacher.get(f"/courses/{room.course.id}/lms/scores").text
    campus.lms.enrol("bo", name="Bo Li", email="bo@example.edu")
    assert "In the LMS: Bo Li · bo@example.edu" in fetch(teacher, room).text
    teacher.press("Import")
    assert campus.sent("bo") == 0.5 and enrolled(room)["Bo Li"].sections == ("A",)


def test_a_known_student_keeps_their_place_whatever_the_lms_calls_them(campus, room, teacher):
    room.place(room.student, rostered=True, student_id="1")
    campus.lms.members[0] |= {"name": "Ada King", "lis_person_sourcedid": "2"}
    fetch(teacher, room)
    teacher.press("Import")
    campus.lms.members[0] = {"user_id": "Ada", "roles": [LEARNER]}
    assert "already agrees" in fetch(teacher, room).text
    assert [(one.account_id, one.name) for one in enrolled(room).values()] == [
        (room.student.id, "Ada King")
    ]


def test_what_a_student_typed_takes_no_lms_users_place(campus, room, teacher):
    typist = room.enrol("Typist", student_id="42")
    campus.lms.enrol("cy", name="Cy", lis_person_sourcedid="42")
    assert "Perhaps here already" in fetch(teacher, room).text
    teacher.press("Import")
    assert campus.linked.members()["cy"] != typist.id


def test_two_users_with_one_address_get_a_place_each(campus, room, teacher):
    for name in ("Bo", "Cy"):
        campus.lms.enrol(name, name=name, email="family@example.edu")
    fetch(teacher, room)
    teacher.press("Import")
    assert len(set(campus.linked.members().values())) == 3


def test_leavers_are_dropped_only_on_request(campus, room, teacher):
    room.place(room.student, rostered=True)
    campus.lms.members.clear()
    for choice, left in ({}, 1), ({"drop": "yes"}, 0):
        assert "No longer listed" in fetch(teacher, room).text
        teacher.press("Import", choice)
        assert len(enrolled(room)) == left


def test_a_student_in_two_linked_courses_has_one_place(campus, room, teacher):
    other = Linked(room.db, room.course, campus.linked.platform, f"{campus.lms.url}/members", "Lab")
    campus.lms.enrol("bo", name="Bo")
    fetch(teacher, room)
    teacher.press("Import")
    assert len(enrolled(room)) == 2 and other.members() == campus.linked.members()


def test_a_preview_that_is_out_of_date_does_nothing(campus, room, teacher):
    campus.lms.enrol("bo", name="Bo")
    fetch(teacher, room)
    import_file(room, Entry(1, "Bo"))
    assert "has changed since" in teacher.press("Import").text
    assert "bo" not in campus.linked.members()


def test_part_of_a_roster_is_never_taken_for_the_whole(campus, room, teacher):
    lms = campus.lms
    lms.enrol("bo", name="Bo")
    lms.page_size, lms.faults = 1, [None, 500]
    assert "was not fetched. The LMS answered 500" in fetch(teacher, room).text
    for elsewhere in f"{lms.url}/members", lms.url.replace("127.0.0.1", "localhost") + "/members":
        lms.last_page_leads_to, before = elsewhere, lms.calls
        assert "in a circle, or to another site" in fetch(teacher, room).text
        assert lms.calls == before + 2


def test_staff_see_and_retry_their_own_sections_failures(app, campus, room, teacher):
    bo = campus.know(room.enrol("Bo"))
    room.place(bo, "B")
    give(campus, campus.student(), "4")
    give(campus, campus.student(bo), "8")
    campus.lms.published = False
    campus.send()
    teacher.get(f"/courses/{room.course.id}/grades")
    assert "2 failed" in teacher.follow("Scores in the LMS").text

    assistant = Visitor(app, room.hire("Tom", Role.ASSISTANT, "B"))
    assert "1 failed" in assistant.get(teacher.page.path).text
    page = assistant.follow("Week 1")
    assert "still unpublished" in page.text and "Ada" not in page.text
    campus.lms.published = True
    assert "Queued 1 score" in assistant.press("Try again now").text
    assert (campus.sent("Bo", minutes=50), campus.lms.grade("Ada")) == (0.5, None)

    campus.lms.grades.clear()
    teacher.follow("Week 1")
    assert "Queued 2 scores" in teacher.press("Send all again").text
    assert (campus.sent(), campus.lms.grade("Bo")) == (0.25, 0.5)
