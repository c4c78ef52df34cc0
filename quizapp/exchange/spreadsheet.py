"""Writes CSV in which no text can run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

Cell = str | Decimal | int | float | None

_SIGN = re.compile("[-=+@－＝＋＠]")
_FORMULA = re.compile(rf'[\s"]*{_SIGN.pattern}')
_PIECE = re.compile(r"[^;\r\n]+")
_NUMBER = re.compile(r"[-+](\d++[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)


def as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell. A number needs none.

    Where Excel expects semicolons, it starts a cell at each one and at each line, despite quotes.
    """
    if not _SIGN.search(cell) or _NUMBER.fullmatch(cell):  # nearly every cell
        return cell
    return _PIECE.sub(lambda piece: _guarded(piece[0]), cell)


def csv_text(rows: Iterable[Sequence[Cell]], *, ending: str = "\r\n", quoted: bool = False) -> str:
    """None is written as an empty cell."""
    text = io.StringIO()
    csv.writer(
        text, lineterminator=ending, quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
    ).writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def _guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
