"""Strategies that damage good inputs, as a random text seldom gets past a parser's first check."""

import io
import re
import zipfile

from hypothesis import strategies as st

NUMBERS = [
    *("0", "-0", "1", "-1", "2", "0.5", "1e-320", "1e-17", "1e9", "1e15", "1e299", "-1e299"),
    *("1e308", "1e999", "nan", "inf", "1,234", "1.234,5", "1 000", "٣", "²", "½", "9" * 5000),
]
CHARACTERS = [
    *" \t\r\n\0\x0b\x1c\x85\xa0\u2028\u200b\u202e\ufeff\u0301\U0001f600İßﬁ",
    *"\"'`\\$%{}[]()<>,;:|.=#@&*^_~/+-",
]
_TOKEN = re.compile(r"\w+(?:\.\d+)?|[\s\S]")
_REPEATS = st.sampled_from([2, 3, 30, 300, 3000, 30_000])


def phrases(words, most=12):
    return st.lists(st.sampled_from(words), max_size=most).map("".join)


def damaged(texts, words, longest):
    """One of the texts, with a few of its tokens or lines dropped, changed or repeated."""
    split = [_TOKEN.findall(text) for text in texts]
    inserts = st.one_of(*map(st.sampled_from, (words, NUMBERS, CHARACTERS)))

    @st.composite
    def edited(draw):
        tokens = list(split[draw(st.integers(0, len(split) - 1))])
        rng = draw(st.randoms(use_true_random=True))  # Hypothesis would favour the first line
        for _ in range(draw(st.integers(1, 3))):
            at = rng.randrange(len(tokens) + 1)
            span = slice(at, at + rng.choice([0, 1, 1, 1, 2, 4, 20]))
            match rng.choice(["drop", "put", "put", "copy", "number", "repeat", "flood", "line"]):
                case "drop":
                    del tokens[span]
                case "put":
                    tokens[span] = [draw(inserts)]
                case "copy":
                    tokens[span] = rng.choice(split)[rng.randrange(len(tokens) + 1) :][:3]
                case "number":
                    if places := [n for n, token in enumerate(tokens) if token[:1].isdigit()]:
                        tokens[rng.choice(places)] = draw(st.sampled_from(NUMBERS))
                case "repeat":
                    tokens[span] = [("".join(tokens[span])[:100] * draw(_REPEATS))[:longest]]
                case "flood":
                    tokens.insert(at, (draw(inserts) * draw(_REPEATS))[:longest])
                case "line":
                    lines = "".join(tokens).splitlines(keepends=True) or [""]
                    lines[rng.randrange(len(lines))] = rng.choice(["", rng.choice(lines)])
                    tokens = _TOKEN.findall("".join(lines))
        return "".join(tokens)

    return edited()


def tables(headings, cells):
    """Very wide, very long or both. A # in a cell stands for the number of its row."""

    def table(heads, width, row, length, delimiter):
        top = delimiter.join(heads + heads[-1:] * width)
        lines = (delimiter.join(row).replace("#", str(number)) for number in range(length))
        return "\n".join([top, *lines])

    return st.builds(
        table,
        st.sampled_from(headings).map(lambda line: line.split(",")),
        st.sampled_from([0, 190, 30_000]),
        st.lists(st.sampled_from(cells), min_size=1, max_size=3),
        st.sampled_from([5, 9000]),
        st.sampled_from(",;\t"),
    )


def files(texts):
    """The texts in the encodings that spreadsheets save, now and then cut short."""
    encodings = st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
    ends = st.sampled_from([None] * 6 + [-1, 3])
    return st.builds(
        lambda text, how, end: text.encode(how, "replace")[:end], texts, encodings, ends
    )


def workbooks(content):
    """The workbook with one of its parts damaged."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    words = ["<row>", "</row>", "<c/>", ' r="XFD1048576"', ' t="d"', ' t="e"', "_x0000_", "&#10;"]

    def packed(changes):
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in (parts | changes).items():
                archive.writestr(name, text)
        return file.getvalue()

    return st.one_of(
        st.fixed_dictionaries({name: damaged([text], words, 100_000)}).map(packed)
        for name, text in parts.items()
        if re.search("sheet|Strings|styles|workbook", name)
    )
