"""Tests a problem by drawing many variants and playing simulated students on each."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random

from scipy.special import bdtr

from quizapp.engine import display, simulated
from quizapp.engine.marking import mark
from quizapp.engine.marks import Verdict
from quizapp.engine.problem import Kind, Problem
from quizapp.engine.solution import work_out
from quizapp.engine.variant import Variant, draw
from quizapp.errors import QuizappError

HONEST_STUDENTS = 4  # on each variant
LEAST_NAMED = 0.99
LEAST_DECIDED = 0.3  # the share of variants in which a decision goes its rarer way
EXACT_FROM = 1000  # with fewer cases, a share is a fault only where chance cannot explain it

_MISPRINT = re.compile(r"\b(?:nan|inf)\b|(?<![\w)])-0(?:\.0+)?(?!\.?\d)")


@dataclass
class Report:
    problem: str
    draws: int = 0
    honest: int = 0
    honest_failed: int = 0
    mistaken: int = 0
    mistaken_passed: int = 0
    mistaken_named: int = 0
    mistaken_carried: int = 0  # every other step earned its credit
    uncarried: str = ""  # an example
    yes: Counter[str] = field(default_factory=Counter)
    faults: dict[str, str] = field(default_factory=dict)  # each kind, with its first example

    def fault(self, what: str, example: str = "") -> None:
        self.faults.setdefault(what, example)


def check(problem: Problem, draws: int) -> Report:
    """Play the variants with seeds 0, 1, 2 and so on, which `quizapp solve --seed` shows again."""
    report = Report(problem.id)
    unnamed: Counter[str] = Counter()
    for seed in range(draws):
        try:
            variant = draw(problem, seed)
            report.draws += 1
            report.yes.update(name for name, key in variant.key_json().items() if key is True)
            _read_through(variant, seed, report)
            _play_honest(variant, seed, report)
            unnamed.update(_play_mistaken(variant, seed, report))
        except QuizappError as error:
            report.fault(str(error).removeprefix(f"{problem.id}: "), f"seed {seed}")
            return report

    if _falls_short(report.mistaken_named, report.mistaken, LEAST_NAMED):
        [(worst, times)] = unnamed.most_common(1)
        report.fault(f"mistakes go unnamed too often: `{worst}` {times} times")
    if _falls_short(report.mistaken_carried, report.mistaken, LEAST_NAMED):
        report.fault("mistakes too often cost the later steps their credit", report.uncarried)
    for step in problem.asked:
        yes = report.yes[step.name]
        if step.kind is Kind.DECISION and _falls_short(min(yes, draws - yes), draws, LEAST_DECIDED):
            report.fault(f"steps.{step.name} is yes in {yes / draws:.0%} of variants, not 30–70%")
    return report


def _falls_short(count: int, total: int, share: float) -> bool:
    beyond_chance = total >= EXACT_FROM or float(bdtr(count, total, share)) < 0.01
    return count < share * total and beyond_chance


def _read_through(variant: Variant, seed: int, report: Report) -> None:
    """Render all that a student sees, and submit the solution's own answers."""
    display.statement_html(variant)
    display.questions(variant)
    lines = work_out(variant)
    texts = [display.statement_text(variant), *(f"{x.why_text} {x.working_text}" for x in lines)]
    if misprint := _MISPRINT.search(" ".join(texts)):
        report.fault(f"it prints `{misprint[0]}`", f"seed {seed}")

    for name, result in mark(variant, {line.name: line.answer for line in lines}).steps.items():
        if result.verdict is not Verdict.CORRECT:
            report.fault(f"the solution's own answer fails at steps.{name}", f"seed {seed}")


def _play_honest(variant: Variant, seed: int, report: Report) -> None:
    rng = Random(seed)
    for _ in range(HONEST_STUDENTS):
        answers = simulated.honest(variant, rng)
        marks = mark(variant, answers).steps
        failed = [name for name in marks if marks[name].verdict is not Verdict.CORRECT]
        report.honest += 1
        if failed:
            report.honest_failed += 1
            report.fault(f"an honest answer fails at steps.{failed[0]}", _example(seed, answers))


def _play_mistaken(variant: Variant, seed: int, report: Report) -> Iterator[str]:
    """Make each mistake once, and yield those that go unnamed."""
    rng = Random(seed)
    for step, slip in simulated.possible_slips(variant):
        answers = simulated.work(variant, rng, slip)
        marks = dict(mark(variant, answers).steps)
        result = marks.pop(step.name)
        if result.verdict in (Verdict.UNREADABLE, Verdict.BLANK):  # an impossible value
            continue
        report.mistaken += 1
        lost = [n for n, m in marks.items() if m.read_as and not m.credit]
        report.mistaken_carried += not lost
        if lost:
            report.uncarried = f"`{slip.mistake}` at steps.{lost[0]}; {_example(seed, answers)}"
        if result.credit:
            report.mistaken_passed += 1
            report.fault(f"`{slip.mistake}` passes at steps.{step.name}", _example(seed, answers))
        elif result.mistake == slip.mistake:
            report.mistaken_named += 1
        else:
            yield slip.mistake


def _example(seed: int, answers: simulated.Answers) -> str:
    return f"seed {seed}, answers {json.dumps(answers)}"
