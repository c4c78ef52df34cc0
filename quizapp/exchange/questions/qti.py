"""QTI 1.2 for Canvas: a quiz with a group for each step, which draws one of its variants.

A Canvas question has one numerical input, and every range that it lists earns full credit.
"""

import hashlib
import io
from collections.abc import Iterator, Sequence
from decimal import Decimal
from html import escape
from itertools import accumulate, pairwise
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from quizapp.engine.display import ROUNDING_RULE
from quizapp.engine.problem import Kind, ProblemError
from quizapp.exchange.questions import losses as lost
from quizapp.exchange.questions import markup
from quizapp.exchange.questions.bands import Numbers
from quizapp.exchange.questions.question import (
    HOW_TO_TYPE,
    Part,
    Question,
    Source,
    named,
    questions,
)
from quizapp.exchange.questions.spreading import each_written

PLACES = 4  # to which Canvas rounds what a student types
MAX_TEXT = 16_000  # characters; Canvas throws away a question's text past 16,384

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_FIGURES = "%24IMS-CC-FILEBASE%24/figures"
_RESPONSE = 'respident="response1"'
_FULL_CREDIT = '<setvar action="Set" varname="SCORE">100</setvar>'


def losses(sources: Sequence[Source]) -> Iterator[str]:
    if any(len(source.steps) > 1 for source in sources):
        yield (
            "A Canvas question has one answer, so each step is a question of its own, and a "
            "student draws different numbers for each. Delete the groups that you do not want."
        )
    yield from lost.shared(sources)
    yield from lost.where(
        sources,
        lambda step: lost.is_number(step) and step.slips,
        "Canvas cannot recognise a wrong number, so any wrong one is shown the list of named "
        "mistakes, with the number that each gives.",
    )
    yield from lost.where(
        sources,
        lambda step: step.precision.significant or step.precision.digits > PLACES,
        "Canvas rounds what is typed to four decimal places. An answer that needs more is asked "
        "for multiplied by 1,000 or more, which hints at its size.",
    )
    yield from lost.where(
        sources,
        lambda step: step.kind is Kind.CHOICES,
        "Where several options are ticked, each wrong tick cancels one right tick.",
    )


def write(
    title: str, sources: Sequence[Source], count: int, seed: int, on_every_core: bool
) -> bytes:
    # Canvas overwrites what has the same identifier, so only the very same export may share it.
    described = repr([(s.problem.source, s.points, s.pinned, s.voided) for s in sources])
    quiz = "q" + hashlib.sha256(f"{title!r} {count} {seed} {described}".encode()).hexdigest()[:20]

    def problem(source: Source, place: int) -> tuple[str, dict[str, bytes]]:
        drawn = questions(source, place, count, seed)
        its_figures: dict[str, bytes] = {}
        return "".join(_groups(f"{quiz}_{place}", source, drawn, its_figures)), its_figures

    problems = each_written(problem, sources, on_every_core)
    groups = [text for text, _ in problems]
    figures = {name: content for _, held in problems for name, content in held.items()}
    assessment = (
        f'{_DECLARATION}<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">'
        f'<assessment ident="{quiz}" title="{escape(title)}"><section ident="root_section">\n'
        f"{''.join(groups)}</section></assessment></questestinterop>\n"
    )
    files = {
        "imsmanifest.xml": _manifest(quiz, [*figures]).encode(),
        f"{quiz}/{quiz}.xml": markup.xml_safe(assessment).encode(),
        **{f"figures/{name}": content for name, content in figures.items()},
    }
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, 3)
    return packed.getvalue()


def _manifest(quiz: str, figures: Sequence[str]) -> str:
    images = "".join(
        f'<resource identifier="{name.removesuffix(".svg")}" type="webcontent" '
        f'href="figures/{name}"><file href="figures/{name}"/></resource>\n'
        for name in figures
    )
    return (
        f'{_DECLARATION}<manifest identifier="{quiz}_manifest" '
        'xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1">'
        "<metadata><schema>IMS Content</schema><schemaversion>1.1.3</schemaversion></metadata>"
        f'<organizations/><resources>\n<resource identifier="{quiz}" type="imsqti_xmlv1p2">'
        f'<file href="{quiz}/{quiz}.xml"/></resource>\n{images}</resources></manifest>\n'
    )


