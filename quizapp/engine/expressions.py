"""Reads a typed calculation or formula, such as `sqrt(0.4*0.6/100)` or `nθ(1-θ)`."""

import math
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from quizapp.engine import formula
from quizapp.engine.formula import Formula, FormulaError
from quizapp.engine.functions import CALCULATOR
from quizapp.engine.typed import DIGITS, NOT_A_NUMBER, Unreadable, decimal

_WORDS = {"ln": "log", "√": "sqrt", "^": "**", "x": "*", "e": repr(math.e), "pi": "pi"}
_SIGNS = {sign: sign for sign in ("**", "*", "/", "+", "-", "(", ")")}
_SPELT_OUT = str.maketrans(
    {"α": "alpha", "β": "beta", "θ": "theta", "ϑ": "theta", "λ": "lam", "μ": "mu", "σ": "sigma"}
    | {"τ": "tau", "ȳ": "ybar", "\N{COMBINING MACRON}": "bar", "_": "", "\\": ""}
)


@lru_cache(maxsize=32)  # an answer is read as it is typed, when it is marked and when it is shown
def expression(text: str, variables: tuple[str, ...] = ()) -> Formula:
    """The normalised text as a formula that sees these variables, and no other name."""
    text = text.translate(_SPELT_OUT).replace("lambda", "lam") if variables else text
    try:
        parsed = formula.parse(" ".join(_tokens(list(_words(text, variables)))), CALCULATOR)
        if parsed.names <= set(variables):  # a bare `sqrt` is a name too
            return parsed
    except FormulaError:
        pass
    unfinished = "This could not be read as a formula. Check its brackets and signs."
    raise Unreadable(unfinished if variables else NOT_A_NUMBER)


@lru_cache(maxsize=256)
def _vocabulary(variables: tuple[str, ...]) -> tuple[re.Pattern[str], Mapping[str, str]]:
    meanings = _SIGNS | _WORDS | {name: name for name in CALCULATOR}
    meanings |= {name.lower().replace("_", ""): name for name in variables}
    if variables and "x" not in variables:
        del meanings["x"]  # in algebra it is likelier a stray variable than a times sign
    longest_first = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))
    return re.compile(rf" ?(?:({DIGITS})(?:e([+-]?\d+))?|({longest_first}))"), meanings


def _words(text: str, variables: tuple[str, ...]) -> Iterator[str]:
    pattern, meanings = _vocabulary(variables)
    position = 0
    while position < len(text):
        if not (match := pattern.match(text, position)):
            if variables:
                raise Unreadable(f"Write this with numbers and {', '.join(variables)} alone.")
            words = " Leave out any words and units." * bool(re.search("[a-z]{2}", text))
            raise Unreadable(NOT_A_NUMBER + words)
        position = match.end()
        digits, exponent, word = match.groups()
        yield repr(float(decimal("", digits, exponent))) if digits else meanings[word]


def _tokens(words: list[str]) -> Iterator[str]:
    """Python's tokens, with a * wherever a product is only implied."""
    for index, word in enumerate(words):
        before = words[index - 1] if index else "("
        is_e_to_a_power = word == _WORDS["e"] and words[index + 1 : index + 2] == ["**"]
        starts_a_value = word == "(" or word[0].isalpha() or is_e_to_a_power
        if _ends_a_value(before) and (starts_a_value or (before == ")" and word[0].isdigit())):
            if _is_ambiguous(words, index):
                raise Unreadable("This could be read in two ways. Add brackets or a * sign.")
            yield "*"
        yield from ("(", word, ")") if before in CALCULATOR and word != "(" else (word,)


def _ends_a_value(word: str) -> bool:
    return word == ")" or (word[0].isalnum() and word not in CALCULATOR)


def _is_ambiguous(words: list[str], end: int) -> bool:
    """Whether the product implied at `end` may be meant to bind tightly: 1/2n, e^-2n, ln 2n."""
    start = _factor_start(words, end)
    if start > 1 and words[start - 1] == "**" and words[start][0].isdigit():
        is_polynomial = words[start - 2] != _WORDS["e"]  # as in θ^2(1 − θ)
        return not is_polynomial or _is_ambiguous(words, start - 1)
    if start > 1 and words[start - 1] == "-" and words[start - 2] in ("/", "**"):
        return True
    if start and words[start - 1] == "**" and words[start] == "(":
        return _is_ambiguous(words, start - 1)
    return start > 0 and words[start - 1] in ("/", "**", *CALCULATOR)


def _factor_start(words: list[str], end: int) -> int:
    depth, start = 0, end
    while start and (start == end or depth):
        start -= 1
        depth += {")": 1, "(": -1}.get(words[start], 0)
    return start - bool(start and words[start] == "(" and words[start - 1] in CALCULATOR)
