import json
import subprocess
import sys

import pytest

from quizapp.engine import bank
from tests.engine.sketches import SALARIES


def quizapp(*arguments, stdin=""):
    command = [sys.executable, "-m", "quizapp", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")


def records(*arguments, stdin=""):
    result = quizapp(*arguments, stdin=stdin)
    assert (result.returncode, result.stderr) == (0, "")
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_problems_lists_id_title_and_topic():
    listed = records("problems", "--json")
    assert {"id": "t-test", "title": "One-sample t test", "topic": "p-values"} in listed


def test_a_seed_gives_the_same_variants_again():
    first, again = (records("solve", "t-test", "--seed=3", "--count=4", "--json") for _ in "12")
    assert first == again
    assert len({record["statement"] for record in first}) == 4


def test_solve_takes_a_textbooks_numbers():
    [record] = records("solve", "t-test", "--given", json.dumps(SALARIES), "--json")
    key = {"xbar": 60, "s": 7.90569, "t": 1.41421, "p": 0.2302, "reject": False}
    assert record["key"] == pytest.approx(key, rel=1e-4)
    assert "60, 55, 65, 50, 70" in record["statement"]


def test_solve_prints_the_working():
    printed = quizapp("solve", "bernoulli-se", "--given", '{"n": 100, "k": 30}').stdout
    assert "sqrt(0.3 * (1 - 0.3) / 100) = 0.045826 ≈ 0.0458" in printed


def test_mark_reads_what_solve_wrote_even_as_saved_on_windows():
    solved = records("solve", "normal-mle", "--count=3", "--json")
    lines = [json.dumps({"given": each["given"], "answers": each["key"]}) for each in solved]
    stdin = "\ufeff" + "\r\n\r\n".join(lines)
    assert [record["score"] for record in records("mark", "normal-mle", stdin=stdin)] == [1, 1, 1]


def test_mark_gives_a_verdict_a_credit_and_a_mistake_for_each_step():
    answers = {"xbar": "60", "s": "7,07", "t": "1.58", "p": "9^9^9"}
    [record] = records("mark", "t-test", stdin=json.dumps({"given": SALARIES, "answers": answers}))
    assert [(s["verdict"], s["credit"], s["mistake"]) for s in record["steps"].values()] == [
        ("correct", 1, None),
        ("wrong", 0, "divided_by_n"),
        ("follows", 1, None),
        ("unreadable", 0, None),
        ("blank", 0, None),
    ]
    assert record["score"] == 0.4


def test_check_passes_a_sound_file_and_fails_a_faulty_one(tmp_path):
    path, source = tmp_path / "mine.toml", bank.entries()["wald-p-value"].source
    path.write_text(source, encoding="utf-8")
    assert quizapp("check", str(path), "--draws=10").returncode == 0

    path.write_text(source.replace('"normal_sf(abs(w))"', '"2 * normal_sf(abs(w))"'), "utf-8")
    result = quizapp("check", str(path), "--draws=10")
    assert result.returncode == 1
    assert "`one_tail` would pass" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["solve", "ttest"], "", "did you mean `t-test`"),
        (["check", "absent.toml"], "", "cannot read absent.toml"),
        (["solve", __file__], "", "not valid TOML"),
        (["solve", "t-test", "--given", "{x: 1}"], "", "--given is not valid JSON"),
        (["solve", "t-test", "--count", "0"], "", "--count"),
        (["mark", "t-test"], "\n[1]", "line 2: the line must be a JSON object"),
        (["mark", "t-test"], '{"given": {"x": [1, 2]}, "answers": {}}', "lacks alpha, mu0"),
        (["mark", "t-test"], '{"given": {}, "answers": {"z": "1"}}', "not `z`"),
    ],
)
def test_bad_input_gets_one_line_and_no_traceback(arguments, stdin, message):
    result = quizapp(*arguments, stdin=stdin)
    assert result.returncode != 0
    [line] = result.stderr.splitlines()
    assert message in line
