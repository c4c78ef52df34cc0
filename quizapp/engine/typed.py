"""Reads numbers and arithmetic as people type them, on any keyboard and in any locale."""

import math
import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal

from quizapp.engine import formula
from quizapp.engine.formula import Formula, FormulaError
from quizapp.engine.functions import CALCULATOR
from quizapp.errors import QuizappError


class Unreadable(QuizappError):
    """The student is asked again. The message never depends on the key."""


NOT_A_NUMBER = "This could not be read as a number. Type one like 1.25, -0.3, 3/8 or 2.5e-4."

_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑‒―﹣➖", "-")
    | dict.fromkeys("×·⋅∙∗", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("[{", "(")
    | dict.fromkeys("]}", ")")
    | dict.fromkeys("٫。", ".")
    | {"’": "'", "π": " pi ", "≤": "<=", "⩽": "<=", "≥": ">=", "≈": "=", "≃": "=", "~": "="}
)
_SUPERSCRIPTS = re.compile("[⁺⁻]?[⁰¹²³⁴-⁹]+")
_RAISED_POINT = re.compile(r"(?<![\d.,])\d+·\d+(?![\d.,^])")
_VULGAR_FRACTION = re.compile("[¼-¾⅐-⅞]")

_DIGITS = r"(?:\d{1,3}(?:[ ']\d{3})+(?![\d])[\d.,]*|[.,]?\d[\d.,]*)"
_PLAIN = re.compile(
    rf"([+-]?) ?({_DIGITS})(?: ?e ?([+-]? ?\d+)| ?[*x] ?10 ?(?:\^|\*\*) ?\(?([+-]?\d+)\)?)?"
)
_TOKEN = re.compile(rf" ?(?:({_DIGITS})(?:e([+-]?\d+))?|([a-z]+)|(\*\*|[-+*/^()√]))")
_WORDS = {"ln": "log", "√": "sqrt", "^": "**", "x": "*", "e": repr(math.e), "pi": "pi"}


def normalised(text: str) -> str:
    """Lower case, with ASCII digits and signs, single spaces and nothing invisible."""
    # Compatibility folding would turn 10⁻⁴ into 10-4, and 1½ into 11/2.
    text = _SUPERSCRIPTS.sub(lambda power: f"^{power[0]} ", text)
    text = _VULGAR_FRACTION.sub(lambda fraction: f" {fraction[0]}", text)
    text = _with_raised_point(unicodedata.normalize("NFKC", text)).translate(_SIGNS).lower()
    if not text.isascii():
        visible = (c for c in text if unicodedata.category(c) != "Cf")
        text = "".join(str(unicodedata.decimal(c, c)) for c in visible)
    return " ".join(text.split())


def _with_raised_point(text: str) -> str:
    """British print has 1·85 for 1.85, but in a calculation the dot may mean times."""
    if not _RAISED_POINT.search(text):
        return text
    if re.search(r"[/*(^]", text) or text.count("·") > 1:
        raise Unreadable("A raised dot could be a decimal point or a product. Type . or * for it.")
    return text.replace("·", ".")


def plain_number(text: str) -> Decimal | None:
    """The number with the digits that were typed, or None if the text is anything more."""
    if not (match := _PLAIN.fullmatch(text)):
        return None
    sign, digits, exponent, power_of_ten = match.groups()
    return _decimal(sign, digits, exponent or power_of_ten)


def arithmetic(text: str) -> Formula:
    """A calculation on numbers alone, such as `sqrt(0.4*0.6/100)`."""
    try:
        return formula.parse(" ".join(_tokens(text)), CALCULATOR)
    except FormulaError:
        raise Unreadable(NOT_A_NUMBER) from None


def _tokens(text: str) -> Iterator[str]:
    """Python's tokens for the text, with a * wherever a product is only implied."""
    words = list(_words(text))
    for index, word in enumerate(words):
        before = words[index - 1] if index else "("
        starts_a_value = word == "(" or word[0].isalpha() or (before == ")" and word[0].isdigit())
        if _ends_a_value(before) and starts_a_value:
            if _operator_before(words, index) in ("/", "**", *CALCULATOR):
                raise Unreadable("This could be read in two ways. Add brackets or a * sign.")
            yield "*"
        yield from ("(", word, ")") if before in CALCULATOR and index and word != "(" else (word,)


def _ends_a_value(word: str) -> bool:
    return word == ")" or (word[0].isalnum() and word not in CALCULATOR)


def _operator_before(words: list[str], end: int) -> str:
    """What comes before the factor that ends at `end`: the / of 1/2(3), or the ^ of e^-2(3)."""
    depth, start = 0, end
    while start and (start == end or depth):
        start -= 1
        depth += {")": 1, "(": -1}.get(words[start], 0)
    if start and words[start] == "(" and words[start - 1] in CALCULATOR:
        start -= 1
    if start > 1 and words[start - 1] == "-" and words[start - 2] in ("/", "**"):
        start -= 1
    return words[start - 1] if start else ""


def _words(text: str) -> Iterator[str]:
    position = 0
    while position < len(text):
        if not (match := _TOKEN.match(text, position)):
            raise Unreadable(NOT_A_NUMBER)
        position = match.end()
        digits, exponent, word, sign = match.groups()
        if digits:
            yield repr(float(_decimal("", digits, exponent)))
        elif sign or word in _WORDS or word in CALCULATOR:
            yield _WORDS.get(word or sign, word or sign)
        else:
            raise Unreadable(f"“{word}” could not be read. Leave out any words and units.")


def _decimal(sign: str, digits: str, exponent: str | None) -> Decimal:
    power = int((exponent or "0").replace(" ", ""))
    if abs(power) <= 999:
        number = Decimal(f"{sign}{_without_separators(digits)}e{power}")
        if abs(number.adjusted()) < 300:
            return number
    raise Unreadable("This number is too large or too small to be an answer.")


def _without_separators(digits: str) -> str:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        decimal, thousands = digits.replace(",", "."), digits.replace(",", "")
        raise Unreadable(f"{digits} could mean {decimal} or {thousands}. Type the one you mean.")

    digits = digits.replace(" ", "").replace("'", "")
    if re.fullmatch(r"\d*[.,]?\d*", digits):
        return digits.replace(",", ".")
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?", digits):
        return digits.replace(",", "")
    if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+(,\d*)?", digits):
        return digits.replace(".", "").replace(",", ".")
    raise Unreadable(NOT_A_NUMBER)
