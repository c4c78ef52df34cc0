"""The commands for rosters and accounts."""

import click

COMMANDS: list[click.Command] = []
