"""Points, kept as whole hundredths so that every page and export adds up to the same total."""

import re
from decimal import Decimal
from typing import TypeVar

from sqlalchemy import ColumnElement

from quizapp.course.refusals import Refused

FULL_SCORE = 1_000_000  # a score from 0 to 1 is stored in millionths
MAX_POINTS = 1000

Whole = TypeVar("Whole", int, ColumnElement[int])


def earned(hundredths: Whole, score: Whole) -> Whole:
    """The hundredths of a point that a score earns, rounded half up, in Python or in SQL."""
    return (hundredths * score + FULL_SCORE // 2) // FULL_SCORE


def as_points(hundredths: int) -> Decimal:
    """Prints with no trailing zeros: 10, 7.5, 6.67."""
    return Decimal(hundredths) / 100


def read_points(typed: str, field: str) -> Decimal:
    text = typed.strip().replace(",", ".")
    if not re.fullmatch(r"\d{1,4}(\.\d{0,2})?|\.\d{1,2}", text) or not (
        0 < Decimal(text) <= MAX_POINTS
    ):
        raise Refused(f"Give from 0.01 to {MAX_POINTS} points, to two decimals at most.", field)
    return Decimal(text)
