"""The commands for rosters and accounts."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

import click

from quizapp.cli.options import data_folder, output_file, site_database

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
    from quizapp.course.people.accounts import account_named
    from quizapp.course.people.recovery import offer_reset
    from quizapp.exchange.site_address import site_url

    site = site_url(os.environ)
    with site_database(folder) as db:
        account = account_named(db, username)
        token = offer_reset(db, account, datetime.now(UTC))
    click.echo(f"Open this within a day to reset the password or sign-on of {account.username}:")
    click.echo(f"  {site or 'http://127.0.0.1:8000'}/welcome/{token}")
    if site is None:
        click.echo("If the site is served at another address, put that before /welcome.")


@click.command("export-student")
@click.argument("student")
@data_folder
@output_file
def export_student(student: str, folder: Path, output: Path) -> None:
    """Export all that the site holds about STUDENT, as JSON.

    STUDENT is a username, or a student ID or email on a roster.
    """
    from quizapp.course.files import private_file
    from quizapp.course.personal.export import exported
    from quizapp.course.personal.finding import student_named

    with site_database(folder) as db:
        document = exported(db, student_named(db, student), datetime.now(UTC))
    if str(output) == "-":
        return click.echo(document)
    with private_file(output.expanduser()) as file:
        file.write(document)


@click.command("erase-student")
@click.argument("student")
@data_folder
@click.option("--confirm", metavar="USERNAME", help="Confirm here, in place of being asked.")
def erase_student(student: str, folder: Path, confirm: str | None) -> None:
    """Erase STUDENT's account and all their work, in every course. This cannot be undone.

    STUDENT is a username, or a student ID or email on a roster.
    """
    from quizapp.course.personal.erasure import confirmation, erase
    from quizapp.course.personal.export import count_submissions
    from quizapp.course.personal.finding import places_of, student_named

    with site_database(folder) as db:
        account = student_named(db, student)
        if confirm is None:
            courses = "; ".join(place.course for place in places_of(db, account)) or "none"
            click.echo(f"This erases {account.name} for good, with all their work and grades.")
            click.echo(f"Courses: {courses}\nSubmissions: {count_submissions(db, account):,}")
            confirm = click.prompt(f"To confirm, type {confirmation(account)}")
        erase(db, account, confirm, datetime.now(UTC), by=None)
    click.echo(f"Erased {account.name}. Backups made before now still hold their data.")


COMMANDS = [roster, reset_password, export_student, erase_student]
