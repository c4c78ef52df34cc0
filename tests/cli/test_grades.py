import os
import subprocess
import sys

import pytest
from openpyxl import load_workbook

from quizapp.cli.grades import FORMATS
from quizapp.exchange.formats import GRADE_FORMATS
from quizapp.exchange.submission_tables import TABLES
from tests.course.classroom import right
from tests.exchange.books import parsed

MOODLE = b"First name;ID number;Quiz: Week 1 (Real);Essay (Real)\nAda;004217;-;-\nSam;5;1,50;-\n"


@pytest.fixture
def grades(room, tmp_path, database_url, monkeypatch):
    if database_url:
        monkeypatch.setenv("QUIZAPP_DATABASE_URL", database_url)
    room.place(room.student, student_id="004217")
    room.submit(right(room.open()))
    room.enrol("Bo")

    def run(*arguments, stdout=subprocess.PIPE, python=()):
        command = [sys.executable, *python, "-m", "quizapp", "grades", "stat 201", *arguments]
        return subprocess.run(
            [*command, "--data", tmp_path / "data"], stdout=stdout, stderr=subprocess.PIPE
        )

    return run


def test_command_offers_every_format():
    assert [*GRADE_FORMATS, *TABLES] == FORMATS


def test_notes_go_to_standard_error(grades):
    result = grades("--format", "Moodle")
    assert parsed(result.stdout)[1:] == [["", "Ada", "004217", "6"]]
    assert b"no student ID" in result.stderr and b"  Bo (bo)" in result.stderr


def test_workbook_and_submissions_need_no_numpy(grades, tmp_path):
    file, tracing = tmp_path / "grades.xlsx", ("-X", "importtime")
    workbook, table = (
        grades(*arguments, python=tracing) for arguments in (["-o", file], ["--format", "steps"])
    )
    assert list(load_workbook(file).active.values)[1][:4] == ("Ada", "ada", "004217", 6)
    assert len(parsed(table.stdout)) == 4
    assert b"xlsxwriter" in workbook.stderr and b" numpy" not in workbook.stderr + table.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_workbook_is_not_written_to_a_terminal(grades):
    import pty

    reader, terminal = pty.openpty()
    with os.fdopen(reader, "rb"), os.fdopen(terminal, "wb"):
        result = grades("--format", "xlsx", stdout=terminal)
    assert result.returncode == 1 and b"add -o" in result.stderr


def test_into_fills_the_column_with_the_sets_title_or_the_one_named(grades, tmp_path):
    file = tmp_path / "moodle.csv"
    file.write_bytes(MOODLE)
    result = grades("--into", file)
    assert result.stdout == MOODLE.replace(b"-;-", b"6,00;-")
    for words in ("goes in “Quiz: Week 1 (Real)”", "Bo (bo)", "row 3, Sam (5)"):
        assert words in result.stderr.decode()
    result = grades("--into", file, "--column", "week 1", "Essay")
    assert result.stdout == MOODLE.replace(b"-;-", b"-;6,00")


def test_into_writes_nothing_when_no_column_has_a_sets_title(grades, tmp_path):
    file = tmp_path / "moodle.csv"
    file.write_bytes(content := MOODLE.replace(b"Week", b"Day"))
    result = grades("--into", file, "-o", file)
    assert result.returncode == 1 and b"--column SET COLUMN" in result.stderr
    assert file.read_bytes() == content
