"""Files that appear whole or not at all, readable by their owner alone."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from quizapp.errors import QuizappError


@contextmanager
def private_file(file: Path) -> Iterator[IO[bytes]]:
    try:
        with replacing(file) as draft, draft.open("wb") as opened:
            yield opened
    except OSError as error:
        raise QuizappError(f"cannot write {file}: {error.strerror}") from None


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """An empty draft, which is on disk in the file's place once the block has succeeded."""
    if file.exists() and not file.is_file():
        raise QuizappError(f"cannot write {file}: it is a folder or a device; name a file")
    file = Path(os.path.realpath(file))  # a link stays a link
    handle, name = tempfile.mkstemp(prefix=f"{file.name}.", suffix=".partial", dir=file.parent)
    os.close(handle)
    draft = Path(name)
    try:
        yield draft
        _sync(draft, os.O_RDWR)
        draft.replace(file)
        if sys.platform != "win32":  # which cannot open a folder
            _sync(file.parent, os.O_RDONLY)
    finally:
        draft.unlink(missing_ok=True)


def _sync(path: Path, mode: int) -> None:
    handle = os.open(path, mode)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
