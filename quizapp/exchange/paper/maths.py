"""Turns the MathML that the engine writes into the nodes that nodes.typ sets.

Going by way of MathML means that paper takes the same LaTeX as the screen, and reads it alike.
"""

import re
from xml.etree.ElementTree import Element

from quizapp.engine.problem import ProblemError

# Text, or a kind followed by its arguments. A run of nodes is a list of them.
Node = str | tuple[object, ...]

_INVISIBLE = "\u2061\u2062\u2063\u2064"
_FENCES = "()[]{}|‖⟨⟩⌈⌉⌊⌋" + _INVISIBLE
_LARGE = "∑∏∫"
_LINE = "\u0332"
_BRACES = {"⏞": "overbrace", "⏟": "underbrace", "⎴": "overbracket", "⎵": "underbracket"}
_COMBINING = dict(
    zip("ˆˇ˜¯˙¨´`˘˚", "\u0302\u030c\u0303\u0304\u0307\u0308\u0301\u0300\u0306\u030a", strict=True)
)
_SCRIPTS = {
    "msub": ("scripts", "b"),
    "msup": ("scripts", "t"),
    "msubsup": ("scripts", "bt"),
    "munder": ("limits", "b"),
    "mover": ("limits", "t"),
    "munderover": ("limits", "bt"),
}
_EMS = {"em": 1, "rem": 1, "ex": 0.43, "pt": 0.1, "px": 0.075, "mm": 0.285, "cm": 2.85, "in": 7.2}
_WIDEST_SPACE = 20  # em
_STYLES = {"true": "display", "false": "inline"}


def nodes(element: Element) -> list[Node]:
    found = _unstyled(element)
    style = _STYLES.get(element.get("displaystyle", ""))
    return [(style, found)] if style else found


def _unstyled(element: Element) -> list[Node]:
    text = "".join(element.itertext()) if element.tag == "mtext" else element.text or ""
    text = text.replace("\ufe00", "").replace("\ufe01", "")  # which pick a script letter's style
    match element.tag:
        case "mi" if len(text) == 1 and element.get("mathvariant") != "normal":
            return [("symbol", text)]
        case "mi" | "mn" | "mtext":
            return [("bold", [text])] if element.find(".//b") is not None else [text]
        case "mo":
            return _operator(element, text)
        case "mspace":
            return _space(element.get("width"))
        case "mfrac":
            ruled = _ems(element.get("linethickness", "1em")) > 0
            return [("fraction" if ruled else "stack", *map(nodes, element))]
        case "msqrt":
            return [("sqrt", _row(element))]
        case "mroot":
            return [("root", *map(nodes, element))]
        case tag if tag in _SCRIPTS:
            return _scripted(element)
        case "mmultiscripts":
            base, *scripts = element
            split = [each.tag for each in [*scripts, Element("mprescripts")]].index("mprescripts")
            after = zip(("br", "tr"), map(nodes, scripts[:split]), strict=False)
            before = zip(("bl", "tl"), map(nodes, scripts[split + 1 :]), strict=False)
            return [("scripts", nodes(base), dict([*after, *before]))]
        case "mtable":
            return [_table(element)]
        case "mphantom":
            return [("phantom", _row(element))]
        case "menclose":
            return [
                ("cancel" if "strike" in element.get("notation", "") else "boxed", _row(element))
            ]
        case "mrow" if len(element) == 0:
            return [] if element.get("class") else [("nothing",)]
        case "math" | "mrow" | "mstyle" | "mpadded":
            return _row(element)
    raise ProblemError(f"its maths holds something ({element.tag}) that cannot be put on paper")


def _row(element: Element) -> list[Node]:
    if len(element) > 2 and _stretches(element[0]) and _stretches(element[-1]):
        first, *inside, last = element
        between = [
            node
            for child in inside
            for node in ([("middle", child.text)] if _stretches(child) else nodes(child))
        ]
        opening, closing = ((each.text or "").strip(_INVISIBLE) for each in (first, last))
        return [("fenced", opening, between, closing)]
    return [node for child in element for node in nodes(child)]


def _stretches(element: Element) -> bool:
    return (
        element.tag == "mo"
        and element.get("stretchy") != "false"
        and "minsize" not in element.attrib
        and (element.text or " ") in _FENCES
    )


def _operator(element: Element, text: str) -> list[Node]:
    """Typst spaces an operator as TeX does, except where the MathML says otherwise."""
    before, after = element.get("lspace"), element.get("rspace")
    if not text.strip(_INVISIBLE):
        return _space(before) + _space(after)
    if len(text) > 1:
        return [*_space(before), text, *_space(after)]
    if size := element.get("minsize"):
        return [("tall", text, _ems(size))]
    if (before and after and text not in _LARGE) or (text == "," and after):
        return [*_space(before), ("ordinary", text), *_space(after)]
    return [("symbol", text)]


def _scripted(element: Element) -> list[Node]:
    base, *scripts = element
    mark = scripts[0].text or ""
    if "true" in (element.get("accent"), element.get("accentunder")) and len(mark) == 1:
        if mark == _LINE:
            return [("overline" if element.tag == "mover" else "underline", nodes(base))]
        if mark in _BRACES:
            return [(_BRACES[mark], nodes(base))]
        return [
            (
                "accent",
                nodes(base),
                _COMBINING.get(mark, mark),
                scripts[0].get("stretchy") == "true",
            )
        ]

    while base.tag == "mrow" and len(base) == 1 and not base.attrib:
        base = base[0]
    if (element.tag, base.tag) == ("msup", "msub"):  # the square of xᵢ has its 2 above the i
        return [("scripts", nodes(base[0]), {"b": nodes(base[1]), "t": nodes(scripts[0])})]

    kind, places = _SCRIPTS[element.tag]
    return [(kind, nodes(base), dict(zip(places, map(nodes, scripts), strict=True)))]


def _table(element: Element) -> Node:
    rows = [[_row(cell) for cell in row] for row in element]
    width = max(map(len, rows), default=0)
    if not width:
        return ("nothing",)
    rows = [row + [[]] * (width - len(row)) for row in rows]
    # Only the environments that line up equations are in display style.
    return ("aligned" if element.get("displaystyle") == "true" else "matrix", rows)


def _space(width: str | None) -> list[Node]:
    ems = _ems(width) if width else 0
    return [("space", ems)] if ems else []


def _ems(length: str) -> float:
    match = re.fullmatch(r"(-?\d*\.?\d+)([a-z]*)", length)
    ems = float(match[1]) * _EMS.get(match[2], 1) if match else 0
    return max(-_WIDEST_SPACE, min(ems, _WIDEST_SPACE))
