"""The few lines of R and of Python that reproduce a solution from the student's own numbers.

They are translated from the formulas. Of a problem's text only its names reach the code.
"""

from dataclasses import dataclass
from functools import lru_cache

from quizapp.engine.code.case import Case, case_of
from quizapp.engine.code.program import program_for
from quizapp.engine.code.python import Python
from quizapp.engine.code.r import R
from quizapp.engine.code.writer import Writer
from quizapp.engine.effort import Allowance, ProblemError
from quizapp.engine.formula import FormulaError
from quizapp.engine.variant import Variant


@dataclass(frozen=True)
class Script:
    language: str
    text: str


def scripts(variant: Variant) -> tuple[Script, ...]:
    """One for each language, or none where nothing is computed."""
    try:
        with Allowance("write the code"):
            writers = _writers(case_of(variant))
    except (ProblemError, FormulaError):  # too large to translate; the solution is still shown
        return ()
    return tuple(Script(writer.language, writer.script(variant.values)) for writer in writers)


@lru_cache(256)
def _writers(case: Case) -> tuple[Writer, ...]:
    program = program_for(case)
    return (R(program), Python(program)) if program.results else ()
