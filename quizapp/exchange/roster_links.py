"""Writes students' invitation links as a CSV file, for a mail merge."""

from collections.abc import Iterable

from quizapp.course.people.roster import Student
from quizapp.exchange.spreadsheet import csv_text


def links_csv(links: Iterable[tuple[Student, str]]) -> bytes:
    header = ["Name", "Student ID", "Email", "Username", "Section", "Link"]
    rows = [
        [one.name, one.student_id, one.email, one.login, ", ".join(one.sections), link]
        for one, link in links
    ]
    return csv_text([header, *rows]).encode("utf-8-sig")
