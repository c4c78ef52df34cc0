from collections import Counter

import pytest

from quizapp.engine.display import questions, statement_html
from quizapp.engine.marking import mark
from quizapp.engine.problem import ProblemError
from quizapp.engine.variant import draw, restore, supply, undecided
from tests.engine.sketches import marked, sketch

POOL = """
[steps.pick]
ask = "Which?"
kind = "{kind}"
[steps.pick.options]
right_1 = {{ text = "one", right = true }}
right_2 = {{ text = "two", right = true }}
right_3 = {{ text = "three", right = "1 < 2", why = "Never shown." }}
wrong_1 = {{ text = "four", why = "Not $x$.", mistake = "accepted_null" }}
wrong_2 = {{ text = "five", why = "Not five." }}
wrong_3 = {{ text = "six", why = "Not six." }}
wrong_4 = {{ text = "seven", why = "Not seven." }}
hidden = {{ text = "eight", why = "Not eight.", when = "2 < 1" }}
"""
SINGLE, SEVERAL = (sketch(POOL.format(kind=kind)) for kind in ("choice", "choices"))
TWO_OF_FOUR = {"pick_options": "right_1 wrong_1 right_2 wrong_2"}

COMPUTED = sketch("""
[steps.p]
ask = "p"
formula = "0.03"
places = 3
mistakes.two_tails = "0.06"
[steps.band]
ask = "How strong is the evidence?"
formula = "'strong' if p < 0.05 else 'weak' if p < 0.1 else 'none'"
shuffle = false
options = { strong = { text = "Strong" }, weak = { text = "Weak" }, none = { text = "None" } }
""")


def texts(variant):
    return {option.value: option.label_html for option in questions(variant)[0].options}


def test_a_single_choice_shows_one_right_option_in_any_position():
    variants = [draw(SINGLE, seed) for seed in range(400)]
    for variant in variants:
        right = [letter for letter, text in texts(variant).items() if text in "one two three"]
        assert right == [variant.key_json()["pick"]]
    positions = Counter(variant.key_json()["pick"] for variant in variants)
    assert sorted(positions) == list("ABCD")
    assert min(positions.values()) > 70
    assert len({text for variant in variants for text in texts(variant).values()}) == 7


def test_a_multiple_choice_has_some_right_options_but_never_all():
    assert {len(draw(SEVERAL, s).key_json()["pick"].split()) for s in range(60)} == {1, 2, 3}


def test_the_options_shown_are_stored_with_the_variant():
    variant = draw(SEVERAL, 5)
    assert texts(restore(SEVERAL, variant.given_json())) == texts(variant)
    assert undecided(SEVERAL, []) == ["pick_options"]


def test_nothing_shown_to_a_student_holds_an_options_id_or_reason():
    variant = draw(SINGLE, 0)
    shown = statement_html(variant) + repr(questions(variant, hints=True))
    assert not any(word in shown for word in ("right_", "wrong_", "Not "))


@pytest.mark.parametrize(
    ("typed", "credit"),
    [("A, C", 1), ("c a", 1), ("(A) and (C)", 1), ("A", 0.5), ("ABC", 0.5), ("AB", 0), ("ABCD", 0)],
)
def test_ticks_earn_right_ones_found_less_wrong_ones_ticked(typed, credit):
    assert marked(SEVERAL, TWO_OF_FOUR, pick=typed).score == credit


def test_a_wrong_option_gets_its_reason_and_its_mistake():
    result = marked(SEVERAL, TWO_OF_FOUR, pick="A, B, C").steps["pick"]
    assert (result.mistake, result.reason) == ("accepted_null", "B: Not $x$.")


@pytest.mark.parametrize("typed", ["E", "A, B", "one", "1"])
def test_anything_but_one_offered_letter_is_asked_again(typed):
    assert mark(draw(SINGLE, 0), {"pick": typed}).unreadable


@pytest.mark.parametrize("order", ["right_1 right_1 wrong_1 wrong_2", "right_1 nope", 3])
def test_supplied_options_must_be_the_problems_own(order):
    with pytest.raises(ProblemError, match="pick_options"):
        supply(SINGLE, {"pick_options": order})


@pytest.mark.parametrize(
    ("p", "band", "verdict", "credit"),
    [("0.03", "A", "correct", 1), ("0.06", "B", "follows", 1), ("0.06", "A", "wrong", 0),
     ("0.5", "C", "follows", 0), ("", "A", "wrong", 0)],
)  # fmt: skip
def test_a_computed_choice_is_judged_on_the_students_own_working(p, band, verdict, credit):
    result = marked(COMPUTED, p=p, band=band).steps["band"]
    assert (result.verdict, result.credit) == (verdict, credit)


def test_a_wrong_option_must_say_why():
    with pytest.raises(ProblemError, match=r"options\.wrong_2: say in `why`"):
        sketch(POOL.format(kind="choice").replace(', why = "Not five."', ""))
