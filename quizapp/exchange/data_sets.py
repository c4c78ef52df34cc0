"""Reads the numbers in a spreadsheet, as a data set for a problem to sample."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from quizapp.course.refusals import Refused
from quizapp.engine.population import MAX_COLUMNS, MAX_VALUES
from quizapp.exchange.sheets import read_table

LEAST_ROWS = 4
MAX_HEADING = 80

_BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "missing", ".", "-", "–", "?"}
_UNITS = re.compile(r"[\s'’$€£%]")


def _style(point: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+|[0-9]+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:[eE][+-]?[0-9]+)?")


_STYLES = {".": _style(".", ","), ",": _style(",", ".")}  # by decimal mark

Cell = tuple[int, str]  # the row's number in the file, and the text


@dataclass(frozen=True)
class DataSet:
    columns: dict[str, list[float]]  # by heading, with nan for a blank
    notes: list[str]  # what was left out, and why


def read_data_set(content: bytes) -> DataSet:
    table = read_table(content)
    numbered = enumerate(([" ".join(cell.split()) for cell in row] for row in table.rows), start=1)
    rows = [(number, row) for number, row in numbered if any(row)]
    start = _headings_at([row for _, row in rows])
    (number, headings), body = rows[start], rows[start + 1 :]
    notes = [f"The headings are in row {number}. What is above it is left out."] * bool(start)
    if len(headings) > MAX_COLUMNS * 4:
        raise Refused(f"Keep only the columns that you need: at most {MAX_COLUMNS}.")

    if table.delimiter == "," and len(headings) == 1:  # one column has no separator to tell by
        body = [(number, [",".join(row)]) for number, row in body]
    for number, row in body:
        if table.delimiter and any(row[len(headings) :]):
            raise Refused(
                f"Row {number} has more cells than there are headings. If its numbers hold "
                "commas, save the file with semicolons between cells, or as .xlsx."
            )

    cells: dict[str, list[Cell]] = {}
    for index, written in enumerate(headings):
        heading = "".join(filter(str.isprintable, written))[:MAX_HEADING] or f"Column {index + 1}"
        column = [(number, row[index] if index < len(row) else "") for number, row in body]
        filled = [text for _, text in column if text.lower() not in _BLANKS]
        if not filled or sum(map(_is_number, filled)) < len(filled) * 0.8:
            notes += [
                f"“{heading}” is left out, as it holds {'text' if filled else 'nothing'}."
            ] * bool(written)
        elif heading in cells:
            raise Refused(f"Two columns are headed “{heading}”. Rename one.")
        else:
            cells[heading] = column

    if not cells:
        raise Refused("No column holds numbers under a heading. Code any categories as numbers.")
    if len(body) < LEAST_ROWS:
        raise Refused(f"A data set needs at least {LEAST_ROWS} rows under its headings.")
    if len(cells) > MAX_COLUMNS or len(cells) * len(body) > MAX_VALUES:
        raise Refused(
            f"This has {len(body):,} rows and {len(cells)} columns of numbers. A data set may have "
            f"{MAX_COLUMNS} columns and {MAX_VALUES:,} values: keep only those that you need."
        )

    marks = {heading: _decimal_marks(column) for heading, column in cells.items()}
    plain = {found[0] for found in marks.values() if len(found) == 1}
    usual = plain.pop() if len(plain) == 1 else {",": ".", None: "."}.get(table.delimiter)
    return DataSet({h: _numbers(h, cells[h], marks[h], usual) for h in cells}, notes)


def _headings_at(rows: Sequence[Sequence[str]]) -> int:
    """The row before the first that holds numbers, unless a wider one of words comes before it."""
    for index, row in enumerate(rows[:50]):
        if any(map(_is_number, row)):
            widths = [sum(map(bool, each)) for each in rows[: index + 1]]
            usual = Counter(sum(map(bool, each)) for each in rows[index:][:50]).most_common(1)[0][0]
            if widths[-1] * 2 < usual:  # a title, such as "Year, 2026"
                continue
            words = [i for i in range(index) if not any(map(_is_number, rows[i]))]
            widest = max(reversed(words), key=widths.__getitem__, default=None)
            if widest is not None and (widths[widest] > 1 or usual <= 2):
                return _first_of_run(rows, widest)
            if not _is_number(row[0]) and sum(map(_is_number, row)) and _are_years(row):
                return index
            raise Refused("Put a heading in words above each column, such as Height.")
    raise Refused("No column holds numbers under a heading. Code any categories as numbers.")


def _first_of_run(rows: Sequence[Sequence[str]], index: int) -> int:
    """A first row of data can have no number in it, when all its numbers are missing."""
    while index and any(cell and cell.lower() in _BLANKS for cell in rows[index]):
        index -= 1
    return index


def _are_years(row: Sequence[str]) -> bool:
    return all(re.fullmatch(r"(19|20)\d\d", cell) for cell in row if _is_number(cell))


def _bare(text: str) -> str:
    return _UNITS.sub("", text).replace("−", "-")


def _is_number(text: str) -> bool:
    bare = _bare(text)
    return bool(_STYLES["."].fullmatch(bare) or _STYLES[","].fullmatch(bare))


def _decimal_marks(column: Sequence[Cell]) -> list[str]:
    """Those with which every number in the column can be read."""
    numbers = [_bare(text) for _, text in column if "." in text or "," in text if _is_number(text)]
    return [mark for mark, style in _STYLES.items() if all(map(style.fullmatch, numbers))]


def _numbers(
    heading: str, column: Sequence[Cell], marks: list[str], usual: str | None
) -> list[float]:
    if not marks:
        raise Refused(f"“{heading}” mixes decimal points and decimal commas. Use one throughout.")
    mark = marks[0] if len(marks) == 1 else usual
    values = []
    for number, text in column:
        where = f"Row {number} has “{text[:40]}” under “{heading}”"
        if text.lower() in _BLANKS:
            values.append(math.nan)
            continue
        if not _is_number(text):
            raise Refused(f"{where}, which is not a number. Mend it or leave it blank.")
        if mark is None and ("." in text or "," in text):
            raise Refused(
                f"{where}, which could be in thousands or have decimals. Save the file as .xlsx."
            )
        value = float(_bare(text).replace("." if mark == "," else ",", "").replace(",", "."))
        if not abs(value) < 1e100:
            raise Refused(f"{where}, which is too large.")
        values.append(value)
    return values
