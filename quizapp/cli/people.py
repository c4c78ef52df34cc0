"""The commands for rosters and accounts."""

import json
import os
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

import click

from quizapp.cli.options import data_folder, database_url

_HEADINGS = ("Name", "Student ID", "Email", "Username", "Section")
_KEYS = ("name", "student_id", "email", "username", "section")


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each student.")
def roster(file: BinaryIO, as_json: bool) -> None:
    """Show how the roster in FILE is read. Nothing is imported."""
    from quizapp.exchange.roster import read_roster
    from quizapp.exchange.sheets import MAX_BYTES

    read = read_roster(file.read(MAX_BYTES + 1))
    rows = [(one.name, one.student_id, one.email, one.login, one.section) for one in read.entries]
    if as_json:
        found = ({key: cell or None for key, cell in zip(_KEYS, row, strict=True)} for row in rows)
        click.echo("\n".join(json.dumps(student, ensure_ascii=False) for student in found))
        return
    widths = [max(map(len, column)) for column in zip(_HEADINGS, *rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in (_HEADINGS, *rows)]
    lines += ["", f"Students: {len(rows)}"]
    lines += [f"Skipped row {number}: {why}" for number, why in read.skipped]
    click.echo("\n".join(lines))


@click.command("reset-password")
@click.argument("username", required=False)
@data_folder
def reset_password(username: str | None, folder: Path) -> None:
    """Print a one-time link that resets USERNAME's account; by default the administrator's."""
    from quizapp.course.accounts import account_named
    from quizapp.course.recovery import offer_reset
    from quizapp.course.site import existing_database
    from quizapp.exchange.mail import site_url

    site = site_url(os.environ)
    db = existing_database(folder.expanduser(), database_url())
    with closing(db), db.explaining_failure():
        account = account_named(db, username)
        token = offer_reset(db, account, datetime.now(UTC))
    click.echo(f"Open this within a day to reset the password or sign-on of {account.username}:")
    click.echo(f"  {site or 'http://127.0.0.1:8000'}/welcome/{token}")
    if site is None:
        click.echo("If the site is served at another address, put that before /welcome.")


COMMANDS = [roster, reset_password]
