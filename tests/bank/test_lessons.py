"""Every built-in lesson is sound, and between them they cover the bank."""

import re
import shutil
import subprocess
import sys

import pytest

from quizapp.engine import bank, lessons
from quizapp.engine.catalogue import TOO_COARSE
from quizapp.engine.lesson_check import faults
from quizapp.engine.variant import draw
from quizapp.folders import shipped


@pytest.mark.parametrize("lesson_id", lessons.entries())
def test_lesson_is_sound_and_short(lesson_id):
    lesson = lessons.entries()[lesson_id]
    assert list(faults(lesson)) == []
    assert {bank.entries()[id].topic for id in lesson.problems} == {lesson.topic}
    assert 150 <= len((lesson.text + lesson.traps).split()) <= 550


def test_no_lesson_is_hidden_by_another_with_its_id():
    assert sorted(path.stem for path in shipped("problems").glob("*/*.md")) == sorted(
        lessons.entries()
    )


def test_every_problem_has_a_lesson():
    assert [id for id in bank.entries() if not lessons.for_problem(id)] == []


def test_every_mistake_that_a_problem_names_has_a_lesson():
    named = {TOO_COARSE}
    for id in bank.entries():
        for step in bank.load(id).asked:
            named |= {slip.mistake for slip in (*step.slips, *step.shortcuts)}
            named |= {option.mistake for option in step.options.values() if option.mistake}
    assert sorted(id for id in named if not lessons.for_mistake(id)) == []


@pytest.mark.parametrize("language", ["R", "Python"])
def test_the_code_in_the_lesson_on_software_reaches_the_key(language):
    r, python = re.findall(r"```\n(.*?)```", lessons.entries()["numerical-mle"].text, re.DOTALL)
    variant = draw(bank.load("gamma-mle"), 1)
    x = ",\n".join(map(str, variant.given_json()["x"]))
    if language == "Python":
        command, script = [sys.executable, "-"], f"x = [{x}]\n{python}"
    elif shutil.which("Rscript"):
        command, script = ["Rscript", "-"], f"x <- c({x})\n{r}"
    else:
        pytest.skip("R is not installed")
    printed = subprocess.run(command, input=script, capture_output=True, text=True, check=True)
    key = variant.key_json()
    assert [float(number) for number in printed.stdout.split()[-3:]] == pytest.approx(
        [key["alpha_hat"], key["lam_hat"], key["loglik"]], rel=1e-5
    )
