"""Reads a roster that is a list of addresses, as pasted from a mail program."""

import re

from quizapp.course.refusals import Refused

_ADDRESS = re.compile(r"""<([^<>]{0,300})>|(?<![^\s,;])([^\s,;<>"]{1,200}@[^\s,;<>"]{1,200})""")
_QUOTED_OR_ADDRESS = re.compile(rf'"[^"]{{0,300}}"|{_ADDRESS.pattern}')
_FIELD = re.compile(r"^\s*(to|cc|bcc):", re.IGNORECASE)


def is_address_list(text: str) -> bool:
    """A table starts with a header or a title. This starts with an address."""
    line = text.strip().splitlines()[0][:1000]
    if re.search(r"<[^<>]*@[^<>]*>", line):
        return True
    words = re.findall(r"[^\s,;]+", _FIELD.sub("", line))
    return bool(words) and all("@" in word for word in words[:20])


def addresses(text: str) -> list[tuple[int, dict[str, str]]]:
    """Each address with its line's number, and the name that stands before it.

    A parser of mail headers would take the unquoted `Berg, Pieter <…>` for two people.
    """
    found = []
    for number, line in enumerate(text.splitlines(), 1):
        line, end = _FIELD.sub("", line), 0
        for match in _QUOTED_OR_ADDRESS.finditer(line):
            if address := match[1] or match[2]:
                name = line[end : match.start()].strip(" \t\xa0,;")
                if ";" in name:
                    raise _no_address(number, name.partition(";")[0])
                name = re.sub(r"""^(["'])(.*)\1$""", r"\2", name)
                found.append((number, {"name": "" if "@" in name else name, "email": address}))
                end = match.end()
        if rest := line[end:].strip(' \t\xa0,;."'):
            raise _no_address(number, rest)
    return found


def _no_address(number: int, text: str) -> Refused:
    return Refused(
        f"Row {number}: “{text[:60]}” has no email address after it. "
        "Write each student as Name <address>, or start with a header row."
    )
