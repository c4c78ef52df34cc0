import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quizapp.engine.answers import read
from quizapp.engine.typed import Unreadable
from tests.engine.sketches import one_step, seeded

[NUMBER] = one_step("1", "places = 2").asked
[DECISION] = one_step("1 < 2").asked

# fmt: off
READABLE = {
    ".5": 0.5, "5.": 5, "+5": 5, "007": 7, " 1.5 ": 1.5, "0.05.": 0.05, "1.5\u00a0": 1.5,
    "1·85": 1.85, "p = 0·0647": 0.0647, "0.5·3": 1.5, "2·10^-4": 2e-4,
    "0,047": 0.047, ",5": 0.5, "12,5": 12.5, "-0,250": -0.25, "1234,567": 1234.567,
    "1,234.5": 1234.5, "1.234,5": 1234.5, "1 234,5": 1234.5, "1'234.5": 1234.5,
    "1,234,567": 1234567, "1\u202f234": 1234, "1,23,456.5": 123456.5,
    "−1.7": -1.7, "–1.7": -1.7, "—1.7": -1.7, "－1.7": -1.7, "- 1.7": -1.7, "\u200e-1.7": -1.7,
    "3/8": 0.375, "½": 0.5, "3 ÷ 8": 0.375, "82%": 0.82, "8,2 %": 0.082,
    "2.5e-4": 2.5e-4, "2.5 E-4": 2.5e-4, "2,5E-04": 2.5e-4, "2.5×10^-4": 2.5e-4,
    "2.5*10^-4": 2.5e-4, "2.5 x 10^(-4)": 2.5e-4, "2.5·10⁻⁴": 2.5e-4, "10^-3": 0.001,
    "p = 0.03": 0.03, "p-value: 0.03": 0.03, "x̄≈5": 5, "t(9) = -2.1": -2.1, "=3/8": 0.375,
    "3/8 = 0.375": 0.375, "１２．５": 12.5, "٣٫٥": 3.5,
    "sqrt(0.4*0.6/100)": 0.04898979485566356, "SQRT(0,25)": 0.5, "√16": 4, "2^3^2": 512,
    "-2^2": -4, "2(3+1)": 8, "(2)(3)": 6, "2sqrt(4)": 4, "ln(2π)": math.log(math.tau),
    "3²": 9, "ln(e)": 1, "2*pi": math.tau, "[1+2]*3": 9,
}
UNREADABLE = [
    "1,250", "-1,645", "<0.05", ">3", "1.2.3", "1 2", "1½", "abc", "5 or 6", "1..2", "(1", "3+",
    "mean(x)", "x", "n", "sum(1)", "normal_sf(2)", "sqrt", "__import__('os')", "[1, 2]", "1, 2",
    "9^9^9", "9**9**9**9", "1e999", "1e-999", "1e99999999999",
    "0e999", "1/2(3)", "1/2pi", "2^-2(3)", "ln 2pi", "2.5e", "0.01<p<0.02",
    "0·5/2",
    "nan", "inf", "∞", "1/0",
    "sqrt(-1)", "(-8)^0.5", "exp(1000)", "p != 3", "p >= 3", "1:3", "=", "%", "\x00", "1" * 10**6,
    "(" * 99 + "1" + ")" * 99 + "+", "-" * 150 + "1",
]
# fmt: on


@pytest.mark.parametrize(("text", "value"), READABLE.items())
def test_numbers_are_read_as_people_type_them(text, value):
    assert read(NUMBER, text).value == pytest.approx(value, rel=1e-12)


@pytest.mark.parametrize("text", UNREADABLE, ids=lambda text: ascii(text[:20]))
def test_anything_else_is_asked_again(text):
    with pytest.raises(Unreadable):
        read(NUMBER, text)


def test_an_ambiguous_comma_gets_both_readings():
    with pytest.raises(Unreadable, match=r"1\.250 or 1250"):
        read(NUMBER, "1,250")


@pytest.mark.parametrize(("text", "echo"), [("0.00003", "0.00003"), ("3e-5", "0.00003"),
                                            ("3/8", "0.375"), ("-0.00", "0")])  # fmt: skip
def test_the_echo_shows_the_number_in_full(text, echo):
    assert read(NUMBER, text).read_as == echo


@pytest.mark.parametrize(("text", "unit"), [("5.5 ml", "ml"), ("5.5MPa", "MPa"), ("5.5%", "%"),
                                            ("5.5 mm^2", "mm²"), ("5.5 mm²", "mm²")])  # fmt: skip
def test_the_steps_own_unit_may_follow_the_number(text, unit):
    assert read(NUMBER, text, unit).value == 5.5


def test_spaces_alone_are_a_blank():
    assert read(NUMBER, " \t\u00a0") is None


def test_a_decision_is_yes_or_no_in_any_case():
    assert [read(DECISION, text).value for text in ("Yes", " NO. ")] == [True, False]
    with pytest.raises(Unreadable):
        read(DECISION, "maybe")


@seeded
@given(
    st.floats(-1e12, 1e12),
    st.sampled_from(["{:.4f}", "{:,.4f}", "{:.6e}", "{:.6E}"]),
    st.booleans(),
)
def test_a_printed_number_reads_back_in_either_locale(number, layout, continental):
    text = layout.format(number if abs(number) > 1e-200 else 0.0)
    typed = text.translate(str.maketrans(".,-", ",.−")) if continental else text
    assert read(NUMBER, typed).value == float(text.replace(",", ""))


@seeded
@given(st.text(max_size=30) | st.text("0123456789.,+-*/^()eE%<= sqrtlnpix√²", max_size=12))
def test_any_text_is_a_finite_number_a_blank_or_unreadable(text):
    try:
        answer = read(NUMBER, text)
    except Unreadable as error:
        assert str(error)
    else:
        assert answer is None or math.isfinite(answer.value)
