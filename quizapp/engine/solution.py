"""The worked solution, in the student's own numbers.

It adds up on a calculator: each line is computed from the digits printed on it, not from the key.
"""

import ast
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from quizapp.engine import formula, prose, typeset
from quizapp.engine.functions import FUNCTIONS, INFERENCE
from quizapp.engine.problem import Kind, Step
from quizapp.engine.rounding import WORKING, show, show_all, tidy
from quizapp.engine.variant import Variant

GUARD_DIGITS = 2  # carried beyond what is asked, so that the answers match a computer's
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
    title_html: str
    title_text: str
    why_html: str
    why_text: str
    working_html: str
    working_text: str
    answer: str  # as it would be typed; empty where the step is not asked


def work_out(variant: Variant) -> tuple[Line, ...]:
    return tuple(_Working(variant).lines())


class _Working:
    """The page so far: the digits printed for each step, and the numbers that they stand for."""

    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        self.values: dict[str, Any] = dict(variant.shown)
        self.printed: dict[str, str] = {}
        self.symbols: Mapping[str, str] = {
            **{
                name: f"{{{typeset.symbol(name)}}}_i"
                for name, value in self.values.items()
                if isinstance(value, np.ndarray)
            },
            **variant.problem.symbols,
        }

    def lines(self) -> Iterator[Line]:
        for step in self.variant.problem.steps.values():
            written = step.methods[0].formula
            tree = self.branch_taken(written.tree)
            result = written.number(self.values)
            if step.kind is Kind.DECISION:
                self.values[step.name] = bool(result)
                answer = "yes" if result else "no"
                pieces, text = self.comparison(tree, bool(result))
            else:
                answer = self.print(step, result)
                pieces, text = self.calculation(step, tree, answer)

            yield Line(
                name=step.name,
                asked=step.asked,
                title_html=prose.inline(step.title, self.values),
                title_text=prose.plain(step.title, self.values),
                why_html=prose.html(step.why, self.values),
                why_text=prose.plain(step.why, self.values),
                working_html=" ".join(map(_piece, pieces)),
                working_text=text,
                answer=answer if step.asked else "",
            )

    def print(self, step: Step, result: float) -> str:
        """Settle the digits that later lines will use, and return the step's answer."""
        answer = step.precision.show(result)
        if step.kind is Kind.WHOLE:
            digits = answer
        else:
            # 2.67496 printed as 2.6750 would seem to round to 2.68, so it gets more digits.
            least = max(GUARD_DIGITS, WORKING.places(result) - step.precision.places(result))
            least = least if tidy(result + 1) != 1 else GUARD_DIGITS  # binary noise has no figures
            longer = (step.precision.show(result, extra) for extra in range(least, least + 10))
            digits = next((d for d in longer if step.precision.show(float(d)) == answer), answer)
            if float(digits) == tidy(result):
                digits = show(float(digits))
        self.printed[step.name] = digits
        self.values[step.name] = float(digits)
        return answer

    def calculation(self, step: Step, tree: ast.expr, answer: str) -> tuple[list[str], str]:
        """symbol = formula = numbers = result ≈ answer, leaving out whatever repeats."""
        stages = [ast.Name(step.name), tree, self.filled(tree), _number(self.printed[step.name])]
        pieces: list[str] = []
        texts: list[str] = []
        last = None
        for stage in stages:
            terms = typeset.terms(stage, self.symbols)
            if len(ast.unparse(stage)) <= FITS_A_PHONE:
                terms = [typeset.latex(stage, self.symbols)]
            if terms != last:
                pieces += [f"{{}} = {{{terms[0]}}}", *terms[1:]] if last else terms
                texts.append(ast.unparse(stage))
            last = terms

        text = " = ".join(texts)
        if step.asked and float(answer) != self.values[step.name]:
            pieces.append(rf"{{}} \approx {{{prose.latex_number(answer)}}}")
            text += f" ≈ {answer}"
        return [pieces[0] + " ".join(pieces[1:2]), *pieces[2:]], text

    def comparison(self, tree: ast.expr, holds: bool) -> tuple[list[str], str]:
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
        return pieces, f"{ast.unparse(tree)} {joint} {ast.unparse(filled)}"

    def value(self, tree: ast.expr) -> formula.Value:
        return formula.parse(ast.unparse(tree), FUNCTIONS)(self.values)

    def branch_taken(self, node: ast.expr) -> ast.expr:
        """The tree with each `a if c else b` replaced by the branch that this variant takes."""
        if isinstance(node, ast.IfExp):
            return self.branch_taken(node.body if self.value(node.test) else node.orelse)
        return _rebuilt(node, self.branch_taken)

    def filled(self, node: ast.expr, index: int | None = None) -> ast.expr:
        """The tree with numbers for names. Inside a sum, `index` picks one observation."""
        value = self.values.get(node.id) if isinstance(node, ast.Name) else None
        match node:
            case ast.Name(name) if name in self.printed:
                return _number(self.printed[name])
            case ast.Name() if isinstance(value, float):
                return _number(show(value))
            case ast.Name() if index is not None and isinstance(value, np.ndarray):
                return _number(show_all(value.tolist())[index])
            case ast.List(items) if index is not None:
                return self.filled(items[index])
            case ast.Call(ast.Name("sum"), [term]) if index is None and not isinstance(
                term, ast.Compare
            ):
                return self.written_out(term)
            case ast.Call() if self.is_summary(node):
                return _number(show(float(f"{self.value(node):.8g}")))
            case ast.Call(ast.Name(name) as function, arguments) if name in INFERENCE:
                return ast.Call(function, [self.argument(each, index) for each in arguments], [])
        return _rebuilt(node, lambda child: self.filled(child, index))

    def argument(self, node: ast.expr, index: int | None) -> ast.expr:
        """A distribution is looked up at 7 degrees of freedom, not at 8 − 1."""
        is_exact = not any(getattr(part, "id", None) in self.printed for part in ast.walk(node))
        if (
            is_exact
            and isinstance(value := self.value(node), float)
            and round(value, 6) == tidy(value)
        ):
            return _number(show(tidy(value)))
        return self.filled(node, index)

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


def _rebuilt(node: ast.expr, change: Callable[[ast.expr], ast.expr]) -> ast.expr:
    """A copy of the node with each of its operands changed."""

    def changed(field: str, value: Any) -> Any:
        if isinstance(value, list):
            return [changed(field, item) for item in value]
        return change(value) if isinstance(value, ast.expr) and field != "func" else value

    return type(node)(**{field: changed(field, value) for field, value in ast.iter_fields(node)})


def _number(digits: str) -> ast.expr:
    """A node that keeps its trailing zeros."""
    number = ast.Name(digits.removeprefix("-"))
    return ast.UnaryOp(ast.USub(), number) if digits.startswith("-") else number


def _piece(latex: str) -> str:
    mathml = prose.mathml(rf"\displaystyle {latex}")
    return f'<span class="piece">{mathml}</span>'
