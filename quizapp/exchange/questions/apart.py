"""Exports in a child process, so that seconds of arithmetic hold up no student's page."""

import json
import subprocess
import sys
from collections.abc import Sequence

from quizapp.course.refusals import Refused
from quizapp.engine.problem_file import parse
from quizapp.errors import QuizappError
from quizapp.exchange.child import child_command, child_environment
from quizapp.exchange.questions import FORMATS, Source

SECONDS = 50  # a proxy commonly gives up at 60
_REFUSED = 3  # the child's exit status when its output is a message

File = tuple[str, str]  # a problem's whole text, and its id


def export_apart(
    format: str,
    title: str,
    sources: Sequence[Source],
    files: Sequence[File],
    variants: int,
    seed: int,
) -> bytes:
    """A parsed problem cannot be sent, so the child reads each source's file for itself."""
    described = [
        [*file, source.points, dict(source.pinned), source.voided]
        for source, file in zip(sources, files, strict=True)
    ]
    job = json.dumps([format, title, described, variants, seed]).encode()
    try:
        child = subprocess.run(
            child_command(__name__),
            input=job,
            stdout=subprocess.PIPE,
            timeout=SECONDS,
            env=child_environment(),
        )
    except subprocess.TimeoutExpired:
        raise Refused(f"This took over {SECONDS} seconds. Ask for fewer.", "variants") from None
    if child.returncode == _REFUSED:
        raise Refused(f"This cannot be exported: {child.stdout.decode()}.")
    child.check_returncode()
    return child.stdout


def _child() -> None:
    format, title, described, variants, seed = json.load(sys.stdin.buffer)
    try:
        sources = [
            Source(parse(text, id), points, pinned, tuple(voided))
            for text, id, points, pinned, voided in described
        ]
        sys.stdout.buffer.write(FORMATS[format].export(title, sources, variants, seed))
    except QuizappError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(_REFUSED)


if __name__ == "__main__":
    _child()
