"""Reads a table of text from a delimited file or an Excel workbook."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from charset_normalizer import from_bytes

from quizapp.course.refusals import Refused

MAX_BYTES = 4 << 20
MAX_UNPACKED_BYTES = 30 << 20
MAX_ROWS = 50_000
MAX_CELLS = 1_000_000

_DELIMITERS = "\t;,|:"  # the first wins a tie
_SAVE_AGAIN = "Save it as CSV or .xlsx, with no password, and try again."


@dataclass(frozen=True)
class Table:
    """Row n of the file is `rows[n - 1]`. Cells are not trimmed, and rows may differ in length."""

    rows: list[list[str]]
    delimiter: str | None  # none for a workbook
    encoding: str = "utf_8"  # the codec that writes it back, with any byte-order mark


def read_table(data: bytes) -> Table:
    """Goes by the content, since Blackboard's .xls is text. A workbook gives its first sheet."""
    if is_workbook(data):
        return Table(_workbook_rows(data), None)
    text, encoding = read_text(data)
    if declared := re.match(r'"?sep=([^"\r\n])"?[\r\n]', text):  # Excel's hint
        delimiter, text = declared[1], text[declared.end() - 1 :].removeprefix("\r").lstrip("\n")
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _fit(text, candidate))
    return Table(_delimited_rows(text, delimiter), delimiter, encoding)


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def read_text(data: bytes) -> tuple[str, str]:
    """The text, and the codec that writes it back."""
    _check_size(data)
    found = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    text = str(found).removeprefix("\ufeff")
    if found is None or "\0" in text or data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise Refused(f"This file is neither text nor an .xlsx workbook. {_SAVE_AGAIN}")
    if not text.strip():
        raise Refused("This file is empty.")
    return text, "utf_8_sig" if found.bom and found.encoding == "utf_8" else found.encoding


def _check_size(data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise Refused(f"This file is larger than {MAX_BYTES >> 20} MB.")


def _fit(text: str, delimiter: str) -> tuple[int, int, bool]:
    """How many of the first rows it cuts into the same number of cells, and into how many."""
    lines = io.StringIO(text[:100_000], newline=None)
    rows = list(islice(csv.reader(lines, delimiter=delimiter), 60))
    widths = Counter(len(row) for row in rows if len(row) > (3 if delimiter in "|:" else 1))
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
    return count, width, not count and delimiter == ","


def _delimited_rows(text: str, delimiter: str) -> list[list[str]]:
    lines, spaced = io.StringIO(text, newline=""), f'{delimiter} "' in text
    rows: list[list[str]] = []
    width = 0
    try:
        for row in csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=spaced):
            rows.append(row)
            width = max(width, len(row))
            _check_extent(len(rows), len(rows) * width)  # readers pad a short row
    except csv.Error as error:
        if "field limit" in str(error) and '"' not in text:
            raise Refused(f"Row {len(rows) + 1} has a cell that is far too long.") from None
        raise Refused(
            f"Row {len(rows) + 1} has a quotation mark that is not closed at the end of its cell."
        ) from None
    return rows


def _workbook_rows(data: bytes) -> list[list[str]]:
    from openpyxl import load_workbook  # slow to import, and most files are text

    _check_size(data)
    rows: list[list[str]] = []
    cells = width = 0
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise Refused(f"This workbook unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB.")
        with (
            warnings.catch_warnings(action="ignore"),  # about styles, which are not wanted
            closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book,
        ):
            sheet = next(one for one in book.worksheets if one.sheet_state == "visible")
            sheet.reset_dimensions()  # some programs write wrong ones
            for row in sheet.iter_rows():
                rows.append([_shown(cell.value, cell.number_format) for cell in row])
                cells += len(row)
                width = max([width, *(at for at, cell in enumerate(rows[-1], 1) if cell)])
                _check_extent(len(rows), max(cells, len(rows) * width))
    except Refused:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML parsers raise
        raise Refused(f"This file is not a workbook that can be read. {_SAVE_AGAIN}") from None
    return rows


def _shown(value: object, number_format: str | None) -> str:
    """A cell as text. Only its format holds a number's leading zeros."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        value = int(value)
    if type(value) is int and re.fullmatch("0{2,30}", number_format or ""):
        return str(value).zfill(len(number_format or ""))
    return "" if value is None else str(value)


def _check_extent(rows: int, cells: int) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise Refused(f"This file has more than {MAX_ROWS:,} rows or {MAX_CELLS:,} cells.")
