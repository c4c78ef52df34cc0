"""What the commands that open a site share."""

import os
from pathlib import Path

import click
from platformdirs import user_data_path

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
