from random import Random

from quizapp.engine import bank
from quizapp.engine.marking import mark, unreadable_in
from quizapp.engine.marks import Verdict
from quizapp.engine.variant import draw

TEXTS = ["", "what", "0.5", "-7", "1e9", "a", "yes", "1/0", "1/(n-n)", "log(-1-n*n)", "2 +"]


def test_reading_alone_refuses_exactly_what_marking_cannot_read():
    rng, reasons = Random(1), set()
    for problem_id in [*[*bank.entries()][::6], "mse-formulas"]:
        variant = draw(bank.load(problem_id), 1)
        for _ in range(12):
            typed = {step.name: rng.choice(TEXTS) for step in variant.problem.asked}
            marks = mark(variant, typed).steps
            refused = {name: m for name, m in marks.items() if m.verdict is Verdict.UNREADABLE}
            assert unreadable_in(variant, typed) == refused
            reasons |= {each.reason for each in refused.values()}
    assert any("formula has no value" in each for each in reasons)
