"""Writes students' invitation links as a CSV file, for a mail merge."""

import csv
import io
from collections.abc import Iterable

from quizapp.course.roster import Student


def links_csv(links: Iterable[tuple[Student, str]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["Name", "Student ID", "Email", "Username", "Section", "Link"])
    for student, link in links:
        sections = ", ".join(student.sections)
        details = student.name, student.student_id, student.email, student.login, sections
        writer.writerow([*map(_as_text, details), link])
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
