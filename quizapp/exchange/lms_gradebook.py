"""Reads a gradebook that an LMS wrote, and writes it back with only chosen cells changed."""

import codecs
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from quizapp.course.refusals import Refused
from quizapp.course.text import folded
from quizapp.exchange.identity import Key
from quizapp.exchange.lms_grades import CANVAS_TOTAL
from quizapp.exchange.sheets import is_workbook, read_table
from quizapp.exchange.spreadsheet import as_text

MAX_BYTES = 2 << 20  # it travels in a form, as base64, between the steps
MAX_COLUMNS = 500
MAX_HEADING = 1000  # characters

# Headings as `_plain` leaves them. Canvas's "ID" is its own number, and is no student ID.
_KEYS = {
    **dict.fromkeys(("sisuserid", "studentid", "idnumber", "orgdefinedid", "sid"), Key.ID),
    **dict.fromkeys(("studentnumber", "studentno"), Key.ID),
    **dict.fromkeys(("sisloginid", "username", "login"), Key.LOGIN),
    **dict.fromkeys(("email", "emailaddress"), Key.EMAIL),
}
_NAMES = {
    *("student", "name", "studentname", "fullname"),
    *("firstname", "givenname", "lastname", "surname", "familyname"),
}
_NOT_GRADES = {
    *("", "id", "integrationid", "rootaccount", "section", "sections", "groups", "role"),
    *("institution", "department", "suspended", "lastdownloadedfromthiscourse"),
    *("lastaccess", "availability", "childcourseid", "endoflineindicator"),
}
_COMPUTED = re.compile(
    rf"{CANVAS_TOTAL.pattern}(?!.*(\(\d+\)|\|\d+|\(Real\)|>)$)|^Course total|Total Pts: up to"
    r"|\((Percentage|Letter|Feedback)\)$|(Weighted Grade|Scheme Symbol|Numerator|Denominator)\b"
)
_MAXIMUM = re.compile(r"(?:Total Pts: |MaxPoints:|\(out of )([\d.,]+)")
_TITLES = [
    re.compile(pattern)
    for pattern in (
        r"(.+) \(\d+\)",  # Canvas
        r"(?:[^:]+: )?(.+) \(Real\)",  # Moodle
        r"(.+) \(Real\)",
        r"(.+?) *(\[Total Pts:.*\])? *(\|\d+)?",  # Blackboard
        r"(.+) Points Grade( <.*>)?",  # Brightspace
        r"(.+) \(out of [\d.]+\)",
    )
]


@dataclass(frozen=True)
class Column:
    """One that can take grades."""

    index: int
    heading: str
    maximum: Decimal | None

    def is_titled(self, title: str) -> bool:
        heading = " ".join(self.heading.split())  # a run of spaces makes the patterns crawl
        found = (pattern.fullmatch(heading) for pattern in _TITLES)
        return folded(title) in {folded(match[1]) for match in found if match}


@dataclass(frozen=True)
class Person:
    row: int  # from 0
    name: str
    keys: Mapping[Key, str]

    def __str__(self) -> str:
        known_by = ", ".join(self.keys.values())
        return f"row {self.row + 1}, {self.name or 'no name'} ({known_by or 'no identifier'})"


