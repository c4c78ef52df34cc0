"""`quizapp pack`: variants as a file for Moodle or Canvas, or as papers to print."""

import json
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from quizapp.engine import bank
from quizapp.errors import QuizappError

if TYPE_CHECKING:
    from quizapp.exchange.paper import Paper
    from quizapp.exchange.questions import Source

MAX_VARIANTS = 1000
MAX_QUESTIONS = 20_000  # problems times variants
SUFFIXES = {".xml": "moodle", ".zip": "qti", ".pdf": "pdf"}


@click.command()
@click.argument("problems", nargs=-1, required=True, metavar="PROBLEM...")
@click.option(
    "--format",
    type=click.Choice([*SUFFIXES.values()], case_sensitive=False),
    help="Moodle XML, QTI for Canvas, or papers.  [default: by FILE's ending]",
)
@click.option(
    "--variants",
    type=click.IntRange(1, MAX_VARIANTS),
    default=30,
    show_default=True,
    help="How many of each problem.",
)
@click.option(
    "-o", "--output", required=True, metavar="FILE", type=click.Path(dir_okay=False, path_type=Path)
)
@click.option("--seed", type=click.IntRange(min=0), help="Draw the same variants every time.")
@click.option("--title", help="Of the quiz or exam.  [default: FILE's name]")
@click.option(
    "--page-size",
    type=click.Choice(["a4", "letter"], case_sensitive=False),
    default="a4",
    show_default=True,
    help="For pdf.",
)
def pack(
    problems: tuple[str, ...],
    format: str | None,
    variants: int,
    output: Path,
    seed: int | None,
    title: str | None,
    page_size: str,
) -> None:
    """Export variants of each PROBLEM, an id or a file, for an LMS or for printing."""
    by_ending = SUFFIXES.get(output.suffix.lower())
    format = format or by_ending
    if format is None:
        raise QuizappError("give --format: moodle, qti or pdf")
    if by_ending not in (None, format):
        ending = next(suffix for suffix, each in SUFFIXES.items() if each == format)
        raise QuizappError(f"--format {format} writes a {ending} file, not {output.name}")
    if not output.parent.is_dir():
        raise QuizappError(f"cannot write {output}: there is no folder {output.parent}")
    if len(problems) * variants > MAX_QUESTIONS:
        raise QuizappError(f"problems times variants may be at most {MAX_QUESTIONS:,}")

    from quizapp.exchange.questions import FORMATS, Source

    sources = [Source.alone(bank.load(problem)) for problem in problems]
    seed = secrets.randbelow(10**9) if seed is None else seed
    title = (title or "").strip() or output.stem

    if format == "pdf":
        files = _printed(title, sources, variants, seed, page_size, output)
    else:
        lms = FORMATS[format]
        files = {output: lms.export(title, sources, variants, seed, on_every_core=True)}
        click.echo(f"What {lms.title} cannot carry:", err=True)
        for loss in lms.losses(sources):
            click.echo(f"- {loss}", err=True)

    for path, content in files.items():
        try:
            path.write_bytes(content)
        except OSError as error:
            raise QuizappError(f"cannot write {path}: {error.strerror}") from None
    click.echo(f"Wrote {', '.join(map(str, files))} (seed {seed}).", err=True)


def _printed(
    title: str, sources: Sequence["Source"], count: int, seed: int, size: str, output: Path
) -> dict[Path, bytes]:
    """The papers, keys, solutions and tables, and for each problem the lines that `mark` reads."""
    from quizapp.exchange.paper import PageSize, Paper, PaperProblem, require_typesetter, typeset
    from quizapp.exchange.paper.needs import obstacles
    from quizapp.exchange.questions.question import variants

    require_typesetter()
    for obstacle in obstacles((source.problem, source.pinned) for source in sources):
        click.echo(f"Before you print: {obstacle}", err=True)
    drawn = [
        [PaperProblem(variant, source.points) for variant in variants(source, place, count, seed)]
        for place, source in enumerate(sources, start=1)
    ]
    papers = [Paper(index + 1, [each[index] for each in drawn]) for index in range(count)]
    shown = -1

    def progress(done: int, total: int) -> None:
        nonlocal shown
        if (tenths := 10 * done // max(total, 1)) > shown:
            shown = tenths
            click.echo(f"Typesetting: {tenths * 10}%", err=True)

    pdfs = typeset(title, papers, size=PageSize(size), progress=progress)
    beside = {"keys.pdf": pdfs.keys, "solutions.pdf": pdfs.solutions, "tables.pdf": pdfs.tables}
    for index, source in enumerate(sources):
        beside[f"{index + 1}-{source.problem.id}.jsonl"] = _to_mark(papers, index)
    named = {output.with_name(f"{output.stem}-{end}"): content for end, content in beside.items()}
    return {output: pdfs.papers, **named}


def _to_mark(papers: Sequence["Paper"], index: int) -> bytes:
    lines = []
    for paper in papers:
        variant = paper.problems[index].variant
        answers = {step.name: "" for step in variant.problem.asked}
        record = {"paper": paper.number, "answers": answers, "given": variant.given_json()}
        lines.append(f"{json.dumps(record)}\n")
    return "".join(lines).encode()


COMMANDS = [pack]
