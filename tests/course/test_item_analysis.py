"""The statistics, against numpy, scipy and an analysis of variance by statsmodels."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.anova import AnovaRM

from quizapp.course.insights.item_analysis import (
    MIN_STUDENTS,
    Unknown,
    cronbach_alpha,
    distribution,
    item_rest_correlation,
)


def simulated_marks(seed):
    rng = np.random.default_rng(seed)
    students, items = rng.integers(MIN_STUDENTS, 40), rng.integers(2, 7)
    skill = rng.normal(size=(students, 1)) * rng.uniform(-0.3, 1, items)
    marks = np.clip(0.6 + 0.3 * (skill + rng.normal(size=(students, items))), 0, 1)
    return (marks * rng.choice([100, 600, 1000], items)).round().astype(int)


@pytest.mark.parametrize("seed", range(8))
def test_alpha_equals_hoyts_analysis_of_variance(seed):
    marks = simulated_marks(seed)
    long = pd.DataFrame([(*at, mark) for at, mark in np.ndenumerate(marks)], columns=[*"sim"])
    between_students = AnovaRM(long, "m", subject="i", within=["s"]).fit().anova_table
    assert cronbach_alpha(marks.tolist()) == pytest.approx(1 - 1 / between_students.iloc[0, 0])


@pytest.mark.parametrize("seed", range(8))
def test_discrimination_leaves_the_item_out_of_the_total(seed):
    marks = simulated_marks(seed)
    expected = stats.pearsonr(marks[:, 0], marks[:, 1:].sum(axis=1)).statistic
    found = item_rest_correlation(marks[:, 0].tolist(), marks.sum(axis=1).tolist())
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(8))
def test_distribution_agrees_with_numpy(seed):
    percents = np.append(np.random.default_rng(seed).integers(0, 201, 30) / 2, [0, 10, 90, 100])
    found = distribution(percents.tolist())
    assert found.counts == np.histogram(percents, 10, (0, 100))[0].tolist()
    assert [found.mean, found.median, *found.quartiles] == pytest.approx(
        [percents.mean(), *np.percentile(percents, [50, 25, 75])]
    )


def test_a_score_above_full_marks_is_in_the_top_band():
    assert distribution([120.0]).counts[-1] == 1


def test_a_tiny_class_gets_no_statistic():
    marks = list(range(MIN_STUDENTS - 1))
    assert item_rest_correlation(marks, [3 * mark for mark in marks]) is Unknown.TOO_FEW
    assert cronbach_alpha([[mark, mark] for mark in marks]) is Unknown.TOO_FEW
    assert distribution(marks).quartiles is None
    assert distribution([]) is None


def test_no_variance_gives_a_reason_and_no_number():
    varied = list(range(12))
    assert item_rest_correlation([5] * 12, varied) is Unknown.ALL_ALIKE
    assert item_rest_correlation(varied, [mark + 7 for mark in varied]) is Unknown.REST_ALIKE
    assert cronbach_alpha([[mark, 12 - mark] for mark in varied]) is Unknown.ALL_ALIKE
    assert cronbach_alpha([[mark] for mark in varied]) is Unknown.ONE_PROBLEM


def test_problems_that_disagree_give_a_negative_alpha():
    # The parts' variances are v and 4v, and the total's is v.
    assert cronbach_alpha([[mark, 24 - 2 * mark] for mark in range(12)]) == pytest.approx(-8)
