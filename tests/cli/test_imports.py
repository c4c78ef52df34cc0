"""A command that needs no statistics starts without numpy or scipy, which take half a second."""

import subprocess
import sys
from pathlib import Path

import pytest

from quizapp.cli import quizapp
from tests.course.classroom import right

ROSTER = Path(__file__).parents[1] / "data" / "rosters" / "canvas_gradebook.csv"
WITH_STATISTICS = {"serve", "demo", "solve", "mark", "check", "pack"}
DATA = ("--data", "data")
# Run in this order, beside a site's data folder.
WITHOUT = [
    ["--help"],
    ["--version"],
    ["solve", "--help"],
    ["problems"],
    ["roster", ROSTER],
    *(["grades", "stat 201", "--format", kind, *DATA] for kind in ("csv", "xlsx", "steps")),
    ["reset-password", "ada", *DATA],
    ["backup", "site.backup", *DATA],
    ["restore", "site.backup", "--data", "restored"],
    ["export-student", "ada", *DATA],
    ["erase-student", "ada", "--confirm", "ada", *DATA],
]


def imported(arguments, folder):
    command = [sys.executable, "-X", "importtime", "-m", "quizapp", *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stderr[-500:]
    lines = (line for line in result.stderr.splitlines() if line.startswith("import time:"))
    return {line.split()[-1].partition(".")[0] for line in lines}


def test_every_command_is_listed():
    assert quizapp.commands.keys() <= WITH_STATISTICS | {arguments[0] for arguments in WITHOUT}


@pytest.mark.parametrize("database_url", [None])
def test_only_commands_that_need_statistics_import_them(room, tmp_path):
    room.submit(right(room.open()))
    for arguments in WITHOUT:
        assert not {"numpy", "scipy"} & imported(arguments, tmp_path), arguments
    assert {"numpy", "scipy"} <= imported(["solve", "t-test"], tmp_path)
