"""Runs typst. Its source is the fixed files beside this one, and all else reaches it as JSON."""

import io
import json
import re
from collections.abc import Sequence
from importlib.resources import files
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from typing import Final

from quizapp.errors import QuizappError
from quizapp.exchange.paper.papers import PageSize, Paper, Pdfs, Progress

# Typst holds a whole document in memory, so a long run is set in batches and then joined.
PROBLEMS_IN_A_BATCH = 25

# Under this standard, a character that no font has is an error and not a silent gap.
_STRICT: Final = "a-2b"
_BOOKLETS = ("papers", "keys", "solutions")


def require_typesetter() -> None:
    if not (find_spec("typst") and find_spec("pypdf")):
        raise QuizappError('PDF needs the `pdf` extra: pip install ".[pdf]" in the clone')


def typeset(
    title: str,
    papers: Sequence[Paper],
    *,
    subtitle: str = "",
    size: PageSize = PageSize.A4,
    progress: Progress = lambda done, total: None,
) -> Pdfs:
    """The papers, keys, solutions and tables. The texts given here are plain, not Markdown."""
    require_typesetter()
    import pypdf
    import typst

    from quizapp.exchange.paper import booklets

    if not papers or not all(paper.problems for paper in papers):
        raise QuizappError("There is nothing to typeset: a paper needs at least one problem.")

    front = booklets.front(title, subtitle, size)
    joined = {booklet: pypdf.PdfWriter() for booklet in (*_BOOKLETS, "tables")}
    each = max(PROBLEMS_IN_A_BATCH // len(papers[0].problems), 1)
    done, total = 0, len(papers) * len(_BOOKLETS)
    progress(done, total)

    with TemporaryDirectory() as empty:  # as typst's root, so that it has no file to read
        compiler, source = typst.Compiler(root=empty), _source()

        def add(booklet: str, contents: Sequence[booklets.Fields]) -> None:
            inputs = {"job": json.dumps({**front, "booklet": booklet, "contents": contents})}
            try:
                pdf = compiler.compile(
                    source, sys_inputs=inputs, root=empty, pdf_tags=False, pdf_standards=_STRICT
                )
            except typst.TypstError as error:
                raise QuizappError(_explained(error.message, booklet)) from error
            assert isinstance(pdf, bytes)
            joined[booklet].append(io.BytesIO(pdf))

        for start in range(0, len(papers), each):
            batch = [booklets.contents(paper) for paper in papers[start : start + each]]
            for booklet in _BOOKLETS:
                add(booklet, [one[booklet] for one in batch])
                done += len(batch)
                progress(done, total)
        add("tables", booklets.statistical_tables())

    finished = {}
    for booklet, writer in joined.items():
        writer.add_metadata({"/Title": f"{front['title']}: {booklet}"})
        writer.write(file := io.BytesIO())
        finished[booklet] = file.getvalue()
    return Pdfs(**finished)


def _source() -> bytes:
    folder = files("quizapp.exchange.paper")
    return b"\n".join((folder / name).read_bytes() for name in ("nodes.typ", "booklets.typ"))


def _explained(message: str, booklet: str) -> str:
    if missing := re.search(r'`"(.+?)"` could not be displayed', message):
        return (
            f"No font on this machine has the character “{missing[1]}”. "
            "Take it out of the title or problem, or install a font that has it."
        )
    return f"Cannot typeset the {booklet}: {message}"
