"""Reads a roster as an LMS, a registrar or a spreadsheet saves it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from quizapp.course.people.accounts import read_email
from quizapp.course.people.enrolment import MAX_STUDENTS, Entry
from quizapp.course.refusals import Refused
from quizapp.course.text import folded, tidy
from quizapp.exchange import roster_columns
from quizapp.exchange.roster_addresses import addresses, is_address_list
from quizapp.exchange.sheets import is_workbook, read_table, read_text

MAX_SECTIONS = 100  # of one student

_LABELS = {
    "name": "name",
    "given_name": "first name",
    "surname": "last name",
    "student_id": "student ID",
    "email": "email address",
    "login": "username",
    "section": "section",
}
_STAFF = re.compile(
    r"instructor|teach|lecturer|professor|tutor|assistant|grader|marker|reader|designer|observer"
    r"|manager|admin|faculty|staff|builder|^g?ta\b|^gsi\b",
    re.IGNORECASE,
)
_LEFT = re.compile(r"drop|withdr|wait|cancel", re.IGNORECASE)
_FOOTER = re.compile(
    r"(grand )?(total|totals|average|end of|page \d+|printed|generated|exported|class average"
    r"|number of|\d+ (students|rows|records))\b|(count|mean|sum|source|notes?|report)( ?:|$)"
    r"|[-=_*]{3}|# ",
    re.IGNORECASE,
)
_SUFFIX = re.compile(r"(jr|sr|ii|iii|iv)\.?", re.IGNORECASE)
_ABSENT = re.compile(r"--?|#?[nN]/[aA]|null|NULL")  # Null is a surname
_JOINED = re.compile(r",? and |\s*[,;]\s+")

Cells = dict[str, str]


@dataclass(frozen=True)
class Roster:
    entries: list[Entry]
    skipped: list[tuple[int, str]]  # the rows under the header that are not students, and why


def read_roster(data: bytes) -> Roster:
    """Refuses the whole file, naming the row, unless every student in it can be read."""
    if not is_workbook(data) and is_address_list(text := read_text(data)[0]):
        return _roster(addresses(text), [])

    rows = read_table(data).rows
    header, columns = roster_columns.find(rows)
    found, skipped, canvas_id = [], [], _canvas_id_column(rows[header - 1])
    for number, row in enumerate(rows[header:], header + 1):
        cells = {field: _cell(row, indexes) for field, indexes in columns.items()}
        filled = [cell.strip() for cell in row if cell.strip()]
        if not filled or (header and row == rows[header - 1]):
            continue
        if _is_canvas_maxima(row, canvas_id):
            skipped.append((number, "the points possible"))
        elif why := _not_a_student(cells, filled):
            skipped.append((number, why))
        elif header and any(cell.strip() for cell in row[len(rows[header - 1]) :]):
            raise Refused(
                f"Row {number} has more cells than the header. "
                "Put quotation marks around a cell that holds a comma."
            )
        else:
            found.append((number, cells))
    return _roster(found, skipped)


def _cell(row: Sequence[str], indexes: Sequence[int]) -> str:
    """From the first of a field's columns that has something."""
    cells = (row[index].strip() for index in indexes if index < len(row))
    return next((cell for cell in cells if cell and not _ABSENT.fullmatch(cell)), "")


def _canvas_id_column(header: Sequence[str]) -> int | None:
    return header.index("ID") if {"SIS Login ID", "ID"} <= set(header) else None


def _is_canvas_maxima(row: Sequence[str], id_column: int | None) -> bool:
    """In any language, that row is indented and has none of Canvas's numbers for a student."""
    if id_column is None or id_column >= len(row):
        return False
    return row[0].startswith("    ") and not row[id_column].strip()


def _not_a_student(cells: Cells, filled: list[str]) -> str | None:
    role, status = cells.get("role", ""), cells.get("status", "")
    name = " ".join(cells.get(field, "") for field in ("name", "given_name", "surname")).lower()
    words = sorted(re.findall(r"\w+", name))
    if _STAFF.search(role):
        return f"the role is {role[:40]}"
    if _LEFT.match(status):
        return f"the status is {status[:40]}"
    if words == ["student", "test"] or name.strip().endswith("_previewuser"):
        return "the test student"
    if re.fullmatch("[0-9a-f]{40}", cells.get("login", "")) and not cells.get("student_id"):
        return "the test student"  # Canvas's, whose name is translated
    if words == ["points", "possible"]:
        return "the points possible"
    named_apart = all(
        re.search(r"[^\W\d]", cells.get(part, "")) for part in ("given_name", "surname")
    )
    if named_apart or "@" in cells.get("email", ""):
        return None
    remark = len(filled) == 1 and (":" in filled[0] or len(filled[0].split()) > 7)
    if remark or _FOOTER.match(filled[0]):
        return "a total or a note"
    if not words and not any(cells.get(field) for field in ("student_id", "email", "login")):
        return "it names nobody"
    return None


