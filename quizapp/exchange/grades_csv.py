"""The gradebook as CSV."""

import csv
import io

from quizapp.course.gradebook import Gradebook


def grades_csv(book: Gradebook) -> bytes:
    """UTF-8 with a byte-order mark, which Excel needs for accents. Not started is left empty."""
    text = io.StringIO()
    writer = csv.writer(text)
    sets = [_as_text(f"{each.title} (out of {each.points})") for each in book.sets]
    writer.writerow(
        ["Name", "Username", "Student ID", *sets, f"Total (out of {book.points})", "Percent"]
    )
    for line in book.lines:
        who = (line.student.name, line.student.username, line.student.student_id)
        writer.writerow([*map(_as_text, who), *line.earned.values(), line.total, line.percent])
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