def _groups(
    ident: str, source: Source, drawn: Iterator[Question], figures: dict[str, bytes]
) -> Iterator[str]:
    titles = [f"{source.problem.title}: {step.name}" for step in source.steps]
    points = _shares(source)
    items: list[list[str]] = [[] for _ in titles]
    for question in drawn:
        for index, title in enumerate(titles):
            name = f"{title}, variant {question.number}"
            kind, body = _body(source, question, index, figures)
            items[index].append(
                f'<item ident="{ident}_{index + 1}_{question.number}" title="{escape(name)}">'
                f"<itemmetadata><qtimetadata>{_field('question_type', kind)}"
                f"{_field('points_possible', str(points[index]))}</qtimetadata></itemmetadata>"
                f"{body}</item>\n"
            )
    for index, title in enumerate(titles):
        yield (
            f'<section ident="{ident}_{index + 1}" title="{escape(title)}"><selection_ordering>'
            "<selection><selection_number>1</selection_number><selection_extension>"
            f"<points_per_item>{points[index]}</points_per_item></selection_extension>"
            f"</selection></selection_ordering>\n{''.join(items[index])}</section>\n"
        )


def _shares(source: Source) -> list[Decimal]:
    """Each step's points, in hundredths that add up to the problem's."""
    running = [*accumulate((step.weight for step in source.steps), initial=0.0)]
    cents = [round(100 * source.points * each / (running[-1] or 1)) for each in running]
    return [Decimal(after - before).scaleb(-2) for before, after in pairwise(cents)]


def _body(
    source: Source, question: Question, index: int, figures: dict[str, bytes]
) -> tuple[str, str]:
    """An item's type, and all of it that follows the metadata."""
    part = question.parts[index]
    text = markup.with_files(_text(question, index), _FIGURES, figures)
    if len(text) > MAX_TEXT:
        raise ProblemError(
            f"{source.problem.title} has over {MAX_TEXT:,} characters of wording and data, which "
            "Canvas cannot hold in a question; use less data, or export for Moodle"
        )

    feedback = {"general_fb": markup.with_files(question.working_for(part.step), _FIGURES, figures)}
    rules = [_rule("<other/>", _show("general_fb"), carry_on=True)]
    if part.numbers:
        kind, response = "numerical_question", _typed('fibtype="Decimal"')
        rules += [_rule(condition, _FULL_CREDIT) for condition in _ranges(part.numbers)]
        if part.numbers.wrong:
            feedback["general_incorrect_fb"] = _mistakes(part.numbers)
            rules.append(_rule("<other/>", _show("general_incorrect_fb"), carry_on=True))
    elif part.choices:
        kind, response, right = _picked(part)
        for number, choice in enumerate(part.choices, start=1):
            if choice.feedback_html:
                feedback[f"{number}_fb"] = choice.feedback_html
                rules.append(_rule(_equals(number), _show(f"{number}_fb"), carry_on=True))
        rules.append(_rule(right, _FULL_CREDIT))
    else:
        kind, response = "essay_question", _typed('fibtype="String"')
        rules.append(_rule("<other/>", ""))

    comments = "".join(
        f'<itemfeedback ident="{name}"><flow_mat>{_material(html)}</flow_mat></itemfeedback>'
        for name, html in feedback.items()
    )
    return kind, (
        f"<presentation>{_material(text)}{response}</presentation><resprocessing><outcomes>"
        '<decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>'
        f"{''.join(rules)}</resprocessing>{comments}"
    )


