import pytest

from quizapp.course.problems.authoring import Draft, explained
from quizapp.engine import bank
from quizapp.engine.check import check
from quizapp.engine.problem_file import parse
from quizapp.engine.proofing import line_of, proof
from quizapp.errors import QuizappError

FAULTS = [
    ("number", "places = 1", "places = = 1"),
    ("number", "places = 1", "plaecs = 1"),
    ("number", "places = 1", "places = 'one'"),
    ("number", '"normal_quantile(0.975) * se"', '"normal_quantile(0.975) * * se"'),
    ("number", '"normal_quantile(0.975) * se"', '"2 * sse"'),
    ("number", '"normal_quantile(0.975) * se"', '"se / (n - n)"'),
    ("number", '"normal_quantile(0.975) * se"', '"open(se)"'),
    ("number", '"normal_quantile(0.975) * se"', '"se.__class__"'),
    ("number", '"integer(10, 60)"', '"integer(60, 10)"'),
    ("number", "mistakes.sd_for_se", "mistakes.sd_for_s"),
    ("number", r"$\sigma = {{sigma}}$", r"$\sigmaa = {{sigma}}$"),
    ("number", "a 95% interval", r"a $\frac{1$ interval"),
    ("number", "a 95% interval", "a {{level}} interval"),
    ("number", '"The interval leaves', '"$\\\\alhpa$ leaves'),
    ("number", "places = 1", "symbol = '\\nosuch'\nplaces = 1"),
    ("choice", "The effect is large.", "The $x^$ is large."),
    ("sample", 'columns.y = "After"', 'columns.y = "Afterwards"'),
    ("sample", "size = 10", "size = 61"),
]


@pytest.mark.parametrize(("starter", "old", "new"), FAULTS)
def test_a_fault_is_found_at_its_line(starter, old, new):
    good = bank.starters()[starter].source
    draft = Draft.of(good.replace(old, new))
    with pytest.raises(QuizappError) as refusal:
        proof(draft.problem())
    assert line_of(explained(refusal.value), draft.file) == good.partition(old)[0].count("\n") + 1


@pytest.mark.parametrize("name", bank.starters())
def test_a_starter_is_sound(name):
    problem = parse(bank.starters()[name].source, name)
    proof(problem)
    assert check(problem, 20).faults == {}


@pytest.mark.parametrize("id", bank.entries())
def test_a_built_in_problem_can_be_saved_as_a_copy(id):
    proof(Draft.of(bank.entries()[id].source).problem())
