"""What the exam paper, the key and the solutions say, as the values that booklets.typ lays out."""

from collections.abc import Sequence
from typing import Any

from quizapp.engine import data, display, figures, printed_tables, prose, solution, typeset
from quizapp.engine.display import Question
from quizapp.engine.effort import limited
from quizapp.engine.problem import Kind, ProblemError, Step
from quizapp.engine.variant import Variant
from quizapp.exchange.paper import key, tables
from quizapp.exchange.paper.maths import Node
from quizapp.exchange.paper.papers import PageSize, Paper, PaperProblem, part_label
from quizapp.exchange.paper.wording import nodes, printable

KEPT_TOGETHER = 1000  # characters; a step of a solution that is no longer stays on one page

Fields = dict[str, Any]


def front(title: str, subtitle: str, size: PageSize) -> Fields:
    """What all papers share."""
    return {
        "title": " ".join(printable(title).split()),
        "subtitle": " ".join(printable(subtitle).split()),
        "rounding": display.ROUNDING_RULE,
        "size": "us-letter" if size == PageSize.LETTER else "a4",
    }


def statistical_tables() -> list[Fields]:
    """All of them, whatever the exam, since a choice among them would give a method away."""
    titled = {
        "The standard normal distribution": printed_tables.normal(),
        "The t distribution": printed_tables.t(),
        "The χ² distribution": printed_tables.chi_square(),
    }
    return [
        {
            "title": title,
            "caption": table.caption,
            "headings": [table.corner, *table.columns],
            "rows": [[heading, *cells] for heading, cells in table.rows.items()],
        }
        for title, table in titled.items()
    ]


def contents(paper: Paper) -> dict[str, Fields]:
    """One paper's part of each booklet. The exam's holds nothing of the key."""
    problems: dict[str, list[Fields]] = {"papers": [], "keys": [], "solutions": []}
    for item in paper.problems:
        variant = item.variant
        points = {"points": _points(item.points)}
        titled = {"title": printable(variant.problem.title), **points}
        try:
            statement, questions = _statement(variant), display.questions(variant)
            parts = [_part(variant, index, each) for index, each in enumerate(questions)]
            problems["papers"].append({**points, "statement": statement, "parts": parts})
            problems["keys"].append({**titled, "parts": _key(item, parts)})
            lines = _solution(variant, parts)
            problems["solutions"].append({**titled, "statement": statement, "lines": lines})
        except ProblemError as error:
            raise ProblemError(f"Paper {paper.number}, {variant.problem.title}: {error}") from None

    total = _points(sum(item.points for item in paper.problems))
    return {
        booklet: {"number": str(paper.number), "points": total, "problems": each}
        for booklet, each in problems.items()
    }


@limited("show the statement")
def _statement(variant: Variant) -> list[Node]:
    """As on screen, but with all of the data, since paper has no download."""
    before, _, after = variant.problem.statement.partition(prose.DATA)
    drawn = [figures.html(f, variant.shown) for f in variant.problem.figures if not f.after]
    return [
        *nodes(prose.html(before, variant.shown)),
        *tables.data(data.columns(variant)),
        *nodes(prose.html(after, variant.shown) + "".join(drawn)),
    ]


def _part(variant: Variant, index: int, question: Question) -> Fields:
    return {
        "label": part_label(index),
        "kind": question.kind,
        "ask": nodes(question.label_html),
        "form": _form(variant, variant.problem.steps[question.name], question),
        "unit": printable(question.unit),
        "options": [(option.value, nodes(option.label_html)) for option in question.options],
    }


def _form(variant: Variant, step: Step, question: Question) -> list[Node]:
    if step.kind is Kind.FORMULA:
        symbols = (variant.problem.symbols.get(v) or typeset.symbol(v) for v in step.variables)
        return nodes(f"a formula in {', '.join(map(prose.mathml, symbols))}")
    return ["tick one" if step.kind in (Kind.CHOICE, Kind.DECISION) else question.form]


def _key(item: PaperProblem, parts: Sequence[Fields]) -> list[Fields]:
    steps, entries = item.variant.problem.asked, key.entries(item.variant)
    weight = sum(step.weight for step in steps)
    return [
        {
            **{field: part[field] for field in ("label", "kind", "ask")},
            "points": _number(item.points * step.weight / weight),
            "answer": nodes(entry.answer),
            "spread": nodes(entry.spread),
            "mistakes": [(nodes(gives), nodes(title)) for gives, title in entry.mistakes],
        }
        for step, part, entry in zip(steps, parts, entries.values(), strict=True)
    ]


def _solution(variant: Variant, parts: Sequence[Fields]) -> list[Fields]:
    steps = variant.problem.steps
    labels = {s.name: part["label"] for s, part in zip(variant.problem.asked, parts, strict=True)}
    return [
        {
            "label": labels.get(line.name),
            "title": nodes(line.title_html),
            "picked": line.answer.title() if steps[line.name].is_picked else "",
            "body": nodes(line.why_html + line.working_html),
            "long": bool(steps[line.name].options)
            or len(line.why_text + line.working_text) > KEPT_TOGETHER
            or line.why_text.count("\n") > KEPT_TOGETHER // 50,
            "figures": nodes(line.figures_html),
        }
        for line in solution.work_out(variant)
    ]


def _points(points: float) -> str:
    return f"{_number(points)} point{'' if points == 1 else 's'}"


def _number(points: float) -> str:
    return f"{round(points, 2):g}"
