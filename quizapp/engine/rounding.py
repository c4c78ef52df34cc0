"""How precisely a step is asked, and how numbers are rounded and printed."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal

_WIDE = Context(prec=700, rounding=ROUND_HALF_UP)  # holds any float to any number of places
_TIE = (
    1e-7  # this near to a half, in units of the last digit, is a tie: 2.675 is stored as 2.67499…
)


@dataclass(frozen=True, slots=True)
class Precision:
    """A number of decimal places or, where `significant`, of significant figures."""

    digits: int
    significant: bool = False

    def places(self, value: float) -> int:
        """The decimal places that this precision keeps of `value`."""
        if self.significant and value:
            return min(self.digits - 1 - math.floor(math.log10(abs(value))), 300)
        return self.digits

    def unit(self, value: float) -> float:
        """One in the last digit kept."""
        return 10.0 ** -(self.places(value) if self.significant else self.digits)

    def show(self, value: float, extra: int = 0) -> str:
        """`value` rounded half up, with `extra` more digits than asked."""
        rounded = _decimal(value, self.places(value) + extra)
        if self.significant:  # 9.996 has become 10.00, which has a figure too many
            rounded = _decimal(float(rounded), self.places(float(rounded)) + extra)
        return _text(rounded)

    def __str__(self) -> str:
        noun = "significant figure" if self.significant else "decimal place"
        return f"{self.digits} {noun}{'' if self.digits == 1 else 's'}"


WORKING = Precision(4, significant=True)  # the least that a student keeps of an unasked step


def nearest(value: float, places: int) -> tuple[float, ...]:
    """`value` rounded to `places`: one number, or both neighbours on a tie."""
    scale = 10.0**places
    scaled = value * scale
    if not -1e15 < scaled < 1e15:
        return (value,)
    below = math.floor(scaled)
    above_half = scaled - below - 0.5
    if -_TIE < above_half < _TIE:
        return below / scale, (below + 1) / scale
    return ((below + (above_half > 0)) / scale,)


def tidy(value: float) -> float:
    """`value` without binary noise or a negative zero, so that 0.1 + 0.2 is 0.3."""
    return float(f"{value:.12g}") + 0.0


def show(value: float) -> str:
    """`value` in full, as a person would write it: 12, 0.00003, 4.1e-18."""
    text = f"{value + 0.0:.14g}"
    return _text(Decimal(text)) if "e" in text else text


def show_all(values: Iterable[float]) -> list[str]:
    """Data in full, padded to one number of decimal places: 5.0, 5.1, 5.3."""
    texts = [f"{value + 0.0:.14g}" for value in values]
    if any("e" in text for text in texts):
        return [show(float(text)) for text in texts]
    places = max(len(text.partition(".")[2]) for text in texts)
    return [f"{float(text):.{places}f}" for text in texts]


def _decimal(value: float, places: int) -> Decimal:
    return Decimal(f"{value:.14g}").quantize(Decimal(1).scaleb(-places), context=_WIDE)


def _text(number: Decimal) -> str:
    if not number:
        return f"{abs(number):f}"
    return f"{number:f}" if -7 < number.adjusted() < 15 else f"{number:e}".replace("+", "")
