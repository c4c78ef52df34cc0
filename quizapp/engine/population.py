"""A problem's own data set, from which each variant takes a random sample of rows.

It is the table [population], which ends the file. No formula can name it, so none can show it.
"""

import ast
import json
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np

from quizapp.engine import toml
from quizapp.engine.effort import ProblemError, spend
from quizapp.engine.formula import RNG, Data, Evaluate, Formula, Values, did_you_mean
from quizapp.engine.rounding import show, tidy
from quizapp.engine.sampling import MAX_SAMPLE

MAX_COLUMNS = 50
MAX_VALUES = 100_000
MAX_TEXT = 2_000_000  # characters
SAMPLE = "sample"  # what a sampled given is said to call
_ROWS = "sampled rows"  # the given that keeps the columns together; no formula can name it

_HEADER = re.compile(r"^[ \t]*+\[[ \t]*population[ \t]*\]", re.MULTILINE)
_TOO_LARGE = f"population: it may have at most {MAX_COLUMNS} columns and {MAX_VALUES:,} values"

Columns = Mapping[str, Data]  # by heading, with nan for a blank


def split(file: str) -> tuple[str, str]:
    """The problem's own text, and the text of its data set, if any."""
    found = _HEADER.search(file)
    return (file[: found.start()], file[found.start() :]) if found else (file, "")


def as_toml(columns: Mapping[str, Sequence[float]]) -> str:
    lines = ["[population]"]
    for heading, values in columns.items():
        texts = [show(tidy(value)) for value in values]
        rows = (", ".join(texts[start : start + 20]) for start in range(0, len(texts), 20))
        lines += [f"{quoted(heading)} = [", *(f"  {row}," for row in rows), "]"]
    return "\n".join(lines) + "\n"


def quoted(heading: str) -> str:
    return json.dumps(heading, ensure_ascii=False)


@lru_cache(maxsize=8)
def read(text: str) -> Columns:
    if len(text) > MAX_TEXT or text.count(",") > MAX_VALUES * 1.1:
        raise ProblemError(_TOO_LARGE)
    if text.count("=") + text.count("[") > MAX_COLUMNS * 10:
        raise ProblemError(_TOO_LARGE)
    try:
        toml.refuse_long_keys(text)
        file = tomllib.loads(text)
    except (ValueError, RecursionError, ProblemError) as error:
        where = str(error).replace("(at line", "(in its line")
        raise ProblemError(f"population: not valid TOML: {where}") from None
    table = file.pop("population")
    if file:
        raise ProblemError(f"population: it must end the file; move [{min(file)}] above it")

    for heading, values in table.items():
        if not isinstance(values, list) or not all(
            type(value) in (int, float) and not abs(value) >= 1e300 for value in values
        ):
            raise ProblemError(f"population: `{heading}` must list numbers, with nan for a blank")
    lengths = {len(values) for values in table.values()}
    if len(lengths) != 1:
        raise ProblemError("population: it needs one or more columns, all of the same length")
    if len(table) > MAX_COLUMNS or len(table) * min(lengths) > MAX_VALUES:
        raise ProblemError(_TOO_LARGE)
    return {heading: np.array(values, dtype=float) for heading, values in table.items()}


def sampled(
    columns: Columns, chosen: Mapping[str, str], sizes: Sequence[int]
) -> Iterator[tuple[str, Formula]]:
    """The givens that draw a sample without replacement, from the rows with no blank in it."""
    if not columns:
        raise ProblemError("there is no data set to sample; upload one, or add [population]")
    for name, heading in chosen.items():
        if heading not in columns:
            advice = did_you_mean(heading, columns) or f"; it has {', '.join(map(quoted, columns))}"
            raise ProblemError(f"columns.{name}: the data set has no column `{heading}`{advice}")

    whole = np.flatnonzero(np.isfinite([columns[heading] for heading in chosen.values()]).all(0))
    most = min(len(whole) // 2, MAX_SAMPLE)
    if max(sizes) > most:
        raise ProblemError(
            f"size: use at most {most:,}; a sample may hold {MAX_SAMPLE:,} rows, and half of the "
            f"{len(whole):,} that have no blank in these columns"
        )

    def rows(values: Values) -> Data:
        size = values[RNG].integers(min(sizes), max(sizes), endpoint=True)
        spend(size * 10)
        drawn: Data = values[RNG].choice(whole, size, replace=False)
        return drawn

    def column(all_rows: Data) -> Evaluate:
        return lambda values: all_rows[values[_ROWS].astype(int)]

    yield _ROWS, _given(rows)
    for name, heading in chosen.items():
        yield name, _given(column(columns[heading]), _ROWS)


def _given(evaluate: Evaluate, *names: str) -> Formula:
    tree = ast.Call(ast.Name(SAMPLE), [], [])
    return Formula(
        f"{SAMPLE}()", tree, frozenset(names), frozenset({SAMPLE}), True, 50, 1, evaluate
    )
