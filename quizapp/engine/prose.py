"""A problem's wording: Markdown, with $LaTeX$ for maths and {{formulas}} for a variant's values.

Markdown is slow, so each text is converted once, to a template that is then only filled in.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from html import escape
from typing import Any

import numpy as np
from markdown_it import MarkdownIt
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from quizapp.engine.effort import prepaid, spend
from quizapp.engine.formula import Formula, Value, Values
from quizapp.engine.functions import certain
from quizapp.engine.problem import ProblemError
from quizapp.engine.rounding import show, show_all

DATA = "{{data}}"  # on a line of its own, places the data table
MAX_WORDING = 16_000  # characters of one text, with its stories put in
MAX_FILLED = 200_000  # and with its values too, or as HTML
MAX_NESTING = 250  # in LaTeX; a few thousand would overflow the typesetter's stack
MAX_LATEX = 1000  # commands and braces
SHOWING = 20  # operations to print a number

_PLACEHOLDER = re.compile(r"\{\{([^{}]+)\}\}")
_SLOT = re.compile("\ue000([0-9]+)\ue001")  # private-use characters, which Markdown leaves alone
_PUNCTUATION = tuple(".,;:?)-")  # kept on the same line as the maths before it
_STYLE = re.compile(r'(<m[^<>]*?) style="[^"]*"')  # which the content security policy forbids
_MACRO = re.compile(
    r"\\(?:[egx]?def|(?:future)?let|\w*command|\w*environment|Declare\w*|csname)(?![A-Za-z])"
)
_LATEX_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|%.*|[{}^_]")
_MATHML = LatexToMathML(fancy_error=False)

Part = Callable[[Values], str]
Notation = Callable[[str, bool], str]  # turns LaTeX, displayed or not, into HTML


def plain(text: str, values: Values) -> str:
    """The text filled in, still as Markdown."""
    return _bounded(
        _PLACEHOLDER.sub(lambda m: _shown(certain(m[1])(values)), _expand(text, values))
    )


def html(text: str, values: Values) -> str:
    """The text filled in, as paragraphs of safe HTML."""
    return _filled(text, values, False)


def inline(text: str, values: Values) -> str:
    """The text filled in, as safe HTML with no paragraph around it."""
    return _filled(text, values, True)


def feedback(text: str) -> str:
    """A mark's reason as safe HTML. Its placeholders have been filled, so braces are just text."""
    return inline(text.replace("{{", "{ {"), {})


def proofread(text: str) -> None:
    """Raises if any maths that holds no placeholder cannot be typeset."""
    if "$" in text:
        _template(text, False)


def mathml(latex: str, display: bool = False) -> str:
    spend(len(latex) * 10)
    if macro := _MACRO.search(latex):
        raise ProblemError(f"`{macro[0]}` is not allowed; write the maths out in full")
    if len(latex) > MAX_NESTING and _is_too_deep(latex):
        raise ProblemError(f"`{latex[:40]}…` is too long or nested to typeset; split it up")
    try:
        converted = _MATHML.convert_with_local_state(latex, displaystyle=display)
    except LatexError as error:
        raise ProblemError(f"cannot typeset `{latex}` ({error})") from None
    return _STYLE.sub(r"\1", converted) if "style=" in converted else converted


_notation: ContextVar[Notation] = ContextVar("notation", default=mathml)


@contextmanager
def maths_as(notation: Notation) -> Iterator[None]:
    """Within the block, wording and solutions write their maths this way and not as MathML."""
    token = _notation.set(notation)
    try:
        yield
    finally:
        _notation.reset(token)


def maths_html(latex: str) -> str:
    return _notation.get()(latex, False)


def latex_number(shown: str) -> str:
    return re.sub(r"(?<=\d)e(-?\d+)", r" \\times 10^{\1}", shown) if "e" in shown else shown


def names(text: str) -> frozenset[str]:
    """The names that the text's placeholders use."""
    sources = _PLACEHOLDER.findall(text.replace(DATA, ""))
    return frozenset().union(*(certain(source).names for source in sources))


