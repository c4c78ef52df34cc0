"""Writes an export's problems one after another, or on every core."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from quizapp.exchange.questions.question import Source

Written = TypeVar("Written")

_inherited: list[Callable[[int], Any]] = []  # in a forked process, what it is to do


def each_written(
    write: Callable[[Source, int], Written], sources: Sequence[Source], on_every_core: bool
) -> list[Written]:
    """`write` is given each source and its place, counting from 1."""

    def at(place: int) -> Written:
        return write(sources[place - 1], place)

    places = range(1, len(sources) + 1)
    workers = min(os.cpu_count() or 1, len(sources))
    # A parsed problem cannot be pickled, so it is inherited, and only Linux forks safely.
    if not (on_every_core and workers > 1 and sys.platform == "linux"):
        return [at(place) for place in places]
    fork = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(workers, fork, _inherit, (at,)) as pool:
        return [*pool.map(_do, places)]


def _inherit(job: Callable[[int], Any]) -> None:
    _inherited.append(job)


def _do(place: int) -> Any:
    return _inherited[0](place)
