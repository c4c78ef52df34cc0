"""The command that exports grades."""

from contextlib import closing
from pathlib import Path

import click

from quizapp.cli.options import data_folder, database_url
from quizapp.errors import QuizappError


@click.command()
@click.argument("course")
@data_folder
@click.option(
    "--format",
    type=click.Choice(["csv"], case_sensitive=False),
    default="csv",
    expose_value=False,
    help="The kind of file.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, readable=False, allow_dash=True),
    default="-",
    metavar="FILE",
    help="Write to FILE, not to standard output.",
)
def grades(course: str, folder: Path, output: Path) -> None:
    """Export the grades of COURSE, named by its short code, id or title."""
    from quizapp.course.courses import course_named
    from quizapp.course.gradebook import gradebook
    from quizapp.course.site import existing_database
    from quizapp.exchange.grades_csv import grades_csv

    db = existing_database(folder.expanduser(), database_url())
    with closing(db), db.explaining_failure():
        content = grades_csv(gradebook(db, course_named(db, course)))
    try:
        with click.open_file(output, "wb") as file:
            file.write(content)
    except OSError as error:
        raise QuizappError(f"cannot write {output}: {error.strerror}") from None


COMMANDS = [grades]
