"""The backup file: gzipped lines of JSON.

A header comes first. Each table is then a heading followed by batches of rows, and the last line
holds the SHA-256 of all those before it.
"""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import IO, Any

from quizapp.errors import QuizappError

FORMAT = 1

Rows = Sequence[Sequence[Any]]

_START = b'{"quizapp_backup":'
_UNREADABLE = (gzip.BadGzipFile, EOFError, zlib.error)
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


@dataclass(frozen=True)
class Header:
    schema: str
    made_at: str
    secret: str | None = field(repr=False)  # only if its schema has no table for it


@dataclass(frozen=True)
class Heading:
    table: str
    columns: Sequence[str]


class Writer:
    def __init__(self, file: IO[bytes], header: Header) -> None:
        # The quickest level, since SQLite's log grows for as long as the snapshot is open.
        self._packed = gzip.GzipFile("", "wb", compresslevel=1, fileobj=file)
        self._checksum = hashlib.sha256()
        self._line({"quizapp_backup": FORMAT, **asdict(header)})

    def __enter__(self) -> "Writer":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with self._packed:
            if failure is None:
                self._packed.write(_last_line(self._checksum.hexdigest()))

    def begin(self, heading: Heading) -> None:
        self._line(asdict(heading))

    def add(self, rows: Rows) -> int:
        """Returns their size in bytes, before packing."""
        return self._line(rows)

    def _line(self, value: object) -> int:
        line = _ENCODER.encode(value).encode() + b"\n"
        self._checksum.update(line)
        return self._packed.write(line)


def is_backup(file: IO[bytes]) -> bool:
    """Whether it begins like one."""
    file.seek(0)
    try:
        with gzip.open(file) as unpacked:
            return unpacked.read(len(_START)) == _START
    except _UNREADABLE:
        return False


def verified(file: IO[bytes]) -> Header:
    """Reads the whole file, and refuses it unless it is just as it was written."""
    if not is_backup(file):
        raise QuizappError(f"{file.name} is not a quizapp backup, or its start is damaged")
    damaged = QuizappError(f"{file.name} is damaged or cut short; use another copy of it")
    checksum, lines = hashlib.sha256(), _lines(file)
    try:
        last = next(lines)
        header = json.loads(last)
        if header.pop("quizapp_backup") != FORMAT:
            raise QuizappError(f"{file.name} is from a newer release; upgrade quizapp to read it")
        for line in lines:
            checksum.update(last)
            last = line
    except (*_UNREADABLE, ValueError):
        raise damaged from None
    if last != _last_line(checksum.hexdigest()):
        raise damaged
    return Header(**header)


def batches(file: IO[bytes]) -> Iterable[tuple[Heading, list[list[Any]]]]:
    """The rows of a file that has been verified."""
    for value in map(json.loads, _lines(file)):
        if isinstance(value, dict) and "table" in value:
            heading = Heading(**value)
        elif isinstance(value, list):
            yield heading, value


def _lines(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    with gzip.open(file) as unpacked:
        yield from unpacked


def _last_line(checksum: str) -> bytes:
    return _ENCODER.encode({"sha256": checksum}).encode() + b"\n"
