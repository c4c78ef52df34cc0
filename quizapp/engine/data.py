"""A variant's data set: as a table, as CSV, and ready to paste into R or Python.

All four print the same digits, which are the ones that the key uses.
"""

import csv
import io
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import zip_longest

import numpy as np

from quizapp.engine import prose
from quizapp.engine.rounding import show_all
from quizapp.engine.variant import Variant

PER_ROW = 5  # a single sample is laid out in rows, which fit a phone
MOST_IN_FULL = 40  # a longer data set is a download, with its first rows as a preview
PREVIEW = 10


@dataclass(frozen=True)
class Column:
    name: str
    heading: str
    values: Sequence[str]


def columns(variant: Variant) -> tuple[Column, ...]:
    shown = variant.shown
    return tuple(
        Column(name, prose.plain(heading, shown), show_all(np.atleast_1d(shown[name]).tolist()))
        for name, heading in variant.problem.data.items()
    )


def is_previewed(columns: Sequence[Column]) -> bool:
    return any(len(column.values) > MOST_IN_FULL for column in columns)


def as_csv(columns: Sequence[Column]) -> str:
    file = io.StringIO()
    csv.writer(file).writerows([[column.name for column in columns], *_rows(columns)])
    return file.getvalue()


def as_r(columns: Sequence[Column]) -> str:
    return "\n".join(_wrapped(f"{c.name} <- c({', '.join(c.values)})") for c in columns)


def as_python(columns: Sequence[Column]) -> str:
    return "\n".join(_wrapped(f"{c.name} = [{', '.join(c.values)}]") for c in columns)


def as_text(columns: Sequence[Column]) -> str:
    return "\n\n".join(f"{column.heading}: {', '.join(column.values)}" for column in columns)


def as_html(columns: Sequence[Column]) -> str:
    if not columns:
        return ""
    count = max(len(column.values) for column in columns)
    shown = PREVIEW if is_previewed(columns) else count
    part = "" if shown == count else f"The first {shown} of {count}. The download has them all."
    if len(columns) == 1:
        values = columns[0].values[:shown]
        head = f"<caption>{escape(columns[0].heading)}{part and '. '}{part}</caption>"
        rows = [values[start : start + PER_ROW] for start in range(0, shown, PER_ROW)]
    else:
        headings = "".join(f'<th scope="col">{escape(c.heading)}</th>' for c in columns)
        head = f"{part and f'<caption>{part}</caption>'}<thead><tr>{headings}</tr></thead>"
        rows = _rows(columns)[:shown]
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows).replace("-", "−")
    return f'<div class="data-table"><table class="data">{head}<tbody>{body}</tbody></table></div>'


def _rows(columns: Sequence[Column]) -> list[Sequence[str]]:
    return list(zip_longest(*(column.values for column in columns), fillvalue=""))


def _wrapped(code: str) -> str:
    """R's console drops the end of a pasted line that is over 4,095 characters long."""
    if len(code) <= 500:
        return code
    return textwrap.fill(code, 64, subsequent_indent="  ", break_on_hyphens=False)
