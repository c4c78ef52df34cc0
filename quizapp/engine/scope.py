"""The names that a problem file has defined so far, as it is read from top to bottom."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from quizapp.engine import functions, prose
from quizapp.engine.formula import Formula, did_you_mean
from quizapp.engine.problem import ProblemError
from quizapp.errors import QuizappError

_LONGEST_MESSAGE = 800


@contextmanager
def at(place: str) -> Iterator[None]:
    """Starts the message of any error with the place in the file."""
    try:
        yield
    except QuizappError as error:
        message = str(error)
        if len(message) > _LONGEST_MESSAGE:  # it quotes something huge, and its advice comes last
            message = f"{message[:200]}…{message[-300:]}"
        raise ProblemError(f"{place}: {message}") from None


class Scope:
    def __init__(self, later: Collection[str]) -> None:
        self.later = later  # every name that the file will define
        self.defined: set[str] = set()
        self.givens: set[str] = set()  # with the fields of stories: all that a student is shown
        self.numbers: set[str] = set()  # those, and the steps that come to a number
        self.used: set[str] = set()  # by anything but a given

    def define(self, name: str, *kinds: set[str]) -> None:
        if name in self.defined:
            raise ProblemError(f"the name `{name}` is already in use; choose another")
        for names in (self.defined, *kinds):
            names.add(name)

    def check(self, names: Collection[str], allowed: Collection[str]) -> None:
        for name in sorted(set(names).difference(allowed)):
            if name in self.defined:
                raise ProblemError(f"`{name}` cannot be used here")
            if name in self.later:
                raise ProblemError(f"`{name}` is not known yet at this point; define it earlier")
            raise ProblemError(f"there is no `{name}`{did_you_mean(name, allowed)}")

    def formula(self, source: str, allowed: Collection[str]) -> Formula:
        parsed = functions.certain(source)
        self.check(parsed.names, allowed)
        self.used |= parsed.names
        return parsed

    def text(self, text: str, place: str, allowed: Collection[str]) -> str:
        with at(place):
            if re.search(r"[\a\b\f\v\r]|\t[a-z]", text):
                raise ProblemError("a backslash was lost; put LaTeX in 'single quotes'")
            names = prose.names(text)
            self.check(names, allowed)
            self.used |= names
        return text.strip()
