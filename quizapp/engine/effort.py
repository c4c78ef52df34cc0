"""Counts the work that a problem causes, so that no file can hold a worker for long.

Work is counted in operations of about 0.1 µs, and never timed, so a file that is accepted on one
machine is accepted on all.
"""

from collections.abc import Callable
from contextvars import Context, ContextVar
from functools import wraps
from typing import ParamSpec, Self, TypeVar

import numpy as np

from quizapp.errors import QuizappError

MAX_WORK = 10_000_000  # for one job, such as drawing a variant or marking it
_OVERHEAD = 2000  # of any job

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class ProblemError(QuizappError):
    """A problem's file, or the givens supplied for it, cannot be used."""


class TooMuchWork(ProblemError):
    """An allowance has run out."""


class Allowance:
    """The work that a block may do. What it does also counts against any allowance around it.

    It also silences numpy, since whoever evaluates a formula looks at whether its value is finite.
    """

    __slots__ = ("_outer", "_quiet", "_start", "_token", "job", "left")

    def __init__(self, job: str, most: float = MAX_WORK) -> None:
        self.job, self.left = job, most

    def __enter__(self) -> Self:
        self._outer = outer = _current.get()
        if outer and outer.left < self.left:
            self.job, self.left = outer.job, outer.left
        self._start, self._token = self.left, _current.set(self)
        self._quiet = np.errstate(all="ignore")
        self._quiet.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._quiet.__exit__(None, None, None)
        _current.reset(self._token)
        if self._outer:
            self._outer.left -= self.spent + _OVERHEAD

    @property
    def spent(self) -> float:
        return self._start - self.left


_current: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


def spend(operations: float) -> bool:
    """Call this before doing the work. False if there is no allowance to spend from."""
    allowance = _current.get()
    if allowance is None:
        return False
    allowance.left -= operations
    if allowance.left < 0:
        raise TooMuchWork(
            f"too much work to {allowance.job}; use less data, or fewer or simpler formulas"
        )
    return True


def prepaid(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Counts nothing inside a function whose callers have already been charged for it."""
    return lambda *arguments, **named: Context().run(function, *arguments, **named)


def limited(job: str) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Gives each call an allowance. A value that makes no sense on the way is the file's fault."""

    def limit(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @wraps(function)
        def within(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
            try:
                with Allowance(job):
                    return function(*arguments, **named)
            except (ArithmeticError, ValueError, TypeError, IndexError, RecursionError) as error:
                raise ProblemError(f"cannot {job} ({error})") from error

        return within

    return limit
