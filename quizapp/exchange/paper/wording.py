"""Turns the HTML that the engine writes into the nodes that nodes.typ sets."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element, fromstring, tostring

from quizapp.engine.problem import ProblemError
from quizapp.exchange.paper import maths, tables
from quizapp.exchange.paper.maths import Node

MAX_DEPTH = 30  # of elements; typst allows 80 nested calls, and each element takes up to two
NEVER_BROKEN = 14  # characters of maths in a sentence
SURELY_FITS = 30  # characters of maths; longer maths is measured, and shrunk if it is too wide

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot);)\w+;")  # those that XML does not know
_WRAPPERS = {
    "p": "paragraph",
    "div": "paragraph",
    "strong": "strong",
    "b": "strong",
    "em": "emphasis",
    "small": "note",
    "blockquote": "quote",
    **{f"h{level}": "subheading" for level in range(1, 7)},
}
_INLINE = {"a", "b", "code", "em", "math", "small", "span", "strong"}


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


@lru_cache(1024)
def nodes(markup: str) -> list[Node]:
    markup = _ENTITY.sub(lambda entity: html.unescape(entity[0]), printable(markup))
    # Without its namespace, a figure is written out again with the tags that it came with.
    root = fromstring(f"<div>{markup.replace('<svg xmlns=', '<svg data-namespace=')}</div>")
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for parent in level for child in parent]
    if level:
        raise ProblemError("its wording or maths is nested too deeply to put on paper")
    return _inside(root)


def _inside(element: Element) -> list[Node]:
    found = _text(element.text, starts_line=element.tag not in _INLINE)
    for child in element:
        is_inline = child.tag in _INLINE and child.get("display") != "block"
        found += _converted(child) + _text(child.tail, starts_line=not is_inline)
    return found


def _text(text: str | None, starts_line: bool) -> list[Node]:
    """White space counts as it does in a browser."""
    text = re.sub(r"[ \t\n]+", " ", text or "")
    text = text.lstrip(" ") if starts_line else text
    return [text] if text else []


def _converted(element: Element) -> list[Node]:
    match element.tag, element.get("class"):
        case "math", _ if element.get("display") == "block":
            return [("displayed", maths.nodes(element))]
        case "math", _ if _length(element) <= NEVER_BROKEN and element.find(".//mfrac") is None:
            return [("unbroken", maths.nodes(element))]
        case "math", _:
            return [("maths", maths.nodes(element))]
        case "div", "working":
            return [("working", [_piece(piece) for piece in element])]
        case "div", "data-table":
            return [_table(element)]
        case "figure", _:
            return [_figure(element[0])]
        case "ul", "reasons":
            return [("reasons", [_inside(item) for item in element])]
        case "ul", _:
            return [("bullets", [_inside(item) for item in element])]
        case "ol", _:
            return [("numbered", [_inside(each) for each in element], int(element.get("start", 1)))]
        case "pre", _:
            return [("listing", "".join(element.itertext()).rstrip())]
        case "code", _:
            return [("code", element.text or "")]
        case "br" | "hr", _:
            return [("break" if element.tag == "br" else "rule",)]
        case "a", _ if (address := element.get("href")) != element.text:
            return [*_inside(element), f" ({address})"]  # nobody can click on paper
        case tag, _ if tag in _WRAPPERS:
            return [(_WRAPPERS[tag], _inside(element))]
    return _inside(element)


def _piece(element: Element) -> tuple[list[Node], bool]:
    return maths.nodes(element[0]), _length(element) > SURELY_FITS


def _length(element: Element) -> int:
    return len("".join(element.itertext()))


def _table(element: Element) -> Node:
    rows = list(element.iter("tr"))
    size = tables.scale(["".join(cell.itertext()) for cell in row] for row in rows)
    return ("table", [[_inside(cell) for cell in row] for row in rows], size)


def _figure(svg: Element) -> Node:
    svg.set("xmlns", svg.attrib.pop("data-namespace"))
    svg.set("font-family", "New Computer Modern")
    for dots in svg.iterfind(".//path[@stroke-linecap='round']"):  # typst drops one of no size
        dots.set("d", dots.attrib["d"].replace("h0", "l.01 .01"))
    return ("figure", tostring(svg, encoding="unicode"))
