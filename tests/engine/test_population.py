import math

import pytest

from quizapp.engine.population import as_toml
from quizapp.engine.problem import ProblemError
from quizapp.engine.variant import draw, undecided
from tests.engine.sketches import sketch

DATA = as_toml(
    {"Id": range(100), 'The "square"': [n * n if n % 5 else math.nan for n in range(100)]}
)
SAMPLE = "[sample]\nsize = [30, 40]\ncolumns = { x = 'Id', y = 'The \"square\"' }\n"
ASK = "[steps.m]\nask = 'm'\nformula = 'mean(y - x)'\nplaces = 1\n"


def test_a_sample_keeps_rows_together_with_no_repeat_or_blank():
    problem = sketch(SAMPLE + ASK + DATA)
    samples = [draw(problem, seed).given_json() for seed in range(40)]
    for given in samples:
        assert given.keys() == {"x", "y"}
        assert given["y"] == [x * x for x in given["x"]]
        assert 30 <= len(set(given["x"])) == len(given["x"]) <= 40
    assert {x for given in samples for x in given["x"]} == {n for n in range(100) if n % 5}
    assert len({tuple(sorted(given["x"])) for given in samples}) == 40


def test_marking_from_the_command_line_needs_every_sampled_column():
    assert undecided(sketch(SAMPLE + ASK + DATA), ["x"]) == ["y"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (SAMPLE + ASK, "no data set"),
        (SAMPLE.replace("40", "41") + ASK + DATA, "at most 40"),
        (SAMPLE + ASK.replace("y - x", "Id") + DATA, "there is no `Id`"),
        (SAMPLE + DATA + ASK, "must end the file"),
        (SAMPLE + ASK + DATA + "z = [1]", "same length"),
        (SAMPLE + ASK + DATA + "z = ['a']", "must list numbers"),
    ],
)
def test_an_unusable_sample_is_refused(body, cause):
    with pytest.raises(ProblemError, match=cause):
        sketch(body)