class LmsGradebook:
    def __init__(self, data: bytes) -> None:
        if len(data) > MAX_BYTES:
            raise Refused(f"This file is larger than {MAX_BYTES >> 20} MB. Download fewer columns.")
        if is_workbook(data):
            raise Refused(
                "This is an Excel workbook, and an LMS takes grades back only as text. Download "
                "its gradebook as CSV, or as plain text."
            )
        table = read_table(data)
        self._codec = _codec(data, table.encoding)
        text = data.decode(self._codec)
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self._raw = _cut(text.removeprefix(self._mark), table.delimiter or ",")
        rows = [[_value(cell) for cell, _ in row] for row in self._raw]

        top, keys = _header(rows)
        header = rows[top]
        if len(header) > MAX_COLUMNS:
            raise Refused(f"This file has more than {MAX_COLUMNS} columns. Download fewer.")
        if max(map(len, header)) > MAX_HEADING:
            raise Refused(f"Row {top + 1} has a heading of more than {MAX_HEADING:,} characters.")
        self._rows = rows
        self._names = [n for n, heading in enumerate(header) if _plain(heading) in _NAMES]
        self.is_canvas = {"id", "section"} <= set(map(_plain, header))

        self.people: list[Person] = []
        maxima = None
        for number in range(top + 1, len(rows)):
            name = " ".join(self.cell(number, n) for n in self._names).strip()
            found = {key: _identifier(self.cell(number, n)) for n, key in keys.items()}
            found = {key: value for key, value in found.items() if value}
            if name == "Points Possible" and not found:
                maxima = number
            elif found or name:
                self.people.append(Person(number, name, found))

        self.columns: list[Column] = []
        for index, heading in enumerate(header):
            stated = "" if maxima is None else self.cell(maxima, index)
            describes = index in keys or _plain(heading) in _NAMES | _NOT_GRADES
            if not (describes or "read only" in stated or _COMPUTED.search(heading)):
                in_heading = _MAXIMUM.search(heading)
                maximum = read_number(in_heading[1] if in_heading else stated)
                self.columns.append(Column(index, heading, maximum))
        if not self.columns:
            raise Refused(
                "This file has no column for a grade. Create the assignments in your LMS, then "
                "download its gradebook again."
            )
        self.decimal_comma = any(
            re.fullmatch(r"\d+,\d\d?|\d+,\d{4,}", cell)
            for row in rows[top + 1 :]
            for cell in row[self.columns[0].index :]
        )

    def cell(self, row: int, column: int) -> str:
        cells = self._rows[row]
        return cells[column] if column < len(cells) else ""

    def with_cells(self, changes: Mapping[tuple[int, int], str]) -> bytes:
        """Every other byte stays, unless a name would run as a formula."""
        guarded = {
            (person.row, column): as_text(name)
            for person in self.people
            for column in self._names
            if (name := self.cell(person.row, column)) != as_text(name)
            and not re.fullmatch(r'-|="[^"]*"', name)
        }
        rows = [list(row) for row in self._raw]
        delimiter = next(end for row in rows if len(row) > 1 for _, end in row)
        for (number, column), value in {**guarded, **changes}.items():
            row = rows[number]
            while len(row) <= column:  # a short row grows, and keeps its line ending
                row[-1:] = [(row[-1][0], delimiter), ("", row[-1][1])]
            old, end = row[column]
            quoted = old.startswith('"') or delimiter in value or '"' in value
            row[column] = ('"' + value.replace('"', '""') + '"' if quoted else value, end)
        text = "".join(cell + end for row in rows for cell, end in row)
        return (self._mark + text).encode(self._codec)


def read_number(cell: str) -> Decimal | None:
    return Decimal(cell.replace(",", ".")) if re.fullmatch(r"-?\d+([.,]\d+)?", cell) else None


def _codec(data: bytes, encoding: str) -> str:
    """One that treats a byte-order mark as a character, so that it goes back as it came."""
    if encoding == "utf_16":
        return "utf_16_be" if data.startswith(codecs.BOM_UTF16_BE) else "utf_16_le"
    return encoding.removesuffix("_sig")


def _cut(text: str, delimiter: str) -> list[list[tuple[str, str]]]:
    """Each cell exactly as written, with the delimiter or line ending that follows it."""
    mark = re.escape(delimiter)
    cell = re.compile(rf'((?: *"(?:[^"]++|"")*+")?[^{mark}\r\n]*)({mark}|\r\n|\r|\n|\Z)')
    rows: list[list[tuple[str, str]]] = [[]]
    for written, end in cell.findall(text):
        rows[-1].append((written, end))
        if end != delimiter:
            rows.append([])
    return rows


def _value(written: str) -> str:
    text = written.strip()
    return text[1:-1].replace('""', '"').strip() if text.startswith('"') else text


def _identifier(cell: str) -> str:
    """Brightspace's # and Excel's ="…" both serve to keep leading zeros."""
    return re.sub(r'^[#\']|^="|"$', "", cell)


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", folded(heading))


def _header(rows: Sequence[Sequence[str]]) -> tuple[int, dict[int, Key]]:
    """Which row has the headings, and which of its columns identify students."""
    top = next((n for n, row in enumerate(rows[:20]) if _KEYS.keys() & map(_plain, row)), None)
    if top is None:
        top = next((n for n, row in enumerate(rows) if sum(map(bool, row)) > 1), 0)
    keys = {n: _KEYS[plain] for n, plain in enumerate(map(_plain, rows[top])) if plain in _KEYS}

    # Moodle translates its headings, but an email address looks the same in any language.
    if Key.EMAIL not in keys.values():
        body = [row for row in rows[top + 1 : top + 21] if any(row)]
        for column in range(min(len(rows[top]), MAX_COLUMNS)):
            cells = [row[column] for row in body if column < len(row)]
            addresses = sum(bool(re.fullmatch(r"[^@\s]+@[^@\s]+", cell)) for cell in cells)
            if column not in keys and addresses > len(body) / 2:
                keys[column] = Key.EMAIL
                break
    if not keys:
        raise Refused(
            "No column of this file holds a student ID, username or email address, and names "
            "alone are not safe to match on. Download the gradebook with one of those."
        )
    return top, keys
