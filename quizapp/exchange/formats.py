"""The kinds of file that a gradebook is exported as."""

from collections.abc import Callable
from dataclasses import dataclass

from quizapp.course.grades.gradebook import Gradebook
from quizapp.exchange import grade_sheets, lms_grades
from quizapp.exchange.export import Export
from quizapp.exchange.identity import Directory

Writer = Callable[[Gradebook, Directory], Export]


@dataclass(frozen=True)
class Lms:
    title: str
    write: Writer


LMS_FORMATS = {
    "canvas": Lms("Canvas", lms_grades.as_canvas),
    "moodle": Lms("Moodle", lms_grades.as_moodle),
    "blackboard": Lms("Blackboard", lms_grades.as_blackboard),
    "brightspace": Lms("Brightspace", lms_grades.as_brightspace),
}

GRADE_FORMATS: dict[str, Writer] = {
    "csv": grade_sheets.as_csv,
    "xlsx": grade_sheets.as_xlsx,
    **{name: lms.write for name, lms in LMS_FORMATS.items()},
}
