"""Times drawing and marking, against one call of `scipy.stats.ttest_1samp` on 25 values."""

import gc
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

import numpy as np
from scipy import stats

from quizapp.engine import bank, display, simulated
from quizapp.engine.marking import mark
from quizapp.engine.problem import Problem
from quizapp.engine.variant import Variant, draw, restore

VARIANTS = 200

Job = Callable[[], object]


def _all_wrong(variant: Variant, rng: Random) -> simulated.Answers:
    """The slowest to mark, since every explanation is tried at every step."""
    key = variant.key_json()
    numbers = {name: value for name, value in key.items() if isinstance(value, float)}
    wrong = {name: f"{value * rng.uniform(0.1, 0.95):.4g}" for name, value in numbers.items()}
    return simulated.honest(variant, rng) | wrong


STUDENTS = {
    "right": simulated.honest,
    "named mistake": simulated.mistaken,
    "one slip": simulated.careless,
    "all wrong": _all_wrong,
}


@dataclass(frozen=True)
class Timing:
    milliseconds: float
    ratio: float  # to the yardstick

    def __str__(self) -> str:
        return f"{self.milliseconds:5.2f} ms {self.ratio:5.2f}×"


def run(ids: Iterable[str]) -> dict[str, dict[str, Timing]]:
    """Print and return each problem's mean times, on seeds that differ from run to run."""
    rng = Random()
    print(f"{'':28}" + "".join(f"{name:>17}" for name in ("draw", *STUDENTS)))
    results = {}
    for id in ids:
        results[id] = _measure(bank.load(id), rng)
        print(f"{id:28}" + "".join(f"{timing!s:>17}" for timing in results[id].values()))
    return results


def _measure(problem: Problem, rng: Random) -> dict[str, Timing]:
    def draw_and_show(seed: int) -> str:
        return display.statement_html(draw(problem, seed))

    def restore_and_mark(given: Mapping[str, object], answers: simulated.Answers) -> float:
        return mark(restore(problem, given), answers).score

    variants = [draw(problem, rng.getrandbits(63)) for _ in range(VARIANTS)]
    for variant in variants:  # converts each story's Markdown, as a running server has
        display.statement_html(variant)

    timings = {"draw": _time([partial(draw_and_show, rng.getrandbits(63)) for _ in variants])}
    for name, student in STUDENTS.items():
        jobs = [partial(restore_and_mark, v.given_json(), student(v, rng)) for v in variants]
        timings[name] = _time(jobs)
    return timings


def _time(jobs: Sequence[Job]) -> Timing:
    """Batches alternate with the yardstick, so that a busy machine slows both alike."""
    yardstick = partial(stats.ttest_1samp, np.random.default_rng(0).normal(size=25), 0.0)
    ours = theirs = 0.0
    gc.freeze()  # or one sweep of scipy's many objects lands on whichever job is running
    for start in range(0, len(jobs), 50):
        batch = jobs[start : start + 50]
        theirs += _seconds([yardstick] * len(batch))
        ours += _seconds(batch)
    return Timing(1000 * ours / len(jobs), ours / theirs)


def _seconds(jobs: Sequence[Job]) -> float:
    start = time.process_time()
    for job in jobs:
        job()
    return time.process_time() - start
