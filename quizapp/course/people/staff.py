"""What a course's staff may do, and to which students."""

from dataclasses import dataclass
from enum import IntEnum

from quizapp.course.database import Database
from quizapp.course.people.accounts import Account
from quizapp.course.people.courses import Course, Role, membership
from quizapp.course.people.roster import Student, get_student, students
from quizapp.course.refusals import NotFound


class Right(IntEnum):
    """Each includes those before it."""

    MARK = 1  # see students' work and grades, and mark written answers
    ADJUST = 2  # override, excuse, extend and export
    MANAGE = 3  # change sets, problems, people and settings, and regrade


_RIGHTS = {Role.MARKER: Right.MARK, Role.ASSISTANT: Right.ADJUST, Role.INSTRUCTOR: Right.MANAGE}


@dataclass(frozen=True)
class Staff:
    account: Account
    course: Course
    right: Right
    sections: frozenset[str]  # none means all

    def may(self, right: Right) -> bool:
        return self.right >= right

    def covers(self, student: Student) -> bool:
        return not self.sections or not self.sections.isdisjoint(student.sections)


def staff_with(db: Database, account: Account, course_id: int, right: Right) -> Staff:
    """The way in to every staff page."""
    member = membership(db, account, course_id)
    if _RIGHTS.get(member.role, 0) < right:
        raise NotFound
    sections = frozenset() if member.role is Role.INSTRUCTOR else member.sections
    return Staff(account, member.course, _RIGHTS[member.role], sections)


def their_students(db: Database, staff: Staff) -> list[Student]:
    """By name, with those who were removed."""
    return [student for student in students(db, staff.course) if staff.covers(student)]


def enrolled(db: Database, staff: Staff) -> list[Student]:
    """By name, without those who were removed."""
    return [student for student in their_students(db, staff) if not student.removed]


def their_student(db: Database, staff: Staff, account_id: int) -> Student:
    student = get_student(db, staff.course, account_id)
    if not staff.covers(student):
        raise NotFound
    return student
