"""Arranges tables to fit across a page."""

import math
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from quizapp.engine.data import Column
from quizapp.exchange.paper.maths import Node

LINE = 84  # digits that fit across a page
GAP = 2  # digits between columns
MOST_IN_A_ROW = 15
SHORT = 14  # rows; a longer table is cut into parts that stand side by side
LONG = 36  # rows; each part ends here, so that it is read down one page


def data(columns: Sequence[Column]) -> list[Node]:
    """All of a data set. Rows stay rows, since a statement may speak of them."""
    if not columns:
        return []
    headings = [column.heading for column in columns]
    values = [[value.replace("-", "−") for value in column.values] for column in columns]
    lengths = set(map(len, values))
    # Columns of different lengths are not paired, so long ones can save room by standing apart.
    if len(columns) == 1 or (len(lengths) > 1 and max(lengths) > SHORT):
        return list(map(_sample, headings, values))
    return _samples(headings, values)


def scale(rows: Iterable[Sequence[str]]) -> float:
    """How much a table's type must shrink for its longest words to fit side by side."""
    longest = (
        max(map(len, " ".join(cells).split()), default=0) for cells in zip(*rows, strict=True)
    )
    return min(LINE / sum(each + GAP for each in longest), 1)


def _sample(heading: str, values: list[str]) -> Node:
    fit = min(LINE // (max(map(len, values)) + GAP), MOST_IN_A_ROW)
    across = len(values) if len(values) <= fit else next(n for n in (10, 5, 3, 1) if n <= fit)
    return ("sample", heading, across, values)


def _samples(headings: list[str], values: list[list[str]]) -> list[Node]:
    rows = list(zip_longest(*values, fillvalue=""))
    width = sum(max(map(len, cells)) + GAP for cells in zip(headings, *rows, strict=True))
    abreast = max(min(LINE // (width + 2 * GAP), math.ceil(len(rows) / SHORT)), 1)
    down = min(math.ceil(len(rows) / abreast), LONG)
    parts = [rows[start : start + down] for start in range(0, len(rows), down)]
    size = scale([headings, *rows])
    return [
        ("samples", headings, parts[start : start + abreast], size)
        for start in range(0, len(parts), abreast)
    ]
