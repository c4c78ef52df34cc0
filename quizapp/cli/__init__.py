"""The `quizapp` command. Each subcommand imports what it needs when it runs, to start quickly."""

import atexit
import gc
import io
import sys

import click

from quizapp.cli import backups, grades, pack, people, problems, site
from quizapp.errors import QuizappError


@click.group(
    commands=[
        *site.COMMANDS,
        *backups.COMMANDS,
        *grades.COMMANDS,
        *people.COMMANDS,
        *problems.COMMANDS,
        *pack.COMMANDS,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="quizapp")
def quizapp() -> None:
    """Auto-graded exercises and quizzes for statistical inference."""


def main() -> None:
    """Run a command, reporting any fault in its input in a line or two on standard error."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # a pipe on Windows has no Greek letters

    # Imports make many objects and little garbage, and what is left at exit needs no sweeping.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)

    try:
        sys.exit(quizapp(prog_name="quizapp", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        click.echo(f"quizapp: {error.format_message()}", err=True)
        sys.exit(error.exit_code)
    except QuizappError as error:
        sys.exit(f"quizapp: {error}")
    except click.Abort:
        sys.exit(130)
