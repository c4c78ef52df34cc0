"""Exports variants as an LMS's own questions: Moodle XML, or QTI for Canvas."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from quizapp.engine.problem import ProblemError
from quizapp.exchange.questions import moodle, qti
from quizapp.exchange.questions.question import Source


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    media_type: str
    write: Callable[[str, Sequence[Source], int, int, bool], bytes]
    losses: Callable[[Sequence[Source]], Iterable[str]]  # what it cannot carry, in sentences

    def export(
        self,
        title: str,
        sources: Sequence[Source],
        variants: int,
        seed: int,
        *,
        on_every_core: bool = False,
    ) -> bytes:
        """The file, with this many variants of each problem."""
        if not any(source.steps for source in sources):
            raise ProblemError("there is no question to export")
        return self.write(title, sources, variants, seed, on_every_core)


FORMATS = {
    "moodle": Format("Moodle", ".xml", "application/xml", moodle.write, moodle.losses),
    "qti": Format("Canvas", ".zip", "application/zip", qti.write, qti.losses),
}

__all__ = ["FORMATS", "Format", "Source"]
