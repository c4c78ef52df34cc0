"""Reads what a student typed into a step's box. Unreadable is not wrong."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from string import ascii_uppercase

from quizapp.engine import typed
from quizapp.engine.algebra import as_typed
from quizapp.engine.expressions import expression
from quizapp.engine.formula import Formula, FormulaError
from quizapp.engine.problem import Kind, Step
from quizapp.engine.rounding import show
from quizapp.engine.typed import Unreadable

MAX_LENGTH = 200
MAX_WRITTEN_LENGTH = 5000
LOOSEST_BOUND = 0.001  # a smaller probability may be given as "<0.001"

_DECISIONS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}
_ORDINARY = re.compile(r"-?[0-9]+(\.[0-9]+)?")  # most answers, which need no cleaning
_LABEL = re.compile(r".*(?<![<>!])=|[^\d:<>]+:|[^\d<>]+(?=<)")  # p = , p-value: , p <


@dataclass(frozen=True, slots=True)
class Answer:
    value: float
    read_as: str
    digits: Decimal | None = None  # as typed, unless it was a calculation
    is_bound: bool = False  # "less than `value`"
    formula: Formula | None = None  # in place of a value

    @property
    def places(self) -> int | None:
        return None if self.digits is None else -int(self.digits.as_tuple().exponent)

    @property
    def figures(self) -> int:
        """The significant figures typed, trailing zeros aside."""
        return len(self.digits.normalize().as_tuple().digits) if self.digits else 0


def max_length(step: Step) -> int:
    return MAX_WRITTEN_LENGTH if step.kind is Kind.WRITTEN else MAX_LENGTH


def read(step: Step, text: str, unit: str = "") -> Answer | None:
    """The answer, or None for a blank. Raises Unreadable where the student must be asked again."""
    if len(text) > (most := max_length(step)):
        raise Unreadable(f"This is too long: an answer may have at most {most:,} characters.")
    if step.kind is Kind.WRITTEN:
        return Answer(0.0, "") if text.strip() else None
    if step.kind is Kind.NUMBER and _ORDINARY.fullmatch(text):
        return _exactly(Decimal(text))
    if not (text := typed.normalised(text)):
        return None
    text = text.removesuffix(".")

    if step.kind is Kind.DECISION:
        if text not in _DECISIONS:
            raise Unreadable("Answer yes or no.")
        return Answer(_DECISIONS[text], "yes" if _DECISIONS[text] else "no")

    if step.options:
        return _letters(step, text)
    if step.kind is Kind.FORMULA:
        return _formula(text.rpartition("=")[2].strip(), step.variables)

    if label := _LABEL.match(text):
        text = text[label.end() :].strip()
    if unit:
        text = text.removesuffix(typed.normalised(unit)).strip()
    if "<" in text or ">" in text:
        return _bound(step, text)

    answer = number(text)
    if step.kind is Kind.WHOLE and abs(answer.value - round(answer.value)) > 1e-9:
        raise Unreadable("This answer must be a whole number.")
    return answer


def out_of_range(step: Step, answer: Answer) -> Unreadable:
    """Asks again for a value that the quantity cannot take, naming a likely cause."""
    cause = step.too_high if answer.value >= step.range.high else step.too_low
    if step.is_probability and 2 < answer.value <= 100:
        cause = f"If you mean a percentage, type {answer.read_as}%."
    message = f"This must be {step.range}, so it cannot be {answer.read_as}. {cause}"
    return Unreadable(message.strip())


def _letters(step: Step, text: str) -> Answer:
    """Options by letter, in any case and order: `b`, `(B)`, `c, a`, `A and C`."""
    letters = sorted(set(re.sub(r"\band\b|[ ,;&+()]", "", text).upper()))
    offered = ascii_uppercase[: step.show]
    if not letters or not set(letters) <= set(offered):
        raise Unreadable(f"Answer with letters from A to {offered[-1]}.")
    if step.kind is Kind.CHOICE and len(letters) > 1:
        raise Unreadable("Choose just one option.")
    return Answer(0.0, ", ".join(letters))


@lru_cache(maxsize=256)
def _formula(text: str, variables: tuple[str, ...]) -> Answer:
    parsed = expression(text, variables)
    return Answer(0.0, re.sub(r"\.0\b", "", as_typed(parsed.tree)), formula=parsed)


def _exactly(digits: Decimal) -> Answer:
    return Answer(float(digits) + 0.0, show(float(digits)), digits)


def number(text: str) -> Answer:
    """A number, a percentage or a calculation, from text that has been normalised."""
    percent = text.endswith("%")
    text = text.removesuffix("%").strip()

    if (digits := typed.plain_number(text)) is not None:
        return _exactly(digits.scaleb(-2) if percent else digits)

    try:
        value = expression(text)({})
    except FormulaError:
        value = None
    if not isinstance(value, float) or abs(value) >= 1e300:
        raise Unreadable("This calculation has no value that could be an answer.")
    value = value / 100 if percent else value + 0.0
    return Answer(value, show(float(f"{value:.8g}")))


def _bound(step: Step, text: str) -> Answer:
    if not step.is_probability:
        raise Unreadable("Give the value itself, not a bound.")
    if text.startswith("<"):
        bound = number(text.removeprefix("<").removeprefix("=").strip())
        if 0 < bound.value <= LOOSEST_BOUND:
            return Answer(bound.value, f"less than {bound.read_as}", is_bound=True)
    raise Unreadable(
        f"Give the value itself. The only bound accepted is <{LOOSEST_BOUND}, or a smaller one."
    )
