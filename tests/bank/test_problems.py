"""What holds for every built-in problem."""

import pytest

from quizapp.engine import bank
from quizapp.engine.catalogue import TOO_COARSE
from quizapp.engine.check import check
from quizapp.folders import shipped
from tests.engine.sketches import built_in


@pytest.mark.parametrize("id", bank.entries())
def test_simulated_students_find_no_fault(id):
    assert check(built_in(id), draws=30).faults == {}


@pytest.mark.parametrize("id", bank.entries())
def test_every_asked_step_has_a_hint_and_a_reason(id):
    assert [step.name for step in built_in(id).asked if not (step.hint and step.why)] == []


def test_every_file_is_listed_once_under_its_own_topic():
    files = [(path.parent.name, path.stem) for path in shipped("problems").glob("*/*.toml")]
    assert sorted(files) == sorted((entry.topic, entry.id) for entry in bank.entries().values())


def test_every_problem_comes_after_its_prerequisites():
    seen = set()
    for entry in bank.entries().values():
        assert seen >= set(entry.prerequisites), entry.id
        seen.add(entry.id)


def test_every_shared_mistake_is_in_use_and_worded_as_a_possibility():
    steps = [step for id in bank.entries() for step in built_in(id).asked]
    used = {slip.mistake for step in steps for slip in (*step.slips, *step.shortcuts)}
    used |= {option.mistake for step in steps for option in step.options.values()}
    assert bank.mistakes().keys() - used == {TOO_COARSE}
    for mistake in bank.mistakes().values():
        assert mistake.explanation.startswith("This is what you get if")
