"""Rosters, invitations, staff and password resets, below the pages."""

from collections import Counter
from datetime import timedelta

import pytest
from sqlalchemy import insert, select

from quizapp.course import tables as t
from quizapp.course.grades.gradebook import gradebook
from quizapp.course.people import (
    audit,
    enrolment,
    invitations,
    links,
    places,
    recovery,
    roster,
    team,
)
from quizapp.course.people.accounts import Account, Rank, newcomer, search_accounts
from quizapp.course.people.courses import Role, create_course, membership
from quizapp.course.people.staff import Right, staff_with
from quizapp.course.refusals import NotFound, Refused
from quizapp.exchange.roster import read_roster
from tests.course.classroom import DUE, LATE, NOW, PASSWORD, race, right

CLASS = "Name,ID,Email,Section\nBo Li,007,bo@x.edu,A\nCy Wu,008,cy@x.edu,B"


def plan(room, text):
    return enrolment.plan_import(room.db, room.staff(), read_roster(text.encode()).entries)


def bring(room, text=CLASS, staff=None, **choices):
    entries, staff = read_roster(text.encode()).entries, staff or room.staff()
    previewed = enrolment.plan_import(room.db, staff, entries).fingerprint
    return enrolment.import_roster(room.db, staff, entries, previewed, NOW, **choices)


def named(room, name):
    [student] = [one for one in roster.students(room.db, room.course) if one.name == name]
    return student


def link_for(room, name):
    token = invitations.invite_again(room.db, room.staff(), named(room, name), NOW)
    return links.find_link(room.db, token, NOW)


def other_course(room):
    teacher = room.account("other", Rank.INSTRUCTOR)
    course = create_course(room.db, teacher, "Other", "", "UTC", NOW)
    return staff_with(room.db, teacher, course.id, Right.MANAGE)


def test_importing_twice_adds_nobody(room):
    text = "\ufeffName,E-Mail \nBo Li,bo@x.edu \n"
    assert [bring(room, text).added for _ in range(2)] == [1, 0]
    assert plan(room, text).is_empty
    assert [line.student.name for line in gradebook(room.db, room.course).lines] == ["Ada", "Bo Li"]
    assert search_accounts(room.db, "bo li") == []


def test_one_of_several_confirmations_of_a_preview_imports(room):
    entries, staff = read_roster(CLASS.encode()).entries, room.staff()
    previewed = plan(room, CLASS).fingerprint
    results = race(lambda _: enrolment.import_roster(room.db, staff, entries, previewed, NOW), 4)
    assert Counter(map(type, results)) == {enrolment.Imported: 1, Refused: 3}


def test_another_systems_list_fills_in_and_blanks_nothing(room):
    bring(room, "Name,ID,Username,Section\nBo Li,007,bli,A")
    bring(room, "First name,Last name,Email\nBo,Li,bo@x.edu")
    assert plan(room, "Name,ID\nBo Li,7").is_empty
    bo = named(room, "Bo Li")
    assert (bo.student_id, bo.login, bo.email, bo.surname) == ("007", "bli", "bo@x.edu", "Li")
    assert bo.sections == ("A",)


def test_namesake_with_another_id_is_another_student(room):
    bring(room)
    assert bring(room, "Name,ID\nBo Li,900").added == 1


@pytest.mark.parametrize("row", ["Bo Li,007,cy@x.edu", "Di Xu,009,bo@x.edu"])
def test_row_that_mixes_two_students_changes_nothing(room, row):
    bring(room)
    before = roster.students(room.db, room.course)
    with pytest.raises(Refused, match="Row 3"):
        bring(room, f"Name,ID,Email\nNew,1,new@x.edu\n{row}")
    assert roster.students(room.db, room.course) == before


def test_drop_is_asked_for_and_keeps_the_work(room):
    bring(room)
    bo = invitations.accept_as_newcomer(room.db, link_for(room, "Bo Li"), newcomer("B", "bo", None))
    room.submit(right(room.open(student=bo)), student=bo)
    assert bring(room, "Name,ID\nCy Wu,008").dropped == 0
    assert bring(room, "Name,ID\nCy Wu,008", drop=True).dropped == 1
    assert named(room, "Bo Li").removed and not named(room, "Ada").removed
    bring(room)
    totals = {line.student.name: line.total for line in gradebook(room.db, room.course).lines}
    assert totals["Bo Li"] == 6


