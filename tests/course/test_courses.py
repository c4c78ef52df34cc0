import pytest

from quizapp.course.people import courses, roster
from quizapp.course.refusals import NotFound
from tests.course.classroom import NOW


def test_join_code_reads_in_any_case_with_spaces_or_dashes(room):
    code = room.course.join_code
    for typed in (code.lower(), f" {code[:3]} {code[3:]} ", f"{code[:3]}–{code[3:6]}-{code[6:]}"):
        assert courses.course_to_join(room.db, typed) == room.course


@pytest.mark.parametrize("allowed", [True, False])
def test_old_code_stops_working_when_replaced_or_closed(room, allowed):
    courses.set_joining(room.db, room.course, allowed=allowed)
    for typed in (room.course.join_code, "", "none"):
        with pytest.raises(NotFound):
            courses.course_to_join(room.db, typed)


def test_joining_again_changes_nobodys_role(room):
    for account in (room.student, room.teacher):
        roster.join(room.db, room.course, account, "", NOW)
    assert [student.name for student in roster.students(room.db, room.course)] == ["Ada"]
    assert courses.membership(room.db, room.teacher, room.course.id).teaches


def test_course_is_named_by_code_id_or_title_unless_that_is_ambiguous(room):
    for name in ("stat201", "STAT 201", "inference", str(room.course.id)):
        assert courses.course_named(room.db, name) == room.course
    courses.create_course(room.db, room.teacher, "Next year", "STAT 201", "UTC", NOW)
    with pytest.raises(NotFound, match="several"):
        courses.course_named(room.db, "stat 201")
