"""The worked solution, in the student's own numbers.

It adds up on a calculator: each line is computed from the digits printed on it, not from the key.
"""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from quizapp.engine import algebra, choices, figures, prose, typeset
from quizapp.engine.effort import limited, spend
from quizapp.engine.formula import Value
from quizapp.engine.functions import INFERENCE
from quizapp.engine.problem import Kind, Step
from quizapp.engine.rewriting import branch_taken, number, rebuilt, short, value_of
from quizapp.engine.rounding import WORKING, show, show_all, tidy
from quizapp.engine.variant import Variant

GUARD_DIGITS = (2, 4, 6)  # carried beyond what is asked: the fewest that give a computer's answers
FITS_A_PHONE = 30  # characters; a longer sum may break across lines
TERMS_IN_FULL = 5  # a longer sum shows only its first terms and its last

_OPPOSITE: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}


@dataclass(frozen=True)
class Line:
    name: str
    asked: bool
    is_rounded: bool
    title_html: str
    title_text: str
    why_html: str
    why_text: str
    working_html: str
    working_text: str
    figures_html: str
    answer: str  # as it would be typed; empty where the step is not asked


@limited("write the solution")
def work_out(variant: Variant) -> tuple[Line, ...]:
    workings = (_Working(variant, guard) for guard in GUARD_DIGITS)
    enough = next((each for each in workings if each.reaches_the_key()), None)
    return tuple((enough or _Working(variant, GUARD_DIGITS[0])).lines())