def _text(question: Question, index: int) -> str:
    """A step's wording may lean on the steps before it, so those are listed too."""
    part, html = question.parts[index], [question.statement_html]
    if earlier := "".join(f"<li>{each.label_html}</li>" for each in question.parts[:index]):
        html.append(f"<p>Earlier steps, to work out only if you need them:</p><ul>{earlier}</ul>")
    unit = part.unit and f" Unit: {escape(part.unit)}."
    html.append(f"<p><b>Question:</b> {part.prompt_html}{unit}</p>")
    if part.numbers:
        if power := _power(part.numbers):
            factor = f"{10**power:,}" if power < 10 else f"10<sup>{power}</sup>"
            html.append(f"<p><b>Multiply your answer by {factor}</b> and type the result.</p>")
        html.append(f"<p><small>{ROUNDING_RULE} {HOW_TO_TYPE}</small></p>")
    return f"<div>{''.join(html)}</div>"


def _power(numbers: Numbers) -> int:
    """Of ten, in steps of three, that brings the digits asked for within Canvas's places."""
    return max(-3 * ((PLACES - numbers.places) // 3), 0)


def _ranges(numbers: Numbers) -> Iterator[str]:
    """The key comes first, as an exact answer, so that Canvas has it to show."""
    power = _power(numbers)

    def between(low: Decimal, high: Decimal) -> str:
        return (
            f"<vargte {_RESPONSE}>{low.scaleb(power):f}</vargte>"
            f"<varlte {_RESPONSE}>{high.scaleb(power):f}</varlte>"
        )

    key = numbers.key
    yield f"<or>{_equals(f'{key.scaleb(power):f}')}<and>{between(key, key)}</and></or>"
    yield from (between(band.low, band.high) for band in numbers.passing)


def _mistakes(numbers: Numbers) -> str:
    typical: dict[str, list[str]] = {}
    for wrong in numbers.wrong:
        number = f"{wrong.typical.scaleb(_power(numbers)):f}"
        typical.setdefault(named(wrong.mistake), []).append(number)
    items = (f"<li>About {' or '.join(found)}: {why}</li>" for why, found in typical.items())
    return f"<p>Is your answer one of these?</p><ul>{''.join(items)}</ul>"


def _picked(part: Part) -> tuple[str, str, str]:
    """The type of question, its options, and the condition for full credit."""
    numbered = [*enumerate(part.choices, start=1)]
    is_multiple = part.step.kind is Kind.CHOICES
    labels = "".join(
        f'<response_label ident="{number}">{_material(choice.html)}</response_label>'
        for number, choice in numbered
    )
    response = (
        f'<response_lid ident="response1" rcardinality="{"Multiple" if is_multiple else "Single"}">'
        f"<render_choice>{labels}</render_choice></response_lid>"
    )
    if is_multiple:
        ticks = (_equals(n) if c.right else f"<not>{_equals(n)}</not>" for n, c in numbered)
        return "multiple_answers_question", response, f"<and>{''.join(ticks)}</and>"
    return "multiple_choice_question", response, next(_equals(n) for n, c in numbered if c.right)


def _typed(attribute: str) -> str:
    return (
        f'<response_str ident="response1" rcardinality="Single"><render_fib {attribute}>'
        '<response_label ident="answer1"/></render_fib></response_str>'
    )


def _rule(condition: str, action: str, carry_on: bool = False) -> str:
    return (
        f'<respcondition continue="{"Yes" if carry_on else "No"}">'
        f"<conditionvar>{condition}</conditionvar>{action}</respcondition>"
    )


def _equals(value: int | str) -> str:
    return f"<varequal {_RESPONSE}>{value}</varequal>"


def _show(feedback: str) -> str:
    return f'<displayfeedback feedbacktype="Response" linkrefid="{feedback}"/>'


def _field(label: str, entry: str) -> str:
    return (
        f"<qtimetadatafield><fieldlabel>{label}</fieldlabel>"
        f"<fieldentry>{entry}</fieldentry></qtimetadatafield>"
    )


def _material(html: str) -> str:
    text = escape(html, quote=False)
    return f'<material><mattext texttype="text/html">{text}</mattext></material>'
