"""What the commands that open a site share."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click
from platformdirs import user_data_path

if TYPE_CHECKING:
    from quizapp.course.database import Database

data_folder = click.option(
    "--data",
    "folder",
    type=click.Path(path_type=Path, readable=False),
    default=lambda: user_data_path("quizapp", appauthor=False),
    metavar="DIR",
    help="The folder that holds the SQLite database.  [default: your data folder]",
)
output_file = click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, readable=False, allow_dash=True),
    default="-",
    metavar="FILE",
    help="Write to FILE, not to standard output.",
)


def database_url() -> str | None:
    return os.environ.get("QUIZAPP_DATABASE_URL")


@contextmanager
def site_database(folder: Path) -> Iterator["Database"]:
    """That of a site that exists. If it fails in the block, the error is put in one line."""
    from quizapp.course.site import existing_database

    db = existing_database(folder.expanduser(), database_url())
    with closing(db), db.explaining_failure():
        yield db
