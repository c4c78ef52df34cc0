"""What writing R and writing Python have in common: names, brackets and the order of the parts."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar

import numpy as np

from quizapp.engine.code.idioms import filled
from quizapp.engine.code.program import Line, Program
from quizapp.engine.effort import spend
from quizapp.engine.formula import Values
from quizapp.engine.rounding import show, show_all

WIDTH = 72  # of a line of data or of results
OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(9)  # how tightly each binds

_OPERATORS: Mapping[type[ast.AST], tuple[str, int]] = {
    ast.Add: (" + ", SUM),
    ast.Sub: (" - ", SUM),
    ast.Mult: (" * ", PRODUCT),
    ast.Div: (" / ", PRODUCT),
}
RELATIONS: Mapping[type[ast.AST], str] = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}

# Functions that neither language has, which a script defines: parameters, then lines.
# The last line is the result.
DEFINED: Mapping[str, tuple[str, ...]] = {
    "z_power_upper": ("shift, alpha", "normal_cdf(shift - normal_quantile(1 - alpha))"),
    "z_power_lower": ("shift, alpha", "normal_cdf(-shift - normal_quantile(1 - alpha))"),
    "z_power_two": (
        "shift, alpha",
        "z = normal_quantile(1 - alpha / 2)",
        "normal_cdf(shift - z) + normal_cdf(-shift - z)",
    ),
    "t_power_upper": ("ncp, df, alpha", "noncentral_t_sf(t_quantile(1 - alpha, df), df, ncp)"),
    "t_power_lower": ("ncp, df, alpha", "noncentral_t_sf(t_quantile(1 - alpha, df), df, -ncp)"),
    "t_power_two": (
        "ncp, df, alpha",
        "t = t_quantile(1 - alpha / 2, df)",
        "above = noncentral_t_sf(t, df, ncp)",
        "below = noncentral_t_sf(t, df, -ncp)",
        "above + below",
    ),
    "bernoulli_loglik": ("k, n, p", "k * log(p) + (n - k) * log(1 - p)"),
    "gamma_shape_se": ("a, n", "1 / sqrt(n * (trigamma(a) - 1 / a))"),
    "gamma_rate_se": (
        "a, rate, n",
        "rate * sqrt(trigamma(a) / (n * (a * trigamma(a) - 1)))",
    ),
}


class Writer(ABC):
    """One program in one language. All but the givens is written once, when it is made."""

    language: ClassVar[str]
    assign: ClassVar[str]
    words: ClassVar[Mapping[str, str]]  # how it spells **, not, and, or, True and False
    reserved: ClassVar[frozenset[str]]
    calls: ClassVar[Mapping[str, str]]  # {0}, {1} are the arguments, and {all} is all of them
    own: ClassVar[Mapping[str, str]]  # definitions of functions that only this language lacks

    def __init__(self, program: Program) -> None:
        self.program = program
        self.definitions: dict[str, str] = {}
        self.names = self._renamed()
        self.derived = [self.statement(line) for line in program.derived]
        working = "\n".join(self.statement(line) for line in program.working)
        self.ending = [working, self.report([self.names[name] for name in program.results])]
        self.opening = [*self.definitions.values()]
        self.opening.insert(0, self.imports("\n".join([*self.opening, *self.derived, working])))

    def script(self, values: Values) -> str:
        givens = [self.given(self.names[name], values[name]) for name in self.program.givens]
        parts = [*self.opening, "\n".join(givens + self.derived), *self.ending]
        return "\n\n".join(filter(None, parts))

    def _renamed(self) -> dict[str, str]:
        program = self.program
        names = [*program.givens, *(line.name for line in (*program.derived, *program.working))]
        unusable = {*self.reserved, *self.own, *DEFINED}
        renamed = {name: name for name in names}
        for name in sorted(unusable.intersection(names)):
            while renamed[name] in unusable or renamed[name] in names:
                renamed[name] += "_"
        return renamed

    def given(self, name: str, value: object) -> str:
        start = f"{name} {self.assign} "
        if isinstance(value, np.ndarray):
            return start + self.vector(show_all(value.tolist()), len(start))
        return start + (show(value) if isinstance(value, float) else self.words[str(value)])

    def statement(self, line: Line) -> str:
        name, text = self.names[line.name], self.text(line.tree)
        if line.start is None:
            return f"{name} {self.assign} {text}"
        return f"{name} {self.assign} {line.start}\n{self.loop(name, text)}"

    def text(self, node: ast.expr, least: int = OR) -> str:
        """The expression, in brackets if it binds less tightly than `least`."""
        text, binding = self.expression(node)
        spend(len(text))
        return text if binding >= least else f"({text})"

    def expression(self, node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Constant(bool(truth)):
                return self.words[str(truth)], ATOM
            case ast.Constant(number):
                return repr(number), ATOM
            case ast.Name(name):
                return self.names.get(name, name), ATOM
            case ast.List(items):
                return self.vector([self.text(item) for item in items], 0), ATOM
            case ast.UnaryOp(ast.Not(), operand):
                return self.words["not"] + self.text(operand, ATOM), NOT
            case ast.UnaryOp(_, operand):
                return "-" + self.operand(operand, POWER), SIGN
            case ast.BinOp(left, ast.Pow(), right):
                sides = self.operand(left, ATOM), self.operand(right, ATOM)
                return self.words["**"].join(sides), POWER
            case ast.BinOp(left, operator, right):
                sign, binding = _OPERATORS[type(operator)]
                return self.operand(left, binding) + sign + self.operand(
                    right, binding + 1
                ), binding
            case ast.Compare(left, relations, rest):
                text = self.text(left, SUM)
                for relation, right in zip(relations, rest, strict=True):
                    text += f" {RELATIONS[type(relation)]} {self.text(right, SUM)}"
                return text, COMPARISON
            case ast.BoolOp(joiner, operands):
                word, binding = ("and", AND) if isinstance(joiner, ast.And) else ("or", OR)
                return self.words[word].join(self.condition(each) for each in operands), binding
            case ast.Call(ast.Name(function), arguments):
                return self.call(function, arguments), ATOM
        raise AssertionError(f"cannot translate {ast.dump(node)}")

    def operand(self, node: ast.expr, least: int) -> str:
        """An expression that is used as a number."""
        return self.text(node, least)

    def condition(self, node: ast.expr) -> str:
        """An expression that is used as true or false."""
        return self.text(node, NOT)

    def call(self, function: str, arguments: Sequence[ast.expr]) -> str:
        if function in self.own:
            self.definitions[function] = self.own[function]
        elif function in DEFINED and function not in self.definitions:
            self.definitions[function] = self._defined(function)
        texts = [self.text(argument) for argument in arguments]
        pattern = function + "({all})" if function in self.definitions else self.calls[function]
        return pattern.format(*texts, all=", ".join(texts))

    def _defined(self, function: str) -> str:
        parameters, *lines, result = DEFINED[function]
        body = [
            f"{name} {self.assign} {self.text(filled(formula))}"
            for name, formula in (line.split(" = ") for line in lines)
        ]
        return self.definition(function, parameters, body, self.text(filled(result)))

    def imports(self, code: str) -> str:
        return ""

    @abstractmethod
    def vector(self, items: Sequence[str], column: int) -> str: ...

    @abstractmethod
    def loop(self, counter: str, condition: str) -> str: ...

    @abstractmethod
    def definition(self, name: str, parameters: str, body: Sequence[str], result: str) -> str: ...

    @abstractmethod
    def report(self, names: Sequence[str]) -> str: ...


def rows(items: Iterable[str], width: int = WIDTH) -> Iterator[str]:
    """The items with commas between, in as many lines as it takes."""
    row = ""
    for item in items:
        if row and len(row) + len(item) + 2 > width:
            yield row
            row = ""
        row += f", {item}" if row else item
    yield row


def listed(start: str, items: Sequence[str], end: str, column: int = 0) -> str:
    """The items between `start` and `end`, lined up under the first. `start` is at `column`."""
    indent = min(column + len(start), WIDTH // 3)
    return start + f",\n{' ' * indent}".join(rows(items, WIDTH - indent - 2)) + end