class _Working:
    """The page so far: the digits printed for each step, and the numbers that they stand for."""

    def __init__(self, variant: Variant, guard: int) -> None:
        self.variant = variant
        self.guard = guard
        self.values: dict[str, Any] = dict(variant.shown)
        self.printed: dict[str, str] = {}
        self.answers: dict[str, str] = {}
        self.symbols: Mapping[str, str] = {
            **{
                name: f"{{{typeset.symbol(name)}}}_i"
                for name, value in self.values.items()
                if isinstance(value, np.ndarray)
            },
            **variant.problem.symbols,
        }

    def reaches_the_key(self) -> bool:
        """Whether working from the printed digits gives every answer to its last digit."""
        for step in self.variant.problem.steps.values():
            if step.has_routes:
                answer = self.answer(step)
                if step.asked and answer != step.precision.show(self.variant.values[step.name]):
                    return False
        return True

    def answer(self, step: Step) -> str:
        """Works a step out from the digits printed before it, the first time that it is wanted."""
        if step.name not in self.answers:
            result = step.methods[0].formula.number(self.values)
            if step.is_picked:
                self.values[step.name] = bool(result) if step.kind is Kind.DECISION else result
                self.answers[step.name] = step.precision.show(result)
            else:
                self.answers[step.name] = self.print(step, result)
        return self.answers[step.name]

    def lines(self) -> Iterator[Line]:
        problem, values = self.variant.problem, self.values
        formulas = algebra.keys(problem, self.variant.shown)
        for step in problem.steps.values():
            if step.kind is Kind.FORMULA:
                answer = algebra.as_typed(formulas[step.name])
                html, text = self.derivation(step, formulas[step.name])
            elif step.kind is Kind.WRITTEN:  # its `why` is the model answer
                answer = html = text = ""
            elif step.options:
                answer, html, text = self.choice(step)
            else:
                answer, html, text = self.arithmetic(step)

            drawn = [figure for figure in problem.figures if figure.after == step.name]
            in_words = (f"\nFigure: {figures.alternative(figure, values)}" for figure in drawn)
            yield Line(
                name=step.name,
                asked=step.asked,
                is_rounded=step.kind is Kind.NUMBER,
                title_html=prose.inline(step.title, values),
                title_text=prose.plain(step.title, values),
                why_html=prose.html(step.why, values),
                why_text=prose.plain(step.why, values),
                working_html=html,
                figures_html="".join(figures.html(figure, values) for figure in drawn),
                working_text=text + "".join(in_words),
                answer=answer if step.asked else "",
            )

    def arithmetic(self, step: Step) -> tuple[str, str, str]:
        tree, answer = branch_taken(step.methods[0].formula.tree, self.values), self.answer(step)
        if step.kind is Kind.DECISION:
            holds = self.values[step.name]
            return "yes" if holds else "no", *self.comparison(tree, holds)

        filled, final = self.filled(tree), number(self.printed[step.name])
        is_lone_number = isinstance(getattr(filled, "operand", filled), ast.Name)
        stages = [ast.Name(step.name), tree, *([] if is_lone_number else [filled]), final]
        rounded = answer if step.asked and float(answer) != self.values[step.name] else ""
        return answer, *self.equation(stages, rounded)

    def derivation(self, step: Step, key: ast.expr) -> tuple[str, str]:
        tree = branch_taken(step.methods[0].formula.tree, self.values)
        uses_steps = bool(step.methods[0].inputs)
        return self.equation([ast.Name(step.name), *[tree] * uses_steps, key], "")

    def choice(self, step: Step) -> tuple[str, str, str]:
        """Every option shown, with whether it is right and why."""
        if step.methods:
            self.answer(step)
        answer = choices.right_letters(step, self.values)
        items, lines = [], []
        for letter, option in choices.shown(step, self.values).items():
            verdict = "Right" if letter in answer else "Wrong"
            # An option that is only sometimes right has a reason only for when it is wrong.
            why = "" if letter in answer and option.right.source != "True" else option.why
            items.append(
                f'<li class="{verdict.lower()}"><b>{letter}</b> '
                f"{prose.inline(option.text, self.values)} "
                f"<small><b>{verdict}.</b> {prose.inline(why, self.values)}</small></li>"
            )
            lines.append(prose.plain(f"{letter}. {option.text} ({verdict}.) {why}", self.values))
        return answer, f'<ul class="reasons">{"".join(items)}</ul>', "\n".join(lines)

    def print(self, step: Step, result: float) -> str:
        """Settle the digits that later lines will use, and return the step's answer."""
        answer = step.precision.show(result)
        if step.kind is Kind.WHOLE:
            digits = answer
        else:
            # 2.67496 printed as 2.6750 would seem to round to 2.68, so it gets more digits.
            least = max(self.guard, WORKING.places(result) - step.precision.places(result))
            least = least if tidy(result + 1) != 1 else self.guard  # binary noise has no figures
            longer = (step.precision.show(result, extra) for extra in range(least, least + 10))
            digits = next((d for d in longer if step.precision.show(float(d)) == answer), answer)
            if float(digits) == tidy(result):
                digits = show(float(digits))
        self.printed[step.name] = digits
        self.values[step.name] = float(digits)
        return answer

    def equation(self, stages: list[ast.expr], rounded: str) -> tuple[str, str]:
        """Such as symbol = formula = numbers = result ≈ rounded, leaving out whatever repeats."""
        pieces: list[str] = []
        texts: list[str] = []
        last = None
        for stage in stages:
            if len(source := ast.unparse(stage)) <= FITS_A_PHONE:
                terms = [typeset.latex(stage, self.symbols)]
            else:
                terms = typeset.terms(stage, self.symbols)
            if terms != last:
                pieces += [f"{{}} = {{{terms[0]}}}", *terms[1:]] if last else terms
                texts.append(source)
            last = terms

        text = " = ".join(texts)
        if rounded:
            pieces.append(rf"{{}} \approx {{{prose.latex_number(rounded)}}}")
            text += f" ≈ {rounded}"
        return _working([pieces[0] + " ".join(pieces[1:2]), *pieces[2:]]), text

    def comparison(self, tree: ast.expr, holds: bool) -> tuple[str, str]:
        """A single comparison is written the way round that is true."""
        if isinstance(tree, ast.Compare) and len(tree.ops) == 1 and not holds:
            tree = ast.Compare(tree.left, [_OPPOSITE[type(tree.ops[0])]()], tree.comparators)
            holds = True
        filled = self.filled(tree)
        joint = "since" if holds else "fails, since it would need"
        pieces = [
            typeset.latex(tree, self.symbols),
            rf"\;\text{{{joint}}}\;",
            typeset.latex(filled, self.symbols),
        ]
        return _working(pieces), f"{ast.unparse(tree)} {joint} {ast.unparse(filled)}"

    def value(self, tree: ast.expr) -> Value:
        return value_of(tree, self.values)

    def filled(self, node: ast.expr, index: int | None = None) -> ast.expr:
        """The tree with numbers for names. Inside a sum, `index` picks one observation."""
        value = self.values.get(node.id) if isinstance(node, ast.Name) else None
        match node:
            case ast.Name(name) if name in self.printed:
                return number(self.printed[name])
            case ast.Name() if isinstance(value, float):
                return number(show(value))
            case ast.Name() if index is not None and isinstance(value, np.ndarray):
                spend(len(value) * prose.SHOWING)
                return number(show_all(value.tolist())[index])
            case ast.List(items) if index is not None:
                return self.filled(items[index])
            case ast.Call(ast.Name("sum"), [term]) if index is None and not isinstance(
                term, ast.Compare
            ):
                return self.written_out(term)
            case ast.Call() if self.is_summary(node):
                return number(show(float(f"{self.value(node):.8g}")))
            case ast.Call(ast.Name(name) as function, arguments) if name in INFERENCE:
                return ast.Call(function, [self.argument(each, index) for each in arguments], [])
        return rebuilt(node, lambda child: self.filled(child, index))

    def argument(self, node: ast.expr, index: int | None) -> ast.expr:
        """A distribution is looked up at 7 degrees of freedom, not at 8 − 1."""
        is_exact = not any(getattr(part, "id", None) in self.printed for part in ast.walk(node))
        return (short(self.value(node)) if is_exact else None) or self.filled(node, index)

    def is_summary(self, call: ast.Call) -> bool:
        """Whether a call turns data into one number, as `mean(x)` does."""
        takes_data = any(isinstance(self.value(each), np.ndarray) for each in call.args)
        return takes_data and isinstance(self.value(call), float)

    def written_out(self, term: ast.expr) -> ast.expr:
        if (n := np.size(self.value(term))) <= TERMS_IN_FULL:
            terms = [self.filled(term, index) for index in range(n)]
        else:
            first, second, last = (self.filled(term, index) for index in (0, 1, n - 1))
            terms = [first, second, ast.Name(typeset.ELLIPSIS), last]
        return reduce(lambda left, right: ast.BinOp(left, ast.Add(), right), terms)


def _working(pieces: list[str]) -> str:
    """Maths in pieces, between which a narrow page may break the line."""
    converted = (prose.maths_html(rf"\displaystyle {piece}") for piece in pieces)
    spans = " ".join(f'<span class="piece">{each}</span>' for each in converted)
    return f'<div class="working">{spans}</div>'
