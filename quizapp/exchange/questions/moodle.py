"""Moodle XML: a category for each problem, holding a cloze question for each variant."""

import math
import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from html import escape

from quizapp.engine.display import ROUNDING_RULE
from quizapp.engine.problem import Kind, Step
from quizapp.exchange.questions import losses as lost
from quizapp.exchange.questions import markup
from quizapp.exchange.questions.bands import Band, Numbers
from quizapp.exchange.questions.question import (
    HOW_TO_TYPE,
    Choice,
    Part,
    Question,
    Source,
    named,
    questions,
)
from quizapp.exchange.questions.spreading import each_written

_LIKE_A_GAP = re.compile(r"\{(?=[0-9]*:|#[0-9])")


def losses(sources: Sequence[Source]) -> Iterator[str]:
    yield from lost.shared(sources)
    yield from lost.where(
        sources,
        lost.may_be_essay,
        "A cloze question cannot hold an essay, so each is a question of its own, in a category "
        "of its own. A student may draw it with other numbers.",
    )
    yield from lost.where(
        sources,
        lambda step: step.kind is Kind.CHOICES,
        "The penalty for a wrong tick is rounded up to a whole percentage.",
    )
    yield "Steps keep their weights, but a problem's points are set in the Moodle quiz."


def write(
    title: str, sources: Sequence[Source], count: int, seed: int, on_every_core: bool
) -> bytes:
    problems = each_written(partial(_problem, title, count, seed), sources, on_every_core)
    return b"".join([b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n', *problems, b"</quiz>\n"])


def _problem(title: str, count: int, seed: int, source: Source, place: int) -> bytes:
    name = f"{place}. {source.problem.title}"
    categories: dict[str, list[str]] = {}
    for question in questions(source, place, count, seed):
        heading = f"{source.problem.title}, variant {question.number:0{len(str(count))}}"
        if not all(part.is_essay for part in question.parts):
            categories.setdefault(name, []).append(_cloze(heading, question))
        for part in question.parts:
            if part.is_essay:
                essay = _essay(f"{heading}: {part.step.name}", question, part)
                categories.setdefault(f"{name}: {part.step.name}", []).append(essay)
    written = (each for c, held in categories.items() for each in (_category(title, c), *held))
    return markup.xml_safe("".join(f"{each}\n" for each in written)).encode()


def _whole_weights(steps: Sequence[Step]) -> dict[str, int]:
    """In the same proportions, since a gap's weight is an integer."""
    exact = {step.name: Fraction(str(step.weight)).limit_denominator(1000) for step in steps}
    scale = math.lcm(*(weight.denominator for weight in exact.values()))
    return {name: max(int(weight * scale), 1) for name, weight in exact.items()}


def _category(*names: str) -> str:
    # A slash is doubled, and one at either end would run into the slash between two names.
    path = "/".join(re.sub("^(?=/)|(?<=/)$", " ", name).replace("/", "//") for name in names)
    text = f"<text>$course$/top/{escape(path)}</text>"
    return f'<question type="category"><category>{text}</category></question>'


def _cloze(name: str, question: Question) -> str:
    parts = [part for part in question.parts if not part.is_essay]
    weights = _whole_weights([part.step for part in parts])
    html = [_outside(question.statement_html)]
    if any(part.numbers for part in parts):
        html.append(f"<p><small>{ROUNDING_RULE} {HOW_TO_TYPE}</small></p>")
    for part in parts:
        prompt, weight = _outside(part.prompt_html), weights[part.step.name]
        if part.numbers:
            gap = f"{{{weight}:NUMERICAL:{'~'.join(_numbers(part.numbers))}}}"
            html.append(f"<p>{prompt}<br>{gap} {_outside(escape(part.unit))}</p>")
        else:
            html.append(f"<p>{prompt}</p><div>{{{weight}:{_choices(part)}}}</div>")

    essays = {part.step.name for part in question.parts} - weights.keys()
    solution = "".join(line for step, line in question.solution.items() if step not in essays)
    return _question("cloze", name, "\n".join(html), solution)


def _essay(name: str, question: Question, part: Part) -> str:
    html, model = (
        f"{question.statement_html}<p>{part.prompt_html}</p>",
        question.working_for(part.step),
    )
    fields = (
        f"<defaultgrade>{part.step.weight:g}</defaultgrade><responseformat>editor</responseformat>"
        f"<responsefieldlines>10</responsefieldlines>{_html('graderinfo', model)}"
    )
    return _question("essay", name, html, model, fields)


def _question(kind: str, name: str, html: str, solution: str, fields: str = "") -> str:
    return (
        f'<question type="{kind}"><name><text>{escape(name)}</text></name>\n'
        f"{_html('questiontext', html)}\n{_html('generalfeedback', solution)}\n{fields}</question>"
    )


def _html(element: str, html: str) -> str:
    files: dict[str, bytes] = {}
    text = escape(markup.with_files(html, "@@PLUGINFILE@@", files), quote=False)
    embedded = "".join(
        f'<file name="{name}" path="/" encoding="base64">{b64encode(content).decode()}</file>'
        for name, content in files.items()
    )
    return f'<{element} format="html"><text>{text}</text>{embedded}</{element}>'


def _numbers(numbers: Numbers) -> Iterator[str]:
    """Moodle takes the first answer that fits, and shows the first right one as the key."""
    yield f"={numbers.key:f}:0"
    yield from (f"={_band(band)}" for band in numbers.passing)
    for wrong in numbers.wrong:
        yield from (f"%0%{_band(band)}#{_inside(named(wrong.mistake))}" for band in wrong.bands)


def _band(band: Band) -> str:
    half: Decimal = (band.high - band.low) / 2
    return f"{band.low + half:f}:{half:f}"


def _choices(part: Part) -> str:
    is_multiple = part.step.kind is Kind.CHOICES
    wrong = sum(not choice.right for choice in part.choices)
    penalty = -math.ceil(100 / wrong) if is_multiple and wrong else 0

    def answer(choice: Choice) -> str:
        feedback = choice.feedback_html and f"#{_inside(choice.feedback_html)}"
        return f"{'=' if choice.right else f'%{penalty}%'}{_inside(choice.html)}{feedback}"

    kind = "MULTIRESPONSE" if is_multiple else "MULTICHOICE_V"
    return f"{kind}:{'~'.join(map(answer, part.choices))}"


def _inside(html: str) -> str:
    """Moodle decodes a gap's entities once, then `\\}` and `\\#`. It has no escape for a tilde."""
    html = re.sub(r"\\\Z", "&#92;", html).replace("~", "&#126;")
    return html.replace("&", "&amp;").replace("#", r"\#").replace("}", r"\}")


def _outside(html: str) -> str:
    """So that no wording is taken for a gap, or for the placeholder that Moodle leaves of one."""
    return _LIKE_A_GAP.sub("&#123;", html)
