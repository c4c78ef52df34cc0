import json

import pytest

from quizapp.engine import bank
from quizapp.exchange.questions import FORMATS, Source
from tests.cli.test_problems import quizapp, records
from tests.exchange.platforms import read_canvas, read_moodle


def test_pack_writes_moodle_xml_and_says_what_is_lost(tmp_path):
    file = tmp_path / "week.xml"
    result = quizapp(
        "pack", "t-test", "z-cutoff", "--format=Moodle", "--seed=7", "--variants=3", "-o", file
    )
    assert (result.returncode, result.stdout) == (0, "")
    assert "no follow-through" in result.stderr
    assert len({question.text for question in read_moodle(file.read_bytes())}) == 6
    sources = [Source.alone(bank.load(id)) for id in ("t-test", "z-cutoff")]
    assert file.read_bytes() == FORMATS["moodle"].export("week", sources, 3, 7)  # as on one core


def test_a_seed_gives_the_same_file_again(tmp_path):
    files = tmp_path / "one.zip", tmp_path / "other.ZIP"
    for file in files:
        quizapp("pack", "z-cutoff", "--variants=2", "--seed=5", "--title=Week <1>", "-o", file)
    assert files[0].read_bytes() == files[1].read_bytes()
    title, groups = read_canvas(files[0].read_bytes())
    assert (title, [len(group.items) for group in groups]) == ("Week <1>", [2, 2])


@pytest.mark.parametrize(
    ("problem", "file", "message"),
    [
        ("t-tset", "a.xml", "t-test"),
        ("t-test", "a.txt", "--format"),
        ("t-test", "missing/a.xml", "no folder"),
    ],
)
def test_a_fault_is_said_in_a_line_and_writes_nothing(tmp_path, problem, file, message):
    result = quizapp("pack", problem, "-o", tmp_path / file)
    assert result.returncode and message in result.stderr and result.stderr.count("\n") == 1
    assert not any(tmp_path.iterdir())


def test_a_format_that_the_file_name_contradicts_is_refused(tmp_path):
    result = quizapp("pack", "t-test", "--format=qti", "-o", tmp_path / "week.xml")
    assert result.returncode and "writes a .zip file" in result.stderr
    assert not any(tmp_path.iterdir())


def test_printed_papers_can_be_marked_by_their_numbers(tmp_path):
    result = quizapp("pack", "bernoulli-se", "--variants=2", "-o", tmp_path / "exam.pdf")
    assert result.returncode == 0 and "Typesetting: 100%" in result.stderr
    for name in "exam", "exam-keys", "exam-solutions", "exam-tables":
        assert (tmp_path / f"{name}.pdf").read_bytes().startswith(b"%PDF")

    second = json.loads((tmp_path / "exam-1-bernoulli-se.jsonl").read_text().splitlines()[1])
    second["answers"]["p_hat"] = f"{second['given']['k']}/{second['given']['n']}"
    [marked] = records("mark", "bernoulli-se", stdin=json.dumps(second))
    assert (marked["paper"], marked["score"]) == (2, 0.5)
