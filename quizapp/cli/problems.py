"""The commands that work on problems alone, and need no site."""

import json
import secrets
import sys
from typing import TYPE_CHECKING, Any

import click

from quizapp.engine import bank
from quizapp.errors import QuizappError

if TYPE_CHECKING:
    from quizapp.engine.problem import Problem
    from quizapp.engine.variant import Variant

MAX_LINE = 4_000_000  # characters in a line of input to `mark`

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")


@click.command()
@as_json
def problems(as_json: bool) -> None:
    """List the built-in problems."""
    entries = bank.entries().values()
    if as_json:
        for entry in entries:
            _print_json({"id": entry.id, "title": entry.title, "topic": entry.topic})
        return

    width = max(len(entry.id) for entry in entries)
    for topic, title in bank.topics().items():
        if rows := [f"  {e.id:<{width}}  {e.title}" for e in entries if e.topic == topic]:
            click.echo("\n".join([click.style(title, bold=True), *rows]))


@click.command()
@click.argument("problem")
@click.option("--seed", type=click.IntRange(min=0), help="Draw the same variants every time.")
@click.option("--count", type=click.IntRange(min=1), default=1, help="How many variants.")
@click.option("--given", metavar="JSON", help='Use these numbers, such as {"n": 50, "k": 12}.')
@as_json
def solve(problem: str, seed: int | None, count: int, given: str | None, as_json: bool) -> None:
    """Print variants of PROBLEM, an id or a file, with their solutions."""
    from quizapp.engine.display import questions_text, statement_text
    from quizapp.engine.variant import draw, supply

    loaded = bank.load(problem)
    supplied = _json_object(given, "--given") if given is not None else {}
    first = secrets.randbelow(10**9) if seed is None else seed

    for each in range(first, first + count):
        variant = supply(loaded, supplied, each) if supplied else draw(loaded, each)
        if as_json:
            _print_json(
                {
                    "statement": statement_text(variant),
                    "questions": questions_text(variant),
                    "given": variant.given_json(),
                    "key": variant.key_json(),
                }
            )
        else:
            _print_solved(variant, each)


@click.command()
@click.argument("problem")
def mark(problem: str) -> None:
    """Mark answers to PROBLEM, read from standard input.

    \b
    Each line in:  {"given": {...}, "answers": {step: text}}
    Each line out: {"score": 0..1, "steps": {step: {"verdict", "credit", "mistake", ...}}}
    """
    loaded = bank.load(problem)
    with click.open_file("-", encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(iter(lambda: lines.readline(MAX_LINE + 1), ""), start=1):
            if line.strip():
                try:
                    _print_json(_marked(loaded, line))
                except QuizappError as error:
                    raise QuizappError(f"line {number}: {error}") from None


@click.command()
@click.argument("problems", nargs=-1, metavar="[PROBLEM]...")
@click.option("--draws", type=click.IntRange(min=1), default=50, show_default=True)
def check(problems: tuple[str, ...], draws: int) -> None:
    """Test problems with simulated students: all the built-in ones, unless some are named.

    With none named, the lessons are checked too.
    """
    from quizapp.engine import lesson_check, lessons
    from quizapp.engine.check import check_all

    names = problems or [*bank.entries()]
    width = max(len(name) for name in names)
    faulty = 0
    for done, report in enumerate(check_all(names, draws), start=1):
        click.echo(
            f"[{done:>{len(str(len(names)))}}/{len(names)}] "
            f"{'FAULT' if report.faults else 'ok':<5} {report.problem:<{width}}  "
            f"{report.honest - report.honest_failed}/{report.honest} honest students passed, "
            f"{report.mistaken_named}/{report.mistaken} mistakes named"
        )
        for fault, example in report.faults.items():
            click.echo(f"{report.problem}: {fault}{example and f' ({example})'}", err=True)
        faulty += bool(report.faults)
    for lesson in () if problems else lessons.entries().values():
        for fault in lesson_check.faults(lesson):
            click.echo(f"{lesson.topic}/{lesson.id}.md: {fault}", err=True)
            faulty += 1
    if faulty:
        sys.exit(1)


def _marked(problem: "Problem", line: str) -> dict[str, Any]:
    from quizapp.engine.marking import mark
    from quizapp.engine.variant import supply, undecided

    if len(line) > MAX_LINE:
        raise QuizappError(f"a line may have at most {MAX_LINE:,} characters")
    record = _json_object(line, "the line")
    given, answers = record.get("given"), record.get("answers")
    if not isinstance(given, dict) or not isinstance(answers, dict):
        raise QuizappError('it needs the objects "given" and "answers"')

    asked = [step.name for step in problem.asked]
    if unknown := [name for name in answers if name not in asked]:
        raise QuizappError(f"{problem.id} asks {', '.join(asked)}, not `{unknown[0]}`")
    variant = supply(problem, given)
    if missing := undecided(problem, given):
        raise QuizappError(f'"given" lacks {", ".join(missing)}')

    marking = mark(variant, {name: _as_typed(each) for name, each in answers.items()})
    return ({"paper": record["paper"]} if "paper" in record else {}) | marking.to_json()


def _as_typed(answer: object) -> str:
    """JSON's other types stand for what a student would type: `["A", "C"]` for `A, C`."""
    if isinstance(answer, list) and all(isinstance(each, str) for each in answer):
        return ", ".join(answer)
    return "" if answer is None else str(answer)


def _print_solved(variant: "Variant", seed: int) -> None:
    from quizapp.engine.display import questions_text, statement_text
    from quizapp.engine.solution import work_out

    click.secho(f"{variant.problem.title} (seed {seed})\n", bold=True)
    click.echo(f"{statement_text(variant)}\n")
    for name, question in questions_text(variant).items():
        click.echo(f"[{name}] {question}".replace("\n", "\n    "))

    click.secho("\nSolution\n", bold=True)
    for line in work_out(variant):
        parts = line.why_text, line.working_text, line.answer and f"Answer: {line.answer}"
        text = "\n".join([line.title_text or line.name, *filter(None, parts)])
        click.echo(text.replace("\n", "\n  ") + "\n")


def _json_object(text: str, what: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise QuizappError(f"{what} is not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise QuizappError(f"{what} must be a JSON object, in {{braces}}")
    return value


def _print_json(value: object) -> None:
    click.echo(json.dumps(value))


COMMANDS = [problems, solve, mark, check]
