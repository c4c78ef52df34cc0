"""The built-in problems. Listing them loads neither numpy nor scipy."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from quizapp.engine.catalogue import mistakes as mistakes
from quizapp.folders import shipped

if TYPE_CHECKING:
    from quizapp.engine.problem import Problem


@dataclass(frozen=True)
class Entry:
    id: str
    title: str
    summary: str
    topic: str
    difficulty: int
    prerequisites: tuple[str, ...]
    source: str


@cache
def topics() -> Mapping[str, str]:
    """Each topic's title, in teaching order."""
    return tomllib.loads((shipped("problems") / "topics.toml").read_text(encoding="utf-8"))


@cache
def entries() -> Mapping[str, Entry]:
    """Every problem by id: topic by topic, the easier first, each after its prerequisites."""
    found: dict[str, Entry] = {}
    for topic in topics():
        paths = sorted((shipped("problems") / topic).glob("*.toml"))
        found |= {e.id: e for e in sorted(map(_entry, paths), key=lambda e: e.difficulty)}

    ordered: dict[str, Entry] = {}

    def place(entry: Entry) -> None:
        for id in entry.prerequisites:
            if id not in ordered and id in found and found[id].topic == entry.topic:
                place(found[id])
        ordered[entry.id] = entry

    for entry in found.values():
        place(entry)
    return ordered


def load(id_or_path: str) -> "Problem":
    """A built-in problem by its id, or any problem by the path of its file."""
    from quizapp.engine.formula import did_you_mean
    from quizapp.engine.problem import ProblemError
    from quizapp.engine.problem_file import parse, read

    if entry := entries().get(id_or_path.strip().lower()):
        return parse(entry.source, entry.id)

    path = Path(id_or_path)
    if path.suffix or len(path.parts) > 1:
        return read(path)
    advice = did_you_mean(id_or_path, entries()) or "; `quizapp problems` lists them"
    raise ProblemError(f"there is no problem `{id_or_path}`{advice}")


def _entry(path: Path) -> Entry:
    source = path.read_text(encoding="utf-8")
    file = tomllib.loads(source)
    return Entry(
        id=path.stem,
        title=file["title"],
        summary=file["summary"],
        topic=file.get("topic", ""),
        difficulty=file.get("difficulty", 1),
        prerequisites=tuple(file.get("prerequisites", ())),
        source=source,
    )


@cache
def starters() -> Mapping[str, Entry]:
    """Small problems to start writing from, which are in no topic."""
    names = ("number", "choice", "written", "sample")
    return {name: _entry(shipped("problems") / f"starter-{name}.toml") for name in names}
