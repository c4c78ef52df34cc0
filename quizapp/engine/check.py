"""Tests a problem by drawing many variants and playing simulated students on each."""

import json
import math
import os
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from random import Random

from scipy.special import bdtr

from quizapp.engine import bank, display, population, prose, simulated
from quizapp.engine.effort import Allowance
from quizapp.engine.marking import mark
from quizapp.engine.marks import CAP, Verdict
from quizapp.engine.problem import Kind, Problem, Slip, Step
from quizapp.engine.simulated import Answers
from quizapp.engine.solution import work_out
from quizapp.engine.variant import Variant, draw
from quizapp.errors import QuizappError

HONEST_STUDENTS = 4  # on each variant
LEAST_NAMED = 0.99
LEAST_DECIDED = 0.3  # the share of variants in which a decision goes its rarer way
LEAST_DISTINCT = 0.99  # the share of variants, with a drawn sample, that repeat no other
MOST_LAZY = CAP + 0.005  # 25% to the nearest point: a fixed answer is now and then right by luck
EXACT_FROM = 1000  # with fewer cases, a share is a fault only where chance cannot explain it

_SAMPLERS = {"normal", "binomial", "poisson", "geometric", "exponential", "gamma", "multinomial"}
_SAMPLERS.add(population.SAMPLE)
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
    yes: dict[str, float] = field(default_factory=dict)  # each decision's share of variants
    repeats: int | None = None  # none without a drawn sample
    lazy: float | None = None  # the best pattern's mean score; none without a number to find
    faults: dict[str, str] = field(default_factory=dict)  # each kind, with its first example


def check(problem: Problem, draws: int, work: float = math.inf) -> Report:
    """Play the variants with seeds 0, 1, 2 and so on, which `quizapp solve --seed` shows again.

    No more are started once about half of `work` operations have been done.
    """
    trial, seed = _Trial(problem), 0
    try:
        with Allowance("check it here", work) as allowance:
            for seed in range(draws):
                trial.play(draw(problem, seed), seed)
                if allowance.left < work / 2:
                    break
    except QuizappError as error:
        trial.fault(str(error).removeprefix(f"{problem.id}: "), f"seed {seed}")
    else:
        trial.judge_shares()
    return trial.report


def check_all(ids_or_paths: Sequence[str], draws: int) -> Iterator[Report]:
    """A report on each problem in turn, using every core."""
    job = partial(_load_and_check, draws=draws)
    if len(ids_or_paths) == 1:
        yield job(ids_or_paths[0])
        return
    pool = ProcessPoolExecutor(min(len(ids_or_paths), os.cpu_count() or 1, 16))
    try:
        yield from pool.map(job, ids_or_paths)
    finally:
        pool.shutdown(cancel_futures=True)


def _load_and_check(id_or_path: str, draws: int) -> Report:
    return check(bank.load(id_or_path), draws)


def honest_scripts(variant: Variant, seed: int) -> list[Answers]:
    rng = Random(seed)
    return [simulated.honest(variant, rng) for _ in range(HONEST_STUDENTS)]


def mistaken_scripts(variant: Variant, seed: int) -> Iterator[tuple[Step, Slip, Answers]]:
    """Each mistake made once, with the step at which it shows."""
    rng = Random(seed)
    for step, slip in simulated.possible_slips(variant):
        yield step, slip, simulated.work(variant, rng, slip)


