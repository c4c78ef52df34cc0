"""The command that exports grades."""

import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from quizapp.cli.options import data_folder, output_file, site_database
from quizapp.errors import QuizappError

if TYPE_CHECKING:
    from quizapp.course.grades.gradebook import Gradebook
    from quizapp.exchange.export import Export, Note
    from quizapp.exchange.identity import Directory

FORMATS = ["csv", "xlsx", "canvas", "moodle", "blackboard", "brightspace", "submissions", "steps"]


@click.command()
@click.argument("course")
@data_folder
@click.option(
    "--format",
    "kind",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="The kind of file. By default xlsx if FILE ends in .xlsx, and otherwise csv.",
)
@click.option(
    "--into",
    type=click.Path(path_type=Path, exists=True, dir_okay=False),
    metavar="FILE",
    help="Fill in a copy of FILE, a gradebook downloaded from an LMS.",
)
@click.option(
    "--column",
    "columns",
    type=(str, str),
    multiple=True,
    metavar="SET COLUMN",
    help="With --into, put SET in COLUMN; repeat for each. By default, equal titles are paired.",
)
@output_file
def grades(
    course: str,
    folder: Path,
    kind: str | None,
    into: Path | None,
    columns: Sequence[tuple[str, str]],
    output: Path,
) -> None:
    """Export the grades of COURSE, named by its short code, id or title.

    Whatever the file cannot carry is reported on standard error.
    """
    if into and kind:
        raise click.UsageError("--into keeps its file's own format, so leave out --format")
    if columns and not into:
        raise click.UsageError("--column needs --into")
    kind = kind or ("xlsx" if output.suffix.lower() == ".xlsx" else "csv")
    if kind == "xlsx" and str(output) == "-" and sys.stdout.isatty():
        raise QuizappError("a workbook cannot be shown in a terminal; add -o FILE.xlsx")

    from quizapp.course.grades.gradebook import gradebook
    from quizapp.course.people.courses import course_named
    from quizapp.course.people.roster import students
    from quizapp.course.problem_sets.timings import check_all_marked
    from quizapp.exchange.formats import GRADE_FORMATS
    from quizapp.exchange.identity import Directory
    from quizapp.exchange.submission_tables import NOTE, TABLES, submission_table

    with site_database(folder) as db:
        found = course_named(db, course)
        check_all_marked(db, found.id, datetime.now(UTC))
        if kind in TABLES:
            return _deliver(submission_table(db, found, students(db, found), kind), [NOTE], output)
        book, directory = gradebook(db, found), Directory(students(db, found))
    if into:
        export = _filled(into, columns, book, directory)
    else:
        export = GRADE_FORMATS[kind](book, directory)
    _deliver([export.content], export.notes, output)


def _filled(
    file: Path, columns: Sequence[tuple[str, str]], book: "Gradebook", directory: "Directory"
) -> "Export":
    from quizapp.exchange.filling import fill, named_plan, suggested
    from quizapp.exchange.lms_gradebook import MAX_BYTES, LmsGradebook

    try:
        with file.open("rb") as opened:
            sheet = LmsGradebook(opened.read(MAX_BYTES + 1))
    except OSError as error:
        raise QuizappError(f"cannot read {file}: {error.strerror}") from None
    plan = named_plan(sheet, book.sets, columns) if columns else suggested(sheet, book.sets)
    if not plan:
        headings = "; ".join(column.heading for column in sheet.columns)
        raise QuizappError(
            f"no one column has a set's title; pair them with --column SET COLUMN\n"
            f"Columns: {headings}"
        )
    export = fill(sheet, plan, book, directory)
    for each in book.sets:
        if each.id in plan:
            click.echo(f"“{each.title}” goes in “{plan[each.id].heading}”.", err=True)
    return export


def _deliver(pieces: Iterable[bytes], notes: "Sequence[Note]", output: Path) -> None:
    try:
        with click.open_file(output, "wb") as file:
            file.writelines(pieces)
    except BrokenPipeError:
        raise  # click ends quietly when a reader such as `head` has had enough
    except OSError as error:
        raise QuizappError(f"cannot write {output}: {error.strerror}") from None
    for note in notes:
        click.echo("\n  ".join([note.text, *note.cases]), err=True)


COMMANDS = [grades]
