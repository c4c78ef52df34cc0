"""Tries a file as students would meet it, and finds the line at which it is at fault."""

import re
from collections.abc import Iterator

from quizapp.engine import display, population, prose, schema, toml
from quizapp.engine.effort import MAX_WORK, Allowance
from quizapp.engine.marking import mark
from quizapp.engine.problem import Problem
from quizapp.engine.scope import at
from quizapp.engine.solution import work_out
from quizapp.engine.variant import draw

VARIANTS = 5

_PLACE = re.compile(r"(?:\bat )?([\w.-]+)[:,] ")
_NAMED = re.compile(r"\b(steps|given)\.(\w+)")


def proofread(problem: Problem) -> None:
    """Raises unless its maths typesets, in the stories and options that are seldom drawn too."""
    with Allowance("typeset the wording"):
        for place, text in _wording(problem):
            with at(place):
                prose.proofread(text)
        for name, latex in problem.symbols.items():
            with at(f"steps.{name}.symbol" if name in problem.steps else f"symbols.{name}"):
                prose.mathml(latex)


def proof(problem: Problem) -> None:
    """Raises unless its wording typesets, and several variants can be shown and marked."""
    proofread(problem)
    # One allowance for them all leaves room for a student's variant to be much less lucky.
    with Allowance(f"draw, show and mark {VARIANTS} variants", MAX_WORK * 2):
        for seed in range(VARIANTS):
            variant = draw(problem, seed)
            variant.key_json()
            display.statement_html(variant)
            display.questions(variant, hints=True)
            mark(variant, {line.name: line.answer for line in work_out(variant)})


def line_of(message: str, file: str) -> int | None:
    """The line that an error's message is about: by the key that it names, or what it quotes."""
    text, data = population.split(file)
    if stated := re.search(r"\(at line (\d+)", message):
        return int(stated[1])
    if message.endswith("(at end of document)"):
        return text.rstrip().count("\n") + 1
    if message.startswith("population: "):
        return text.count("\n") + 1 if data else None

    text = text[: schema.MAX_FILE]
    start, end = _extent(_path(message), text)
    for quoted in re.findall(r"`([^`]+)`", message):
        if found := _as_written(quoted).search(text, start or 0, end):
            start = found.start()
            break
    return None if start is None else text.count("\n", 0, start) + 1


def _path(message: str) -> toml.Path:
    path: list[str] = []
    position = 0
    while place := _PLACE.match(message, position):
        path += place[1].split(".")
        position = place.end()
    named = _NAMED.search(message)
    return tuple(path or (named.groups() if named else ()))


def _extent(path: toml.Path, text: str) -> tuple[int | None, int]:
    """Where the key nearest to a path starts and ends. With no such key, the whole text."""
    keys = [*toml.keys(text), ((), len(text))]
    for length in range(min(len(path), 8), 0, -1):
        within = [index for index, (key, _) in enumerate(keys) if key[:length] == path[:length]]
        if within:
            return keys[within[0]][1], keys[within[-1] + 1][1]
    return None, len(text)


def _as_written(quoted: str) -> re.Pattern[str]:
    """Finds a quotation whatever its spacing, and whether or not its backslashes were doubled."""
    quoted = quoted.removesuffix("…")
    letters = [re.escape(letter) for letter in quoted if letter != "\\" and not letter.isspace()]
    ending = r"(?!\w)" if quoted.isidentifier() else ""
    return re.compile(r"(?<!\w)" + r"[\s\\]*+".join(letters[:60] or ["(?!)"]) + ending)


def _wording(problem: Problem) -> Iterator[tuple[str, str]]:
    yield "statement", problem.statement.replace(prose.DATA, "")
    for name, options in problem.vary.items():
        for option, fields in options.items():
            for field, value in fields.items():
                if isinstance(value, str):
                    yield f"vary.{name}.{option}.{field}", value
    for name, step in problem.steps.items():
        yield f"steps.{name}.{'ask' if step.asked else 'title'}", step.title
        yield f"steps.{name}.hint", step.hint
        yield f"steps.{name}.why", step.why
        for id, choice in step.options.items():
            yield f"steps.{name}.options.{id}.text", choice.text
            yield f"steps.{name}.options.{id}.why", choice.why
