"""A problem's wording: Markdown, with $LaTeX$ for maths and {{formulas}} for a variant's values.

Markdown is slow, so each text is converted once, to a template that is then only filled in.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from html import escape
from typing import Any

import numpy as np
from markdown_it import MarkdownIt
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from quizapp.engine.formula import Formula, Value, Values
from quizapp.engine.functions import certain
from quizapp.engine.problem import ProblemError
from quizapp.engine.rounding import show, show_all

DATA = "{{data}}"  # on a line of its own, places the data table
MAX_FILLED = 100_000  # characters

_PLACEHOLDER = re.compile(r"\{\{([^{}]+)\}\}")
_SLOT = re.compile("\ue000([0-9]+)\ue001")  # private-use characters, which Markdown leaves alone
_PUNCTUATION = tuple(".,;:?)-")  # kept on the same line as the maths before it
_STYLE = re.compile(r'(<m[^<>]*?) style="[^"]*"')  # which the content security policy forbids
_MATHML = LatexToMathML(fancy_error=False)

Part = Callable[[Values], str]


def plain(text: str, values: Values) -> str:
    """The text filled in, still as Markdown."""
    return _PLACEHOLDER.sub(lambda m: _shown(certain(m[1])(values)), _expand(text, values))


def html(text: str, values: Values) -> str:
    """The text filled in, as paragraphs of safe HTML."""
    return "".join(part(values) for part in _template(_expand(text, values), False))


def inline(text: str, values: Values) -> str:
    """The text filled in, as safe HTML with no paragraph around it."""
    return "".join(part(values) for part in _template(_expand(text, values), True))


def feedback(text: str) -> str:
    """A mark's reason as safe HTML. Its placeholders have been filled, so braces are just text."""
    return inline(text.replace("{{", "{ {"), {})


def mathml(latex: str, display: bool = False) -> str:
    try:
        converted = _MATHML.convert_with_local_state(latex, displaystyle=display)
    except LatexError as error:
        raise ProblemError(f"cannot typeset `{latex}` ({error})") from None
    return _STYLE.sub(r"\1", converted) if "style=" in converted else converted


def latex_number(shown: str) -> str:
    return re.sub(r"(?<=\d)e(-?\d+)", r" \\times 10^{\1}", shown)


def names(text: str) -> frozenset[str]:
    """The names that the text's placeholders use."""
    sources = _PLACEHOLDER.findall(text.replace(DATA, ""))
    return frozenset().union(*(certain(source).names for source in sources))


def _expand(text: str, values: Values) -> str:
    """Put in the values that are themselves wording, as a story is. These may hold others."""

    def wording(match: re.Match[str]) -> str:
        value = values.get(match[1].strip())
        return value if isinstance(value, str) else match[0]

    for _ in range(2):
        text = _PLACEHOLDER.sub(wording, text)
        if len(text) > MAX_FILLED:
            raise ProblemError(f"the wording grows past {MAX_FILLED:,} characters; shorten it")
    return text


def _shown(value: Value) -> str:
    if isinstance(value, np.ndarray):
        return ", ".join(show_all(value.tolist()))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else show(value)


@cache
def _markdown() -> MarkdownIt:
    def maths(_: object, tokens: Any, index: int, options: object, env: Any) -> str:
        token = tokens[index]
        slot: str = env["maths"](token.content, token.type != "math_inline")
        if token.type != "math_inline":
            return slot
        following = tokens[index + 1] if index + 1 < len(tokens) else None
        if following and following.type == "text" and following.content.startswith(_PUNCTUATION):
            mark, following.content = following.content[0], following.content[1:]
            return f'<span class="unbroken">{slot}{mark}</span>'
        return slot

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    # Without spaces or digits beside the dollars, "$5 and $10" is not maths.
    markdown.use(
        dollarmath_plugin,
        allow_space=False,
        allow_digits=False,
        allow_labels=False,
        double_inline=True,
    )
    for rule in ("math_inline", "math_inline_double", "math_block"):
        markdown.add_render_rule(rule, maths)
    markdown.add_render_rule("table_open", lambda *_: '<div class="data-table"><table>')
    markdown.add_render_rule("table_close", lambda *_: "</table></div>")
    return markdown


@lru_cache(maxsize=4096)
def _template(text: str, is_inline: bool) -> tuple[Part, ...]:
    formulas: list[Formula] = []
    slots: list[Part] = []

    def slot(part: Part) -> str:
        slots.append(part)
        return f"\ue000{len(slots) - 1}\ue001"

    def placeholder(match: re.Match[str]) -> str:
        formulas.append(parsed := certain(match[1]))
        return slot(lambda values: escape(_true_minus(_shown(parsed(values)))))

    def maths(latex: str, display: bool) -> str:
        if not _SLOT.search(latex):
            return mathml(latex, display)

        def filled(values: Values) -> str:
            def number(match: re.Match[str]) -> str:
                return f"{{{latex_number(_shown(formulas[int(match[1])](values)))}}}"

            return mathml(_SLOT.sub(number, latex), display)

        return slot(filled)

    marked = _PLACEHOLDER.sub(placeholder, text.replace("\ue000", ""))
    render = _markdown().renderInline if is_inline else _markdown().render
    pieces = _SLOT.split(render(marked, {"maths": maths}))
    if any(int(index) >= len(slots) for index in pieces[1::2]):
        raise ProblemError("the wording holds private-use characters; remove them")
    return tuple(slots[int(p)] if i % 2 else _literal(p) for i, p in enumerate(pieces) if p)


def _literal(text: str) -> Part:
    return lambda _: text


def _true_minus(text: str) -> str:
    return re.sub(r"(?<!\w)-(?=\d)", "−", text)