def _roster(found: list[tuple[int, Cells]], skipped: list[tuple[int, str]]) -> Roster:
    if len(found) > MAX_STUDENTS:
        raise Refused(f"This lists more than {MAX_STUDENTS:,} students.")
    if not found:
        raise Refused("There are no students under the header row.")
    entries = [_entry(number, cells) for number, cells in found]
    sections = {entry.section for entry in entries}
    entries = [replace(entry, sections=_sections(entry.section, sections)) for entry in entries]
    return Roster(_once_each(entries), skipped)


def _entry(number: int, cells: Cells) -> Entry:
    values: Cells = defaultdict(str)
    for field in _LABELS:
        if text := cells.get(field):
            with _naming(number, field, text):
                values[field] = _read(field, text)

    given, surname, name = values["given_name"], values["surname"], values["name"]
    if name and surname and not given and folded(surname) not in folded(name):
        given, name = name, ""  # "Name" beside "Surname"
    if name and not (given and surname):
        given, surname, name = _parts(name)
    else:
        name = f"{given} {surname}".strip()
    if not name and not values["email"] and not values["login"]:
        raise Refused(f"Row {number} has no name, email address or username.")
    identifiers = values["student_id"], values["email"], values["login"]
    return Entry(number, name, given, surname, *identifiers, values["section"])


@contextmanager
def _naming(number: int, field: str, text: str) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        shown = "".join(filter(str.isprintable, text[:60]))
        raise Refused(f"Row {number}, {_LABELS[field]} “{shown}”: {refusal}") from None


def _read(field: str, text: str) -> str:
    if field == "email":
        return read_email(text.removeprefix("mailto:"))
    text = tidy(text.replace("\u200b", "").replace("’", "'"), field, required=False)
    if field in ("student_id", "login", "section"):
        # Brightspace's # and a spreadsheet's ' or ="…" only say that this is text.
        text = re.sub(r"""^[#']|^="(.*)"$""", r"\1", text)
    if field == "student_id":
        if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
            raise Refused("A spreadsheet has rounded this. Format the column as text.")
        if re.fullmatch(r"\d{1,3}([,. ']\d{3}){2,}|\d{1,3},\d{3}", text):
            return re.sub(r"\D", "", text)
        return re.sub(r"^(\d+)[.,]00?$", r"\1", text)
    return text


def _parts(name: str) -> tuple[str, str, str]:
    """Given name, surname and whole name. Only a comma tells where a surname ends."""
    parts = [part.strip() for part in name.split(",") if part.strip()]
    suffixes = [part for part in parts[1:] if _SUFFIX.fullmatch(part)]
    surname, *rest = [part for part in parts if part not in suffixes] or [""]
    if not rest:
        return "", "", " ".join([surname, *suffixes])
    given, surname = " ".join(rest), " ".join([surname, *suffixes])
    return given, surname, f"{given} {surname}"


def _sections(cell: str, all_cells: set[str]) -> tuple[str, ...]:
    """ "Lecture 1 and Lab 2" is two sections, but "Probability and Statistics 1" is one."""
    parts = [part for part in _JOINED.split(cell) if part]
    labelled = all(re.search(r"\d|\b[A-Z]$", part) for part in parts)
    if labelled or any(part in all_cells for part in parts):
        return tuple(dict.fromkeys(parts))
    return (cell,)


def _once_each(entries: list[Entry]) -> list[Entry]:
    """Joins the rows of a student who is listed once for each section."""
    kept: list[Entry] = []
    seen: dict[tuple[str, str], int] = {}
    for entry in entries:
        keys = entry.identifiers() or [("name", folded(entry.name))]
        shared = next((key for key in keys if key in seen), None)
        if shared is None:
            seen.update(dict.fromkeys(keys, len(kept)))
            kept.append(entry)
            continue
        first = kept[seen[shared]]
        same = first.identifiers() == entry.identifiers()
        if shared[0] == "name" or not same or len({first.name, entry.name} - {""}) > 1:
            field = shared[0]
            raise Refused(
                f"Rows {first.row} and {entry.row} have the same {_LABELS[field]}, "
                f"“{getattr(entry, field)}”. Each student needs an ID or address of their own."
            )
        sections = tuple(dict.fromkeys(first.sections + entry.sections))
        if len(sections) > MAX_SECTIONS:
            raise Refused(
                f"The student in row {first.row} is in more than {MAX_SECTIONS} sections. "
                "Check which column is headed Section."
            )
        kept[seen[shared]] = replace(first, section=" and ".join(sections), sections=sections)
    return kept