def test_typing_a_students_id_or_address_never_claims_their_place(room):
    early = room.enrol("bo@x.edu", "007")
    assert [student.account_id for _, student in plan(room, CLASS).lookalikes] == [early.id]
    bring(room)
    room.enrol("cy@x.edu", "008")
    assert plan(room, CLASS).is_empty
    assert {
        one.name: (one.rostered, one.waiting) for one in roster.students(room.db, room.course)
    } == {
        **dict.fromkeys(["Ada", "bo@x.edu", "cy@x.edu"], (False, False)),
        **dict.fromkeys(["Bo Li", "Cy Wu"], (True, True)),
    }


def test_staff_can_vouch_for_those_who_joined_by_code(room):
    early = room.enrol("bo", "007")
    assert bring(room, match=True).added == 1
    assert named(room, "Bo Li").account_id == early.id


def test_roster_of_another_course_claims_no_account(room):
    other = other_course(room)
    bring(room, "Name,Username\nAda,ada", other)
    with pytest.raises(NotFound):
        membership(room.db, room.student, other.course.id)
    [place] = roster.students(room.db, other.course)
    with pytest.raises(Refused):
        recovery.offer_student_reset(room.db, other, place, NOW)


def test_a_place_is_taken_once_by_any_of_its_links(room):
    bring(room)
    tokens = [invitations.invite_waiting(room.db, room.staff(), NOW)[0][1] for _ in range(2)]
    found = [links.find_link(room.db, token, NOW) for token in tokens]
    with pytest.raises(Refused):
        invitations.accept_as_newcomer(room.db, found[0], newcomer("B", "ada", None))
    results = race(
        lambda n: invitations.accept_as_newcomer(
            room.db, found[n % 2], newcomer("B", f"b{n}", None)
        )
    )
    assert Counter(map(type, results)) == {Account: 1, NotFound: 7}


@pytest.mark.parametrize("joined_by_code", [False, True])
def test_existing_account_takes_the_place_with_what_staff_entered(room, joined_by_code):
    bring(room)
    account = room.enrol("bo") if joined_by_code else room.account("bo")
    extension = {
        "set_id": room.set.id,
        "account_id": named(room, "Bo Li").account_id,
        "due_at": DUE,
    }
    with room.db.write() as connection:
        connection.execute(insert(t.extension), extension)
    invitations.accept(room.db, link_for(room, "Bo Li"), account)
    bo = named(room, "Bo Li")
    assert (bo.account_id, bo.student_id, bo.rostered, bo.waiting) == (
        account.id,
        "007",
        True,
        False,
    )
    assert len(roster.students(room.db, room.course)) == 3
    with room.db.read() as connection:
        assert connection.scalars(select(t.extension.c.account_id)).all() == [account.id]


def test_accounts_own_extension_stands_when_its_place_has_one_too(room):
    bring(room)
    dues = {room.student.id: DUE, named(room, "Bo Li").account_id: DUE + timedelta(days=1)}
    with room.db.write() as connection:
        rows = [
            {"set_id": room.set.id, "account_id": id, "due_at": due} for id, due in dues.items()
        ]
        connection.execute(insert(t.extension), rows)
    invitations.accept(room.db, link_for(room, "Bo Li"), room.student)
    with room.db.read() as connection:
        assert (
            connection.scalar(select(t.extension.c.due_at).filter_by(account_id=room.student.id))
            == DUE
        )


def test_late_work_is_on_time_once_the_place_brings_its_extension(room):
    room.edit(late_percent=50, closes_at=DUE + timedelta(days=2))
    room.submit(right(room.open()), at=LATE)
    bring(room)
    extension = {"set_id": room.set.id, "account_id": named(room, "Bo Li").account_id}
    with room.db.write() as connection:
        connection.execute(insert(t.extension), {**extension, "due_at": DUE + timedelta(days=1)})
    assert gradebook(room.db, room.course).lines[0].total == 3
    invitations.accept(room.db, link_for(room, "Bo Li"), room.student)
    assert gradebook(room.db, room.course).lines[0].total == 6


