"""What tomllib leaves undone: the lines on which keys stand, and a limit to their length."""

import re
from collections.abc import Iterator

from quizapp.engine.effort import ProblemError

_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_KEY = rf"{_PART}(?:[ \t]*+\.[ \t]*+{_PART})*+"
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+{_PART}[ \t]*+){{30}}")
_TOKEN = re.compile(
    rf"^[ \t]*+(?:\[\[?[ \t]*+(?P<table>{_KEY})[ \t]*+\]|(?P<key>{_KEY})[ \t]*+=)"
    r"""|'''[\s\S]*?(?:'{3,5}|\Z)|"{3}(?:[^\\]|\\[\s\S]?)*?(?:"{3,5}|\Z)"""
    r"""|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|#.*""",
    re.MULTILINE,
)

Path = tuple[str, ...]


def refuse_long_keys(text: str) -> None:
    """tomllib's time and memory grow as the square of the parts in a dotted key."""
    if found := _LONG_KEY.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise ProblemError(f"a key has too many dots (at line {line})")


def keys(text: str) -> Iterator[tuple[Path, int]]:
    """The full path of each table, and of each key that starts a line, with its offset."""
    table: Path = ()
    for token in _TOKEN.finditer(text):
        if written := token["table"] or token["key"]:
            path = tuple(part.strip("'\"") for part in re.findall(_PART, written))
            table = path if token["table"] else table
            yield path if token["table"] else (*table, *path), token.start()
