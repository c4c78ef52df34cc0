"""Reads numbers as people type them, on any keyboard and in any locale."""

import re
import unicodedata
from decimal import Decimal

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

DIGITS = r"(?:\d{1,3}(?:[ ']\d{3})+(?![\d])[\d.,]*|[.,]?\d[\d.,]*)"
_PLAIN = re.compile(
    rf"([+-]?) ?({DIGITS})(?: ?e ?([+-]? ?\d+)| ?[*x] ?10 ?(?:\^|\*\*) ?\(?([+-]?\d+)\)?)?"
)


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
    return decimal(sign, digits, exponent or power_of_ten)


def decimal(sign: str, digits: str, exponent: str | None) -> Decimal:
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
