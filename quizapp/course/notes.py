"""Tidies the notes of a few lines that students and staff write to each other."""

from quizapp.course.refusals import Refused

MAX_NOTE = 2000


def read_note(typed: str, field: str, *, required: bool = True) -> str:
    text = "\n".join(typed.strip().splitlines()).replace("\0", "\N{REPLACEMENT CHARACTER}")
    if len(text) > MAX_NOTE:
        raise Refused(f"This has {len(text):,} characters: use at most {MAX_NOTE:,}.", field)
    if required and not text:
        raise Refused("Fill this in.", field)
    return text
