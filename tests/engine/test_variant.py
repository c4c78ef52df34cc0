import json

import pytest

from quizapp.engine.problem import ProblemError
from quizapp.engine.variant import draw, restore, supply, undecided
from tests.engine.sketches import SALARIES, built_in, one_step, sketch


def test_a_stored_variant_gives_the_same_key_without_its_seed():
    variant = draw(built_in("t-test"), 7)
    stored = json.loads(json.dumps(variant.given_json()))
    assert restore(variant.problem, stored).key_json() == variant.key_json()


def test_what_only_helped_to_draw_the_data_is_not_stored():
    assert list(draw(built_in("t-test"), 7).given) == ["story", "mu0", "alpha", "x", "n"]


def test_the_key_comes_from_the_rounded_data():
    problem = sketch("""
        given.x = "round([5.04, 5.14, 5.26, 5.36], 1)"
        steps.s = {ask = "s", formula = "sd(x)", places = 3}
    """)
    assert round(draw(problem, 0).key_json()["s"], 3) == 0.183


def test_pinned_choices_are_kept_and_the_rest_is_drawn():
    variants = [draw(built_in("t-test"), s, {"alpha": 0.02, "story": "tablets"}) for s in range(9)]
    assert {(v.given["alpha"], v.given["story"]) for v in variants} == {(0.02, "tablets")}
    assert len({v.key_json()["t"] for v in variants}) == 9


@pytest.mark.parametrize(
    ("id", "pinned", "check"),
    [
        ("t-test", {"x": [7, 7, 7, 7]}, "steps.t.*divides by zero"),
        ("bernoulli-se", {"n": 25, "k": 0}, "requirement"),
        ("bernoulli-se", {"n": 50, "k": 25}, "`counted_failures` would pass"),
        (
            "wald-p-value",
            {"estimate": 1.958, "se": 1, "theta0": 0, "alpha": 0.05},
            "could flip the decision",
        ),
    ],
)
def test_an_unfair_variant_is_never_issued_and_the_failed_check_is_named(id, pinned, check):
    with pytest.raises(ProblemError, match=check):
        draw(built_in(id), 0, pinned)


def test_a_whole_number_that_differs_only_by_binary_noise_is_screened_out():
    problem = one_step("3", "kind = 'whole'", "mistakes.one_tail = '0.1 * 3 * 10'")
    with pytest.raises(ProblemError, match="`one_tail` would pass"):
        draw(problem, 0)


def test_mistakes_that_look_alike_are_screened_out():
    problem = one_step("1", "places = 2", "mistakes.one_tail = '2'", "mistakes.z_for_t = '2.01'")
    with pytest.raises(ProblemError, match="`one_tail` and `z_for_t` would look alike"):
        draw(problem, 0)


def test_supplied_givens_skip_screening():
    assert supply(built_in("bernoulli-se"), {"n": 50, "k": 25}).key_json()["p_hat"] == 0.5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"alpha": 5}, "0 < alpha < 1"),
        ({"x": 3}, "list of numbers"),
        ({"alpha": [0.1, 0.2]}, "has no value"),
        ({"x": []}, "list of 1 to 5000"),
        ({"x": [1, None]}, "must be a number"),
        ({"x": [1] * 5001}, "list of 1 to 5000"),
        ({"mu0": float("nan")}, "must be a number"),
        ({"mu0": [1, 2]}, "steps.t"),
        ({"mu0": "high"}, "steps.t"),
        ({"n": 4}, "`n` disagrees"),
        ({"mu": 4}, "did you mean `mu0`"),
        ({"story": "dragons"}, "one of bottles"),
    ],
)
def test_unusable_givens_get_a_message(change, message):
    with pytest.raises(ProblemError, match=message):
        supply(built_in("t-test"), SALARIES | change)


def test_the_givens_that_the_key_still_lacks_are_known():
    assert undecided(built_in("t-test"), SALARIES) == []
    assert undecided(built_in("t-test"), ["x"]) == ["alpha", "mu0"]


def test_a_sample_cannot_be_huge():
    problem = sketch(
        "given.x = 'normal(0, 1, 1e9)'\nsteps.y = {ask='y', formula='sum(x)', places=1}"
    )
    with pytest.raises(ProblemError, match="1 to 5000 values"):
        draw(problem, 0)