def _is_too_deep(latex: str) -> bool:
    """Any command may take all the rest of its group as an argument, so each counts as a level."""
    tokens = _LATEX_TOKEN.findall(latex)
    depth = 0
    opened: list[int] = []
    for token in tokens:
        if token == "{":
            opened.append(depth)
        depth = opened.pop() if token == "}" and opened else depth + 1
        if depth > MAX_NESTING:
            return True
    return len(tokens) > MAX_LATEX


def _bounded(text: str, most: int = MAX_FILLED) -> str:
    if len(text) > most:
        raise ProblemError(f"the wording grows past {most:,} characters; shorten it")
    spend(len(text) * 2)
    return text


def _expand(text: str, values: Values) -> str:
    """Put in the values that are themselves wording, as a story is. These may hold others."""
    if "{{" not in text:
        return text
    _bounded(text, MAX_WORDING)
    for _ in range(2):
        words = {name: values[name] for name in _slots(text) if isinstance(values.get(name), str)}
        if not words:
            break
        text = _with_words(text, *words.items())
        spend(len(text) * 2)
    return text


@lru_cache(maxsize=1024)
def _slots(text: str) -> tuple[str, ...]:
    return tuple(source.strip() for source in _PLACEHOLDER.findall(text))


@lru_cache(maxsize=1024)
@prepaid
def _with_words(text: str, *words: tuple[str, str]) -> str:
    by_name = dict(words)
    return _bounded(_PLACEHOLDER.sub(lambda m: by_name.get(m[1].strip(), m[0]), text), MAX_WORDING)


def _shown(value: Value) -> str:
    if isinstance(value, np.ndarray):
        spend(len(value) * SHOWING)
        return ", ".join(show_all(value.tolist()))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return _bounded(value) if isinstance(value, str) else show(value)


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
    # An aligned column would get a style, which the content security policy forbids.
    markdown.add_render_rule("th_open", lambda *_: "<th>")
    markdown.add_render_rule("td_open", lambda *_: "<td>")
    return markdown


def _filled(text: str, values: Values, is_inline: bool) -> str:
    if not text:
        return ""
    parts = _template(_expand(text, values), is_inline)
    return _bounded("".join([part if isinstance(part, str) else part(values) for part in parts]))


def _template(text: str, is_inline: bool) -> tuple[str | Part, ...]:
    # Charged even when it is at hand, so that a file's fate does not hang on a cache.
    spend(len(text) * 60 + text.count("[") * 1000)
    if "|" in text:  # a table's short rows are filled out to the width of its first
        lines = text.splitlines()
        spend(len(lines) * max(line.count("|") for line in lines) * 150)
    return (_short if len(text) <= 400 else _long)(text, is_inline, _notation.get())


@prepaid
def _converted(text: str, is_inline: bool, notation: Notation) -> tuple[str | Part, ...]:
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
            return notation(latex, display)

        def filled(values: Values) -> str:
            def number(match: re.Match[str]) -> str:
                return f"{{{latex_number(_shown(formulas[int(match[1])](values)))}}}"

            whole = _SLOT.sub(number, latex)
            try:
                return notation(whole, display)
            except ProblemError as error:  # quote what the author wrote
                written = _SLOT.sub(lambda m: f"{{{{{formulas[int(m[1])].source}}}}}", latex)
                raise ProblemError(str(error).replace(whole, written)) from None

        return slot(filled)

    marked = _PLACEHOLDER.sub(placeholder, text.replace("\ue000", ""))
    render = _markdown().renderInline if is_inline else _markdown().render
    pieces = _SLOT.split(_bounded(render(marked, {"maths": maths})))
    if any(int(index) >= len(slots) for index in pieces[1::2]):
        raise ProblemError("the wording holds private-use characters; remove them")
    return tuple(slots[int(p)] if i % 2 else p for i, p in enumerate(pieces) if p)


_short, _long = lru_cache(4096)(_converted), lru_cache(512)(_converted)


def _true_minus(text: str) -> str:
    return re.sub(r"(?<!\w)-(?=\d)", "−", text) if "-" in text else text
