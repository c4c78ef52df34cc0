"""One step of one variant as a QTI item.

A Canvas question has one numerical input, and every range that it lists earns full credit.
"""

from collections.abc import Iterator
from decimal import Decimal
from html import escape

from quizapp.engine.display import ROUNDING_RULE
from quizapp.engine.problem import Kind, ProblemError
from quizapp.exchange.questions import markup
from quizapp.exchange.questions.bands import Numbers
from quizapp.exchange.questions.question import HOW_TO_TYPE, Part, Question, Source, named

PLACES = 4  # to which Canvas rounds what a student types
MAX_TEXT = 16_000  # characters; Canvas throws away a question's text past 16,384
_FIGURES = "%24IMS-CC-FILEBASE%24/figures"
_RESPONSE = 'respident="response1"'
_FULL_CREDIT = '<setvar action="Set" varname="SCORE">100</setvar>'


def item_body(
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


def _material(html: str) -> str:
    text = escape(html, quote=False)
    return f'<material><mattext texttype="text/html">{text}</mattext></material>'
