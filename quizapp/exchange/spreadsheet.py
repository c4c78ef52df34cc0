"""Writes CSV in which no text can run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

Cell = str | Decimal | int | float | None

_FORMULA = re.compile(r"\s*[-=+@－＝＋＠]")
_NUMBER = re.compile(r"[-+](\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)


def as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell. A number needs none."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def csv_text(rows: Iterable[Sequence[Cell]], *, ending: str = "\r\n", quoted: bool = False) -> str:
    """None is written as an empty cell."""
    text = io.StringIO()
    csv.writer(
        text, lineterminator=ending, quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
    ).writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()
