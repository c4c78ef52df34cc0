"""The lessons: Markdown files beside the problems. Listing them loads neither numpy nor scipy."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from quizapp.engine import bank
from quizapp.errors import QuizappError
from quizapp.folders import shipped

_FILE = re.compile(
    r"\+\+\+(?P<head>\n.*?\n)\+\+\+\n(?P<text>.*?)^## Traps\n(?P<traps>.*)", re.S | re.M
)


@dataclass(frozen=True)
class Lesson:
    id: str
    topic: str
    text: str  # Markdown, up to the traps
    traps: str
    title: str
    summary: str
    order: int  # within the topic
    example: str  # the problem that is worked
    problems: tuple[str, ...]
    seed: int = 1  # which variant of it
    steps: tuple[str, ...] = ()  # as problem.step: those of other lessons' problems explained here
    mistakes: tuple[str, ...] = ()
    labs: tuple[str, ...] = ()


@cache
def entries() -> Mapping[str, Lesson]:
    """Every lesson by id, in teaching order."""
    found: dict[str, Lesson] = {}
    for topic in bank.topics():
        paths = (shipped("problems") / topic).glob("*.md")
        found |= {each.id: each for each in sorted(map(read, paths), key=lambda each: each.order)}
    return found


def for_problem(problem_id: str) -> Lesson | None:
    """The lesson that teaches a problem. An instructor's own problem has none."""
    return _teaching().get(problem_id)


def for_step(problem_id: str, step: str) -> Lesson | None:
    """The lesson that claims the step, or else its problem's."""
    return _teaching().get(f"{problem_id}.{step}") or for_problem(problem_id)


def for_mistake(mistake_id: str, problem_id: str | None = None) -> Lesson | None:
    """The problem's own lesson if that explains the mistake, or else the first that does.

    On the lesson's page, the mistake's id is its anchor.
    """
    own = for_problem(problem_id or "")
    return own if own and mistake_id in own.mistakes else _explaining().get(mistake_id)


def neighbours(lesson: Lesson) -> tuple[Lesson | None, Lesson | None]:
    """The lessons before and after it."""
    row = [None, *entries().values(), None]
    place = row.index(lesson)
    return row[place - 1], row[place + 1]


def read(path: Path) -> Lesson:
    parts = _FILE.fullmatch(path.read_text(encoding="utf-8"))
    if parts is None:
        raise QuizappError(f"{path.name}: a lesson needs a head between +++ lines, and `## Traps`")
    try:
        head = tomllib.loads(parts["head"])
        head |= {key: tuple(value) for key, value in head.items() if isinstance(value, list)}
        return Lesson(path.stem, path.parent.name, parts["text"], parts["traps"], **head)
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise QuizappError(f"{path.name}: {error}") from None


@cache
def _teaching() -> Mapping[str, Lesson]:
    return {name: each for each in entries().values() for name in (*each.problems, *each.steps)}


@cache
def _explaining() -> Mapping[str, Lesson]:
    return {id: each for each in reversed([*entries().values()]) for id in each.mistakes}
