"""Tidies the short texts that people type: names, titles and ids."""

import unicodedata

from quizapp.course.refusals import Refused

MAX_LENGTH = 120


def tidy(typed: str, field: str, *, required: bool = True) -> str:
    """One line of text with single spaces, or a refusal that names `field`."""
    text = " ".join(typed.split())
    if len(text) > MAX_LENGTH:
        raise Refused(f"This is too long: use at most {MAX_LENGTH} characters.", field)
    if required and not text:
        raise Refused("Fill this in.", field)
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise Refused("This holds a hidden control character. Type it afresh.", field)
    return unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    """The same for two texts that differ only in letter case, width or spaces."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def alphabetical(text: str) -> str:
    """A sort key that puts Émile among the Es, whatever the database's collation."""
    if text.isascii():  # most names, and every staff page sorts the whole class
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
