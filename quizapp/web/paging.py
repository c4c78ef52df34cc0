"""One page of a long list of students."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Generic, TypeVar

from flask import request

PAGE_SIZE = 100

Row = TypeVar("Row")


@dataclass(frozen=True)
class Paged(Generic[Row]):
    rows: Sequence[Row]
    number: int
    last: int


def paged(rows: Sequence[Row]) -> Paged[Row]:
    """The page that the request asks for, or the nearest that there is."""
    last = max(ceil(len(rows) / PAGE_SIZE), 1)
    number = min(max(request.args.get("page", 1, type=int), 1), last)
    return Paged(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], number, last)
