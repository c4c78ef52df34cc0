"""The whole gradebook, as CSV or as an Excel workbook."""

import io
from decimal import Decimal

from quizapp.course.grades.gradebook import Gradebook, Line
from quizapp.exchange.export import Export, Note, listing, unmarked
from quizapp.exchange.identity import Directory
from quizapp.exchange.spreadsheet import Cell, csv_text

EXCUSED = "EX"


def as_csv(book: Gradebook, directory: Directory) -> Export:
    """UTF-8 with a byte-order mark, which Excel needs for accents."""
    content = csv_text(_rows(book)).encode("utf-8-sig")
    return Export(content, len(book.lines), sheet_notes(book, directory))


def as_xlsx(book: Gradebook, directory: Directory) -> Export:
    from xlsxwriter import Workbook  # slow to import, and no other format needs it

    header, *rows = _rows(book)
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Grades")
        heading = workbook.add_format({"bold": True, "text_wrap": True, "valign": "top"})
        text = workbook.add_format({"num_format": "@"})  # stays text when it is edited, too
        excused = workbook.add_format({"align": "right"})
        for column, title in enumerate(header):
            sheet.write_string(0, column, title, heading)
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row):
                if isinstance(cell, Decimal):
                    sheet.write_number(number, column, float(cell))
                elif cell:
                    sheet.write_string(number, column, cell, excused if cell is EXCUSED else text)
        sheet.set_column(0, 0, 28)
        sheet.set_column(1, len(header) - 1, 14)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(rows), len(header) - 1)
    return Export(file.getvalue(), len(rows), sheet_notes(book, directory))


def sheet_notes(book: Gradebook, directory: Directory) -> list[Note]:
    shared = listing(
        "These students have an identifier that another student also has. Settle whose it is "
        "before you match grades by it.",
        directory.disputes(line.student for line in book.lines),
    )
    return shared + unmarked(book.lines, book.sets)


def _rows(book: Gradebook) -> list[list[Cell]]:
    header: list[Cell] = [
        *("Name", "Username", "Student ID"),
        *(f"{each.title} (out of {each.points})" for each in book.sets),
        *("Total", "Percent", "Points possible"),
        *(f"{category.name} (percent)" for category in book.categories),
        *("Email", "Sections", "Identified by"),
    ]
    return [header, *(_row(book, line) for line in book.lines)]


def _row(book: Gradebook, line: Line) -> list[Cell]:
    student = line.student
    return [
        *(student.name, student.username, student.student_id),
        *(
            EXCUSED if each.id in line.scores.excused else line.earned[each.id]
            for each in book.sets
        ),
        *(line.total, line.percent, line.possible),
        *(line.categories[category.id] for category in book.categories),
        *(student.email, "; ".join(student.sections), "roster" if student.rostered else "student"),
    ]
