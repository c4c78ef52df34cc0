import pytest

from quizapp.engine import routes
from quizapp.engine.check import check
from tests.engine.sketches import built_in, one_step, sketch


def faults(problem, draws=40):
    return " ".join(check(problem, draws).faults)


def test_a_problem_that_cannot_be_drawn_is_a_fault():
    assert "no usable variant" in faults(one_step("1", "places = 2", "mistakes.one_tail = '1'"))


def test_a_decision_that_nearly_always_goes_one_way_is_a_fault():
    problem = sketch("given.u = 'uniform(0, 1)'\nsteps.y = {ask = 'y', formula = 'u < 0.98'}")
    assert "not 30–70%" in faults(problem)


@pytest.mark.parametrize(("statement", "fault"), [(r"$\oops$", "typeset"), ("It is -0.0.", "-0")])
def test_a_statement_that_prints_badly_is_a_fault(statement, fault):
    assert fault in faults(sketch("steps.y = {ask = 'y', formula = '1', places = 1}", statement))


def test_the_simulated_students_notice_a_tolerance_that_is_too_tight(monkeypatch):
    monkeypatch.setattr(routes, "_WITH_EDGE", 0.4)
    assert "an honest answer fails" in faults(built_in("t-test"))


@pytest.mark.parametrize(
    "broken",
    ["valid = ['x > 0']", "require = ['x > 0']", "data.word = 'Words'",
     "steps.y.mistakes.one_tail = {formula = '9', when = 'x > 0'}"],
)  # fmt: skip
def test_a_list_or_text_in_the_wrong_place_is_a_fault_not_a_crash(broken):
    problem = sketch(f"""
        given = {{x = "[1, 2]", word = "'a'"}}
        steps.y.ask = "y"
        steps.y.formula = "sum(x)"
        steps.y.places = 1
        {broken}
    """)
    assert "must" in faults(problem)
