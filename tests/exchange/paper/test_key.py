"""A marker who goes by the printed key agrees with the site's marking."""

from html import unescape

import pytest

from quizapp.engine import bank
from quizapp.engine.marking import mark
from quizapp.engine.marks import Verdict
from quizapp.engine.problem import Kind
from quizapp.engine.variant import draw, supply
from quizapp.exchange.paper import key


@pytest.mark.parametrize("id", bank.entries())
def test_the_key_passes_and_its_mistakes_fail(id):
    variant = draw(bank.load(id), 3)
    entries = key.entries(variant)
    right = {name: str(value) for name, value in variant.key_json().items()}
    right |= {n: "yes" if v == "True" else "no" for n, v in right.items() if v in ("True", "False")}

    def marked(step, text):
        return mark(variant, right | {step.name: text}).steps[step.name]

    for step in variant.problem.asked:
        entry = entries[step.name]
        if step.kind is Kind.WRITTEN or "<math" in entry.answer + entry.spread:
            continue
        for text in (entry.answer, *entry.spread.split(" to ") * bool(entry.spread)):
            assert marked(step, text).verdict is Verdict.CORRECT, (step.name, text)
        for gives, title in entry.mistakes:
            if "<math" not in gives:
                result = marked(step, gives)
                assert result.verdict is not Verdict.CORRECT, (step.name, gives)
                if result.mistake and step.kind is Kind.NUMBER:
                    assert variant.problem.mistakes[result.mistake].title == unescape(title)


def test_a_textbook_wald_test():
    given = {"estimate": 0.6, "se": 0.05, "theta0": 0.5, "alpha": 0.05}
    entries = key.entries(supply(bank.load("wald-p-value"), given))
    assert [entry.answer for entry in entries.values()] == ["2.00", "0.0455", "Yes"]
    assert entries["p"].spread == "0.0455 to 0.0456"  # twice the table's 0.0228
    assert "0.0228" in dict(entries["p"].mistakes)