class _Trial:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.report = Report(problem.id)
        self.keys: list[dict[str, object]] = []
        self.unnamed: Counter[str] = Counter()
        self.uncarried = ""
        self.patterns: list[Answers] = []
        self.lazy_scores: defaultdict[int, list[float]] = defaultdict(list)

    def fault(self, what: str, example: str = "") -> None:
        self.report.faults.setdefault(what, example)

    def play(self, variant: Variant, seed: int) -> None:
        self.report.draws += 1
        self.keys.append(variant.key_json())
        self.read_through(variant, seed)
        for answers in honest_scripts(variant, seed):
            self.report.honest += 1
            if failed := _not_correct(variant, answers):
                self.report.honest_failed += 1
                self.fault(f"an honest answer fails at steps.{failed[0]}", _example(seed, answers))
        for step, slip, answers in mistaken_scripts(variant, seed):
            self.play_mistake(variant, step, slip.mistake, answers, _example(seed, answers))

        self.patterns = self.patterns or _lazy_patterns(self.problem)
        for index, answers in enumerate(self.patterns):
            self.lazy_scores[index].append(mark(variant, answers).score)

    def read_through(self, variant: Variant, seed: int) -> None:
        """Render all that a student sees, and submit the solution's own answers."""
        display.statement_html(variant)
        display.questions(variant, hints=True)
        lines = work_out(variant)
        texts = [display.statement_text(variant)]
        texts += [f"{line.why_text} {line.working_text}" for line in lines]
        texts += [prose.plain(step.title, variant.shown) for step in variant.problem.asked]
        if misprint := _MISPRINT.search(" ".join(texts)):
            self.fault(f"it prints `{misprint[0]}`", f"seed {seed}")
        for name in _not_correct(variant, {line.name: line.answer for line in lines}):
            self.fault(f"the solution's own answer fails at steps.{name}", f"seed {seed}")

    def play_mistake(
        self, variant: Variant, step: Step, mistake: str, answers: Answers, example: str
    ) -> None:
        marks = dict(mark(variant, answers).steps)
        result, report = marks.pop(step.name), self.report
        if not result.read_as:  # an impossible value
            return
        report.mistaken += 1
        if result.credit:
            report.mistaken_passed += 1
            self.fault(f"`{mistake}` passes at steps.{step.name}", example)
        elif result.mistake == mistake:
            report.mistaken_named += 1
        else:
            self.unnamed[mistake] += 1

        # After an impossible value the student is asked again, so nothing is lost yet.
        asked_again = any(each.verdict is Verdict.UNREADABLE for each in marks.values())
        lost = [name for name, each in marks.items() if each.read_as and not each.credit]
        if lost and not asked_again:
            self.uncarried = f"`{mistake}` at steps.{lost[0]}; {example}"
        else:
            report.mistaken_carried += 1

    def judge_shares(self) -> None:
        report, draws = self.report, self.report.draws
        if _falls_short(report.mistaken_named, report.mistaken, LEAST_NAMED):
            worst = ", ".join(f"`{id}` {times} times" for id, times in self.unnamed.most_common(3))
            self.fault(f"mistakes go unnamed too often: {worst}")
        if _falls_short(report.mistaken_carried, report.mistaken, LEAST_NAMED):
            self.fault("mistakes too often cost the later steps their credit", self.uncarried)

        for name in (step.name for step in self.problem.asked if step.kind is Kind.DECISION):
            yes = sum(key[name] is True for key in self.keys)
            report.yes[name] = yes / draws
            if _falls_short(min(yes, draws - yes), draws, LEAST_DECIDED):
                self.fault(f"steps.{name} is yes in {yes / draws:.0%} of variants, not 30–70%")

        if self.patterns and any(given.calls & _SAMPLERS for given in self.problem.given.values()):
            numbers = {
                tuple(v for v in key.values() if not isinstance(v, str)) for key in self.keys
            }
            report.repeats = draws - len(numbers)
            if _falls_short(len(numbers) - (report.repeats > 0), draws, LEAST_DISTINCT):
                self.fault(f"{report.repeats} of {draws} variants repeat another's numbers")

        for index, scores in self.lazy_scores.items():
            mean = statistics.fmean(scores)
            report.lazy = max(report.lazy or 0.0, mean)
            doubt = 0 if draws >= EXACT_FROM else 3 * statistics.pstdev(scores) / draws**0.5
            if mean - doubt > MOST_LAZY and draws > 1:
                pattern = json.dumps(self.patterns[index])
                self.fault("a fixed set of answers averages over 25%", f"{mean:.1%} for {pattern}")


def _lazy_patterns(problem: Problem) -> list[Answers]:
    """Answers given without reading the question: one number throughout, or a friend's."""
    if not any(step.kind in (Kind.NUMBER, Kind.WHOLE) for step in problem.asked):
        return []

    def throughout(number: str, decision: str) -> Answers:
        picked = {Kind.DECISION: decision, Kind.CHOICE: "A", Kind.CHOICES: "A"}
        return {step.name: picked.get(step.kind, number) for step in problem.asked}

    friends = (work_out(draw(problem, 10**9 + each)) for each in range(3))
    return [
        *(throughout(*each) for each in (("0", "yes"), ("1", "no"), ("0.5", "no"))),
        *({line.name: line.answer for line in lines if line.asked} for lines in friends),
    ]


def _not_correct(variant: Variant, answers: Answers) -> list[str]:
    marks = mark(variant, answers).steps
    marked = (step.name for step in variant.problem.asked if step.kind is not Kind.WRITTEN)
    return [name for name in marked if marks[name].verdict is not Verdict.CORRECT]


def _falls_short(count: int, total: int, share: float) -> bool:
    beyond_chance = total >= EXACT_FROM or float(bdtr(count, total, share)) < 0.001
    return count < share * total and beyond_chance


def _example(seed: int, answers: Answers) -> str:
    return f"seed {seed}, answers {json.dumps(answers)}"
