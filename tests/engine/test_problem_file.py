import pytest
from hypothesis import given
from hypothesis import strategies as st

from quizapp.engine import bank
from quizapp.engine.problem import ProblemError
from quizapp.engine.problem_file import parse, read
from quizapp.engine.variant import draw
from tests.engine.sketches import seeded

SOURCE = bank.entries()["t-test"].source


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "format: "),
        ("format = 1", "format = ", "not valid TOML.*line 1"),
        ('title = "One', 'titel = "One', "titel: unknown key; did you mean `title`"),
        ("places = 4", "place = 4", "steps.p.place: unknown key; did you mean `places`"),
        ("places = 4", "", "steps.p: .*`places` or `figures`"),
        ("places = 4", "places = 'four'", "steps.p.places: .*integer"),
        ('"s / sqrt(n)"', '"s / sqr(n)"', "steps.se: .*no function `sqr`; did you mean `sqrt`"),
        ('"s / sqrt(n)"', '"s / n^0.5"', r"steps.se: write a power as `x\*\*2`"),
        ('"s / sqrt(n)"', '"t / sqrt(n)"', "steps.se: `t` is not known yet"),
        ('"s / sqrt(n)"', '"normal(0, 1)"', r"steps.se: random .* \[given\]"),
        ("(xbar - mu0) / se", "(xbar - mu_0) / se", "steps.t: .*did you mean `mu0`"),
        ("mistakes.one_tail", "mistakes.one_tale", "steps.p: mistakes.one_tale: .*`one_tail`"),
        ('"[0, 1]"', '"0 to 1"', "steps.p.range: write an interval"),
        ("[steps.se]", "[steps.n]", "steps.n: the name `n` is already in use"),
        ("[steps.se]", "[steps.lambda]", "steps.lambda: this name is reserved"),
        ("spread = 7\n", "", "vary.story.timing: add `spread`"),
        ("{{setting}}", "{{p}}", "statement: `p` is not known yet"),
        ("'Test statistic $t$'", '"Test $\\beta$"', "steps.t: ask: a backslash was lost"),
        ("'Test statistic $t$'", '"Test $\\mu$"', "not valid TOML.*single quotes"),
        ("format = 1", "format = 1\n" + "#" * 10**6, "a problem file may have at most"),
        ("format = 1", "format = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda text: text[:20],
)
def test_an_error_names_the_file_the_place_and_the_mend(old, new, message):
    assert old in SOURCE
    with pytest.raises(ProblemError, match=f"^mine.toml: {message}"):
        parse(SOURCE.replace(old, new), "mine")


def test_a_file_saved_by_notepad_reads_the_same(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(SOURCE, encoding="utf-8-sig", newline="\r\n")
    assert draw(read(path), 1).key_json() == draw(bank.load("t-test"), 1).key_json()


@seeded
@given(
    st.integers(0, len(SOURCE)), st.integers(0, 12), st.text("[]{}()'\"=.,-*01 nx\n", max_size=3)
)
def test_a_damaged_file_works_or_gets_a_message(start, length, insert):
    try:
        variant = draw(parse(SOURCE[:start] + insert + SOURCE[start + length :], "mine"), 0)
    except ProblemError as error:
        assert str(error).startswith("mine")
    else:
        assert variant.key_json()
