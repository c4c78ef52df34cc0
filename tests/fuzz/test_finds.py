"""What fuzzing has found, and that the fuzzer still notices each kind of fault."""

import io
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.styles import Font

from quizapp.engine import formula, problem_file
from quizapp.engine.functions import FUNCTIONS
from quizapp.errors import QuizappError
from quizapp.exchange.data_sets import read_data_set
from quizapp.exchange.lms_gradebook import LmsGradebook
from quizapp.exchange.roster import read_roster
from tests.fuzz.targets import PROBLEMS, TARGETS, VALUES, evaluate


@pytest.mark.parametrize(
    "source",
    [
        "gamma_shape_mle(a)",
        "expected_counts(0, a)",
        "binomial_loglik(3, n, p)",
        "poisson_loglik(word, 1)",
        "normal_loglik(a, 0, 1)",
        "gamma_loglik(a > 1, 1, 1)",
        "sd(a)",
        "shuffled(a)",
    ],
)
def test_a_function_of_a_list_says_so_when_given_anything_else(source):
    with pytest.raises(QuizappError, match=f"`{source.partition('(')[0]}` needs a list"):
        evaluate(source)


def test_deep_nesting_inside_what_is_not_allowed_is_refused():
    with pytest.raises(QuizappError, match="is not allowed"):
        formula.parse(f"x[{'-' * 490}1]", FUNCTIONS)


def test_text_that_no_page_could_hold_is_refused():
    with pytest.raises(QuizappError, match="half a character"):
        formula.parse(r"'\ud83d'", FUNCTIONS)
    assert formula.parse(r"'\u03bc'", FUNCTIONS)(VALUES) == "μ"


def test_a_message_shortens_what_it_quotes_and_keeps_its_advice():
    with pytest.raises(QuizappError, match=r"^p\.toml: kind.*unknown key; remove it$") as caught:
        problem_file.parse(f"{'kind' * 3000} = 1\n{PROBLEMS['t-test'].source}", "p")
    assert len(str(caught.value)) < 600


@pytest.mark.parametrize("read", [read_roster, LmsGradebook, read_data_set])
def test_the_cells_that_short_rows_lack_count_towards_the_limit(read):
    with pytest.raises(QuizappError, match="1,000,000 cells"):
        read(b"Email" + b",Name" * 199 + b"\n" + b"1\n" * 9000)


def test_a_workbook_is_as_wide_as_its_last_value():
    book = Workbook()
    for row in ["x", *range(200)]:
        book.active.append([row])

    def read():
        book.save(file := io.BytesIO())
        return read_data_set(file.getvalue())

    book.active["XFD2"].font = Font(bold=True)
    assert len(read().columns["x"]) == 200
    book.active["XFD2"] = "far"
    with pytest.raises(QuizappError, match="1,000,000 cells"):
        read()


def test_one_student_has_a_limited_number_of_sections():
    def roster(sections):
        return b"Email,Section\n" + b"".join(b"a@b.edu,Lab %d\n" % n for n in range(sections))

    assert len(read_roster(roster(100)).entries[0].sections) == 100
    with pytest.raises(QuizappError, match="row 2 is in more than 100 sections"):
        read_roster(roster(101))


def test_a_huge_cell_is_not_blamed_on_a_quotation_mark():
    with pytest.raises(QuizappError, match="Row 2 has a cell that is far too long"):
        read_roster(b"Name,Email\n" + b"a" * 140_000 + b",a@b.edu")


def test_a_quotation_mark_cannot_be_declared_the_separator():
    with pytest.raises(QuizappError, match="not a header"):
        read_roster(b'sep="\nName"Email\nAda"ada@example.edu')


@pytest.mark.parametrize("name", sorted(TARGETS.keys() - {"tables"}))
@settings(max_examples=15, derandomize=True, database=None, deadline=None)
@given(data=st.data())
def test_damaged_input_is_read_or_refused(name, data):
    parser, cases = TARGETS[name]
    try:
        parser(data.draw(cases))
    except QuizappError as error:
        assert str(error)


def _refuse_at_length(_):
    raise QuizappError("x" * 5000)


@pytest.mark.skipif(sys.platform != "linux", reason="the caps need Linux")
@pytest.mark.parametrize(
    ("parser", "kind"),
    [
        (lambda _: {}["key"], "KeyError"),
        (lambda _: bytearray(1 << 30), "MemoryError"),
        (lambda _: any(n < 0 for n in range(10**10)), "OutOfTime"),
        (_refuse_at_length, "AssertionError"),
    ],
)
def test_the_fuzzer_reports_a_crash_a_hog_and_an_unclear_message(parser, kind, monkeypatch):
    from tests.fuzz import __main__ as fuzzer

    monkeypatch.setattr(fuzzer, "MAX_SECONDS", 0.1)
    _, finds = fuzzer.fuzz(parser, st.none(), seconds=0.05, seed=0)
    assert {each.split()[0] for each in finds} == {kind}
