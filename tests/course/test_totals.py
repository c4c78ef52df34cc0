"""The arithmetic of a total, against sums done by hand."""

import random
from datetime import timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest

from quizapp.course.grades.categories import Category
from quizapp.course.grades.totals import Scheme, Use, reckon
from quizapp.course.problem_sets.policy import Policy
from tests.course.classroom import DUE, LATE, NOW


def total(sets, categories=(), excused=(), extensions=None, hidden=(), now=LATE, policy=None):
    """Sets are (earned, points, category) and categories (weight, dropped); ids count from 0."""
    scheme = Scheme(
        [
            SimpleNamespace(
                id=id, points=Decimal(points), category_id=of, policy=policy or Policy(due_at=DUE)
            )
            for id, (_, points, of) in enumerate(sets)
        ],
        [Category(id, str(id), Decimal(w), drop) for id, (w, drop) in enumerate(categories)],
        now,
    )
    earned = {id: None if each[0] is None else Decimal(each[0]) for id, each in enumerate(sets)}
    return reckon(scheme, earned, excused, extensions or {}, hidden)


def test_with_no_categories_the_total_goes_by_points():
    result = total([(5, 10, None), (30, 30, None)])
    assert (result.earned, result.possible, result.percent) == (35, 40, Decimal("87.5"))


def test_categories_are_weighted_whatever_their_points():
    result = total([(5, 10, 0), (10, 10, 0), (100, 200, 1)], [(40, 0), (60, 0)])
    assert [(part.percent, part.contribution) for part in result.parts] == [(75, 30), (50, 30)]
    assert result.percent == 60


def test_weights_that_do_not_add_to_100_are_shares_of_their_sum():
    assert total([(10, 10, 0), (0, 10, 1)], [(10, 0), (30, 0)]).percent == 25


def test_an_empty_or_wholly_excused_category_is_left_out():
    result = total([(8, 10, 0), (1, 10, 1)], [(20, 0), (50, 1), (30, 0)], excused={1})
    assert (result.percent, result.weight) == (80, 20)
    assert [part.percent for part in result.parts] == [80, None, None]


def test_a_set_in_no_category_or_one_of_no_weight_does_not_count():
    result = total([(8, 10, 0), (0, 10, None), (0, 10, 1)], [(100, 0), (0, 0)])
    assert (result.earned, result.possible, result.percent) == (8, 10, 80)
    assert result.uses == {0: Use.COUNTED, 1: Use.UNWEIGHTED, 2: Use.UNWEIGHTED}


def test_categories_change_nothing_until_a_set_is_in_one():
    assert total([(8, 10, None)], [(100, 0)]).percent == 80


def test_the_lowest_percentage_is_dropped_not_the_fewest_points():
    result = total([(4, 5, 0), (10, 20, 0), (9, 10, 0)], [(100, 1)])
    assert (result.uses[1], result.earned, result.possible) == (Use.DROPPED, 13, 15)


def test_of_equal_lowest_scores_the_larger_set_is_dropped():
    assert total([(0, 5, 0), (None, 20, 0), (15, 15, 0)], [(100, 1)]).percent == 75


def test_an_excusal_uses_up_no_drop_and_one_set_always_stays():
    sets = [(0, 10, 0), (2, 10, 0), (9, 10, 0)]
    assert total(sets, [(100, 1)], excused={0}).percent == 90
    assert total(sets, [(100, 5)]).percent == 90


@pytest.mark.parametrize(
    ("terms", "percent"),
    [
        ({"now": NOW}, 100),
        ({"now": LATE}, 50),
        ({"extensions": {1: LATE + timedelta(days=1)}}, 100),
        ({"policy": Policy()}, 50),
        ({"policy": Policy(opens_at=DUE), "now": NOW}, 100),
    ],
)
def test_an_unstarted_set_counts_as_zero_only_once_it_is_owed(terms, percent):
    assert total([(10, 10, None), (None, 10, None)], **terms).percent == percent


def test_the_total_is_rounded_once_and_half_up():
    # (1/3 + 2/3 + 3/2000 + 0) / 4 is 25.0375%, and 1/16 is 6.25% exactly.
    sets = [(1, 3, 0), (2, 3, 1), (3, 2000, 2), (0, 1, 3)]
    assert total(sets, [(25, 0)] * 4).percent == Decimal("25.0")
    assert total([(1, 16, None)]).percent == Decimal("6.3")
    # Rounded first, 66.7% and 66.6% would give 66.7%.
    assert total([("666.51", 1000, 0), ("666.48", 1000, 1)], [(50, 0)] * 2).percent == Decimal(
        "66.6"
    )


def test_dropping_never_lowers_a_total_and_a_hidden_score_never_moves_one():
    rng = random.Random(4)
    for _ in range(200):
        worth = [rng.randint(1, 30) for _ in range(6)]
        sets = [(rng.randint(0, points), points, rng.randrange(2)) for points in worth]
        dropping = [(30, rng.randrange(3)), (70, rng.randrange(3))]
        assert total(sets, dropping).percent >= total(sets, [(30, 0), (70, 0)]).percent

        one, other = (total([(x, *sets[0][1:]), *sets[1:]], dropping, hidden={0}) for x in (0, 1))
        assert one == other
