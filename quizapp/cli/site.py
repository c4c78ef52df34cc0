"""Commands that run a site or read its database."""

import os
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import click
from platformdirs import user_data_path

from quizapp.errors import QuizappError

_data = click.option(
    "--data",
    "folder",
    type=click.Path(path_type=Path, readable=False),
    default=lambda: user_data_path("quizapp", appauthor=False),
    metavar="DIR",
    help="The folder that holds the database and secret.  [default: your data folder]",
)
_port = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    help="The port to listen on; 0 picks a free one.  [default: 8000]",
)


@click.command()
@_data
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@_port
@click.option(
    "--workers",
    type=click.IntRange(1, 64),
    default=2,
    metavar="N",
    help="Server processes; always 1 on Windows.  [default: 2]",
)
def serve(folder: Path, host: str, port: int, workers: int) -> None:
    """Serve the site, first creating or upgrading its database.

    Set QUIZAPP_DATABASE_URL to use PostgreSQL in place of SQLite.
    """
    from quizapp.course.database import Database
    from quizapp.course.links import first_administrator_token
    from quizapp.course.site import prepare
    from quizapp.web import server

    address = server.free_address(host, port)
    site = prepare(folder.expanduser(), _database_url())
    with closing(Database(site.url)) as db, db.explaining_failure():
        token = first_administrator_token(db, site.secret)

    lines = [f"quizapp is serving at {address.url} (Ctrl-C stops it)", f"Data folder: {folder}"]
    if token:
        lines += ["", "Open this one-time link to make the first administrator:"]
        lines += [f"  {address.url}/welcome/{token}"]
    server.serve(server.site_loader(site), address, workers, lambda: click.echo("\n".join(lines)))


@click.command()
@_port
def demo(port: int) -> None:
    """Serve a throw-away course with a simulated class."""
    from tempfile import TemporaryDirectory

    from quizapp.course.database import Database
    from quizapp.course.demo import build_demo
    from quizapp.course.site import prepare
    from quizapp.web import server

    address = server.free_address("127.0.0.1", port)
    with TemporaryDirectory(prefix="quizapp-demo-") as folder:
        site = prepare(Path(folder))
        with closing(Database(site.url)) as db:
            sign_ins = build_demo(db, datetime.now(UTC))
        lines = [
            f"The demo is serving at {address.url} (Ctrl-C stops it and deletes its data)",
            "Its class is simulated. Sign in as either of these:",
            *(f"  username: {each.username:<10}  password: {each.password}" for each in sign_ins),
        ]
        load = server.site_loader(site, demo=True)
        server.serve(load, address, 1, lambda: click.echo("\n".join(lines)))


@click.command()
@click.argument("course")
@_data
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

    db = existing_database(folder.expanduser(), _database_url())
    with closing(db), db.explaining_failure():
        content = grades_csv(gradebook(db, course_named(db, course)))
    try:
        with click.open_file(output, "wb") as file:
            file.write(content)
    except OSError as error:
        raise QuizappError(f"cannot write {output}: {error.strerror}") from None


def _database_url() -> str | None:
    return os.environ.get("QUIZAPP_DATABASE_URL")


COMMANDS = [serve, demo, grades]
