"""The commands that back up a site and restore it."""

from datetime import UTC, datetime
from pathlib import Path

import click

from quizapp.cli.options import data_folder, database_url

_file = click.argument("file", type=click.Path(path_type=Path, readable=False))


@click.command()
@_file
@data_folder
def backup(file: Path, folder: Path) -> None:
    """Write the whole site to FILE. The site can carry on serving meanwhile.

    FILE holds every answer, password hash and key, so keep it private.
    """
    from quizapp.course.backups.making import back_up

    if str(file) == "-":
        raise click.UsageError("a backup goes to a file, not to standard output")
    made = back_up(folder.expanduser(), database_url(), file.expanduser(), datetime.now(UTC))
    counts = ", ".join(f"{n}s: {made[n]:,}" for n in ("course", "account", "submission"))
    click.echo(f"Backed up to {file} ({counts})")


@click.command()
@_file
@data_folder
@click.option("--replace", is_flag=True, help="Delete the site that is there, if there is one.")
@click.option("--check", "only_check", is_flag=True, help="Only check that FILE is undamaged.")
def restore(file: Path, folder: Path, replace: bool, only_check: bool) -> None:
    """Make a site from the backup in FILE, upgrading it if it is from an older release.

    Set QUIZAPP_DATABASE_URL to restore into PostgreSQL, whichever database FILE came from.
    """
    from quizapp.course.backups import restoring

    if only_check:
        header = restoring.check(file.expanduser())
        click.echo(f"{file} is a whole backup, made at {header.made_at} (schema {header.schema})")
        return
    url = database_url()
    header = restoring.restore(folder.expanduser(), url, file.expanduser(), replace=replace)
    where = "PostgreSQL" if url else folder
    click.echo(f"Restored the site as it was at {header.made_at} into {where}")


COMMANDS = [backup, restore]