def test_staff_and_classmates_cannot_use_up_a_students_link(room):
    bring(room)
    invitations.accept(room.db, link_for(room, "Cy Wu"), room.student)
    link = link_for(room, "Bo Li")
    for account in (room.teacher, room.student):
        with pytest.raises(Refused):
            invitations.accept(room.db, link, account)
    invitations.accept(room.db, link, room.account("bo"))
    assert not named(room, "Bo Li").waiting


def test_links_lapse_with_a_drop_or_a_mended_address(room):
    bring(room)
    issued = invitations.invite_waiting(room.db, room.staff(), NOW)
    bring(room, "Name,ID,Email\nBo Li,007,right@x.edu", drop=True)
    for _, token in issued:
        with pytest.raises(NotFound):
            links.find_link(room.db, token, NOW)
    assert len(issued) == 2


def test_editing_a_student_is_logged_and_leaves_their_account_alone(room):
    bring(room)
    details = {"name": "Ada King", "email": "", "login": "", "sections": "a; Lab", "confirm": True}
    ada = named(room, "Ada")
    with pytest.raises(Refused, match="Bo Li"):
        places.edit_student(room.db, room.staff(), ada, NOW, student_id="7", **details)
    places.edit_student(room.db, room.staff(), ada, NOW, student_id="9", **details)
    assert search_accounts(room.db, "ada") == [room.student]
    assert audit.entries(room.db, room.staff())[0][0].action == (
        "Confirmed as on the roster. Changed name from “Ada” to “Ada King”; "
        "student ID from none to “9”; sections from none to “A, Lab”."
    )


def test_staff_reset_is_refused_for_an_account_that_reaches_further(room):
    ranked, elsewhere, assisting = (
        room.account("r", Rank.INSTRUCTOR),
        room.enrol("e"),
        room.enrol("s"),
    )
    other = other_course(room)
    roster.join(room.db, room.course, ranked, "", NOW)
    roster.join(room.db, other.course, elsewhere, "", NOW)
    places.remove_student(
        room.db, other, roster.get_student(room.db, other.course, elsewhere.id), NOW
    )
    token = team.invite(room.db, other, "S", "marker", [], NOW)
    team.accept(room.db, links.find_link(room.db, token, NOW), assisting, NOW)
    for name in "res":
        with pytest.raises(Refused):
            recovery.offer_student_reset(room.db, room.staff(), named(room, name), NOW)


def test_staff_reset_is_checked_again_when_it_is_used(room):
    token = recovery.offer_student_reset(room.db, room.staff(), named(room, "Ada"), NOW)
    roster.join(room.db, other_course(room).course, room.student, "", NOW)
    with pytest.raises(NotFound):
        recovery.reset_password(room.db, links.find_link(room.db, token, NOW), PASSWORD)


def test_invitation_is_no_reset_link(room):
    bring(room)
    with pytest.raises(NotFound):
        recovery.reset_password(room.db, link_for(room, "Bo Li"), PASSWORD)


def test_last_instructor_stays_even_when_two_remove_each_other(room):
    second = room.hire("Second", Role.INSTRUCTOR)
    both, staff = team.colleagues(room.db, room.course), [room.staff(), room.staff(second)]
    results = race(lambda n: team.remove(room.db, staff[n], both[n], NOW), 2)
    assert Counter(map(type, results)) == {type(None): 1, Refused: 1}
    [last] = team.colleagues(room.db, room.course)
    with pytest.raises(Refused):
        team.change(room.db, staff[0], last, "marker", [], NOW)


def test_links_lapse_when_their_issuer_leaves(room):
    second = room.hire("Second", Role.INSTRUCTOR)
    token = team.invite(room.db, room.staff(second), "Me again", "instructor", [], NOW)
    team.remove(room.db, room.staff(), team.get_colleague(room.db, room.course, second.id), NOW)
    with pytest.raises(NotFound):
        links.find_link(room.db, token, NOW)


def test_match_vouches_for_no_id_that_the_roster_does_not_give(room):
    eve = room.enrol("Eve", "007")
    bring(room, "Name,Email\nEve,eve@x.edu\nBo Li,bo@x.edu", match=True)
    bring(room, "Name,ID\nBo Li,007")
    assert (named(room, "Eve").account_id, named(room, "Eve").student_id) == (eve.id, "")
    assert named(room, "Bo Li").student_id == "007"
