"""Mastery, reviews and the choice of the next problem, with no database."""

from datetime import timedelta
from random import Random

import pytest

from quizapp.course.practice.exposure import exposed_by_problem, exposed_by_variant
from quizapp.course.practice.habits import Usual
from quizapp.course.practice.rule import pick
from quizapp.course.practice.skills import Skill, problems_in
from quizapp.engine import bank
from quizapp.engine.variant import draw
from tests.course.classroom import NOW

DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)
ALL = problems_in(bank.topics())
TESTS = problems_in(["p-values"])


def after(*results):
    """Skills from results a minute apart, each a problem and a string of + and -."""
    skills, at = {}, NOW
    for problem, signs in results:
        for sign in signs:
            at += MINUTE
            skills[problem] = skills.get(problem, Skill(at, at)).after(clean=sign == "+", at=at)
    return skills


@pytest.mark.parametrize(
    ("signs", "mastered"), [("+", False), ("+-+", False), ("-++", True), ("++---", True)]
)
def test_mastery_takes_two_in_a_row_and_is_never_taken_back(signs, mastered):
    assert bool(after(("t-test", signs))["t-test"].mastered_at) is mastered


def test_reviews_spread_out_only_when_done_once_due_and_a_miss_starts_them_again():
    skill, gaps = after(("t-test", "++"))["t-test"], []
    assert skill.after(clean=True, at=NOW + DAY).due_at == skill.due_at
    mastered_at = skill.mastered_at
    for clean in (True, True, True, True, False, True, True):
        gaps.append((skill.due_at - skill.last_at).days)
        skill = skill.after(clean=clean, at=skill.due_at)
    assert gaps == [3, 7, 21, 60, 60, 1, 3]
    assert skill.mastered_at == mastered_at


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ([], "wald-p-value"),
        ([("wald-p-value", "+")], "z-test"),  # not the t test, which builds on it
        ([("wald-p-value", "+"), ("z-test", "+")], "wald-p-value"),
        ([("wald-p-value", "++")], "t-test"),
        ([("z-test", "-")], "z-test"),
        ([("wald-p-value", "--")], "z-test"),
        ([("wald-p-value", "++"), ("two-means-wald", "--")], "z-test"),
    ],
)
def test_the_next_problem_follows_results_and_prerequisites(results, expected):
    assert pick(TESTS, after(*results), [], NOW + DAY).problem == expected


def test_a_review_that_is_due_comes_before_anything_new():
    skills = after(("z-test", "++"), ("wald-p-value", "++"))
    picked = pick(TESTS, skills, [], NOW + 4 * DAY)
    assert picked.problem == "z-test"
    assert "review" in picked.why


def test_a_usual_mistake_brings_a_problem_that_shows_it_but_not_twice_running():
    usual = [Usual("one_tail", 2, NOW, "t-test", avoided=False)]
    picked = pick(ALL, after(("data-and-parameters", "+")), usual, NOW + DAY)
    assert (picked.problem, picked.mistake) == ("t-test", "one_tail")
    assert pick(ALL, after(("t-test", "+")), usual, NOW + DAY).problem == "data-and-parameters"


def test_a_flawless_student_masters_the_bank_in_two_goes_each_after_the_prerequisites():
    results = []
    for _ in range(2 * len(ALL)):
        skills = after(*results)
        problem = pick(ALL, skills, [], NOW + DAY).problem
        assert all(skills[id].mastered_at for id in bank.entries()[problem].prerequisites)
        results.append((problem, "+"))
    assert sorted(problem for problem, _ in results) == sorted(ALL * 2)
    assert pick(ALL, after(*results), [], NOW + DAY).problem == "data-and-parameters"


def test_whatever_the_record_the_pick_is_one_of_those_offered():
    rng = Random(1)
    for _ in range(300):
        problems = problems_in(rng.sample(list(bank.topics()), rng.randint(1, 3)))
        results = [(rng.choice(ALL), rng.choices("++-", k=3)) for _ in range(rng.randrange(200))]
        usual = [Usual(rng.choice(list(bank.mistakes())), 2, NOW, rng.choice(ALL), avoided=False)]
        now = NOW + rng.uniform(0, 6) * DAY
        assert pick(problems, after(*results), usual, now).problem in problems


def test_the_mistakes_read_from_a_file_are_those_that_the_engine_can_name():
    for id in ALL:
        problem = bank.load(id)
        named = {s.mistake for step in problem.asked for s in (*step.slips, *step.shortcuts)}
        named |= {o.mistake for step in problem.asked for o in step.options.values() if o.mistake}
        assert exposed_by_problem(id) - {"rounded_too_coarsely"} == named, id
        assert exposed_by_variant(draw(problem, 1)).keys() <= exposed_by_problem(id), id
