"""Prints how fair the marking is: `python -m benchmarks.fairness [DRAWS]`.

The simulated students of `quizapp check` are also marked by flat relative tolerances.
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from quizapp.engine import bank
from quizapp.engine.check import Report, check, honest_scripts, mistaken_scripts
from quizapp.engine.problem import Kind, Problem
from quizapp.engine.variant import draw

FLAT = (0.01, 0.001)
_NUMERIC = (Kind.NUMBER, Kind.WHOLE)

Counts = Counter[tuple[str, float]]


def main(draws: int) -> None:
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(partial(_measure, draws=draws), bank.entries()))
    reports = [report for report, _ in results]
    flat = sum((counts for _, counts in results), Counts())
    honest, mistaken = sum(r.honest for r in reports), sum(r.mistaken for r in reports)

    def row(what: str, total: int, ours: int, theirs: str = "") -> None:
        counts = [ours, *(flat[theirs, rate] for rate in FLAT if theirs)]
        cells = [f"{count:,} ({count / total:.2%})" for count in counts]
        _print_row(what, f"{total:,}", *cells, *["–"] * (3 - len(cells)))

    _print_head("", "Of", "quizapp", "Flat 1%", "Flat 0.1%")
    row("Honest students marked wrong", honest, sum(r.honest_failed for r in reports), "failed")
    row("Mistakes that pass", mistaken, sum(r.mistaken_passed for r in reports), "passed")
    row("Mistakes named", mistaken, sum(r.mistaken_named for r in reports))
    row("Mistakes that cost no other step", mistaken, sum(r.mistaken_carried for r in reports))

    print()
    _print_head("Problem", "Named", "Yes", "Repeats", "Lazy", "Flat 1% fails", "Flat 0.1% fails")
    for report, counts in results:
        _print_row(
            f"`{report.problem}`",
            _share(report.mistaken_named, report.mistaken),
            ", ".join(f"{share:.0%}" for share in report.yes.values()) or "–",
            "–" if report.repeats is None else _share(report.repeats, draws),
            "–" if report.lazy is None else f"{report.lazy:.1%}",
            *(_share(counts["failed", rate], report.honest) for rate in FLAT),
        )
    if faults := {report.problem: report.faults for report in reports if report.faults}:
        sys.exit(f"faults: {faults}")


def _measure(id: str, draws: int) -> tuple[Report, Counts]:
    problem = bank.load(id)
    return check(problem, draws), _flat_marking(problem, draws)


def _flat_marking(problem: Problem, draws: int) -> Counts:
    counts = Counts()
    numbers = [step.name for step in problem.asked if step.kind in _NUMERIC]
    for seed in range(draws):
        variant = draw(problem, seed)
        key = variant.key_json()
        for answers in honest_scripts(variant, seed):
            for rate in FLAT:
                counts["failed", rate] += not all(_near(answers[n], key[n], rate) for n in numbers)
        for step, _, answers in mistaken_scripts(variant, seed):
            if step.name in numbers and step.name in answers:
                for rate in FLAT:
                    counts["passed", rate] += _near(answers[step.name], key[step.name], rate)
    return counts


def _near(typed: str, key: float, rate: float) -> bool:
    return abs(float(typed) - key) <= rate * abs(key) + 1e-12


def _share(count: int, total: int) -> str:
    return f"{count / total:.1%}" if total else "–"


def _print_head(*cells: str) -> None:
    _print_row(*cells)
    print("|---" * len(cells) + "|")


def _print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
