"""Finds what is wrong with a lesson: a name that names nothing, or text that cannot be shown."""

import re
from collections.abc import Iterator

from quizapp.engine import bank, lessons, prose
from quizapp.engine.labs import LABS
from quizapp.engine.lessons import Lesson
from quizapp.engine.problem import ProblemError

HEADINGS = (["The idea", "The formula"], ["The idea", "The rule"])


def faults(lesson: Lesson) -> Iterator[str]:
    whole = lesson.text + lesson.traps
    links = re.findall(r"\]\(lesson:([^)#]*)", whole)
    for kind, names, known in [
        ("problem", lesson.problems, bank.entries()),
        ("mistake", lesson.mistakes, bank.mistakes()),
        ("lab", lesson.labs, LABS),
        ("lesson", links, lessons.entries()),
    ]:
        yield from (f"there is no {kind} `{name}`" for name in names if name not in known)
    for name in lesson.steps:
        problem, _, step = name.partition(".")
        if problem not in bank.entries() or step not in bank.load(problem).steps:
            yield f"there is no step `{name}`"
    if lesson.example not in lesson.problems:
        yield "its example must be one of its problems"

    for other in lessons.entries().values():
        if other.id != lesson.id:
            for name in sorted({*lesson.problems, *lesson.steps} & {*other.problems, *other.steps}):
                yield f"`{name}` is also taught in {other.id}"
            if (other.topic, other.order) == (lesson.topic, lesson.order):
                yield f"{other.id} has the same order"

    if re.findall(r"^##? (.*)", whole, re.MULTILINE) not in HEADINGS:
        yield "its headings must be The idea, The formula (or The rule), and Traps"
    try:
        html = prose.html(lesson.text, {}) + prose.html(lesson.traps, {})
        if "$" in re.sub(r"<code.*?</code>", "", html, flags=re.DOTALL):
            yield "a $ is left as text; maths has no space inside its dollars, nor a digit outside"
    except (ProblemError, KeyError) as error:
        yield f"its text cannot be shown: {error}"
