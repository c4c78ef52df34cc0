"""The one evaluator: formulas are parsed with `ast` and interpreted from a whitelist.

Every number is a float, so no formula can build a huge integer.
"""

import ast
import inspect
import math
import operator
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quizapp.engine.effort import Allowance, spend
from quizapp.errors import QuizappError

MAX_LENGTH = 500
MAX_DEPTH = 40
CONSTANTS = {"pi": math.pi}
_VALUES_PER_OPERATION = 40  # of a list
_LIST = np.ndarray
_CHECKING = 20  # operations
RNG = "random numbers"  # where the generator is kept among the values; no formula can name it

Data = NDArray[np.float64]
Value = float | bool | str | Data
Values = Mapping[str, Any]
Evaluate = Callable[[Values], Any]

# What evaluating raises where a formula has no value: 1/0, sqrt(-1), text where a number belongs.
UNDEFINED = (ArithmeticError, ValueError, TypeError, IndexError)


class FormulaError(QuizappError):
    """A formula cannot be read, or has no value."""


@dataclass(frozen=True)
class Function:
    """Something that a formula may call."""

    call: Callable[..., Any]
    latex: str = ""  # with #1, #2 for the arguments
    random: bool = False  # takes a generator before its arguments
    cost: int = 5  # in arithmetic operations
    surcharge: Callable[..., float] | None = None  # more of them, for some arguments

    @cached_property
    def signature(self) -> inspect.Signature:
        signature = inspect.signature(self.call)
        return signature.replace(parameters=[*signature.parameters.values()][self.random :])


@dataclass(frozen=True, eq=False)
class Formula:
    source: str
    tree: ast.expr
    names: frozenset[str]
    calls: frozenset[str]
    random: bool
    cost: int
    passes: int  # over any list that it uses
    evaluate: Evaluate  # unchecked, for inner loops: may raise UNDEFINED or give nan

    def work(self, values: Values) -> int:
        """The operations in evaluating it once."""
        longest = 0
        for name in self.names:
            if type(values.get(name)) is _LIST:
                longest = max(longest, len(values[name]))
        return self.cost + self.passes * longest // _VALUES_PER_OPERATION if longest else self.cost

    def __call__(self, values: Values) -> Value:
        """The formula's value, which is always finite."""
        if not spend(self.work(values) + _CHECKING):
            with Allowance("work out a formula"):
                return self(values)
        try:
            value = self.evaluate(values)
            if type(value) is float and math.isfinite(value):
                return value
            if isinstance(value, np.generic):
                value = value.item()
            if isinstance(value, np.ndarray):
                value = value.astype(float)
                finite = bool(np.isfinite(value).all())
            else:
                finite = isinstance(value, str) or math.isfinite(value)
        except ZeroDivisionError:
            raise FormulaError(f"`{self.source}` divides by zero") from None
        except UNDEFINED as error:
            raise FormulaError(f"`{self.source}` has no value ({error})") from None
        if not finite:
            raise FormulaError(f"`{self.source}` has no finite value")
        result: Value = value
        return result

    def number(self, values: Values) -> float:
        value = self(values)
        if isinstance(value, str | np.ndarray):
            raise FormulaError(f"`{self.source}` must come to a single number, not a list or text")
        return float(value)

    def holds(self, values: Values) -> bool:
        return bool(self.number(values))


def parse(source: str, functions: Mapping[str, Function]) -> Formula:
    """Read a formula that may call `functions`."""
    if len(source) > MAX_LENGTH:
        raise FormulaError(f"a formula may have at most {MAX_LENGTH} characters; split it up")
    source = " ".join(source.split())
    try:
        with warnings.catch_warnings(action="ignore"):  # Python's advice is not for this language
            tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, MemoryError):
        raise FormulaError(f"cannot read `{source}`; check its brackets and operators") from None

    compiler = _Compiler(source, functions)
    evaluate = compiler.compile(tree, 0)
    random = any(functions[name].random for name in compiler.calls)
    names, calls = frozenset(compiler.names), frozenset(compiler.calls)
    return Formula(source, tree, names, calls, random, compiler.cost, compiler.passes, evaluate)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A suggestion to end a message with, or nothing."""
    close = get_close_matches(name.lower(), list(known), n=1)
    return f"; did you mean `{close[0]}`?" if close else ""


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, np.ndarray) or isinstance(exponent, np.ndarray):
        return base**exponent
    return math.pow(base, exponent)  # unlike **, never complex


def _surcharged(
    call: Callable[..., Any], surcharge: Callable[..., float] | None
) -> Callable[..., Any]:
    if surcharge is None:
        return call

    def charging(*arguments: Any) -> Any:
        spend(surcharge(*arguments))
        return call(*arguments)

    return charging


def _only_list(argument: Evaluate, function: str) -> Evaluate:
    def checked(values: Values) -> Any:
        if type(value := argument(values)) is not _LIST:
            raise TypeError(f"`{function}` needs a list of numbers")
        return value

    return checked


def _chain(relations: list[Callable[[Any, Any], Any]], values: list[Any]) -> bool:
    return all(holds(*pair) for holds, pair in zip(relations, pairwise(values), strict=True))


_OPERATORS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


class _Compiler:
    """Turns a syntax tree into nested closures, noting what it uses."""

    def __init__(self, source: str, functions: Mapping[str, Function]) -> None:
        self.source, self.functions = source, functions
        self.names: set[str] = set()
        self.calls: set[str] = set()
        self.cost = 0
        self.passes = 0

    def compile(self, node: ast.expr, depth: int) -> Evaluate:
        if depth > MAX_DEPTH:
            raise FormulaError(f"a formula may nest at most {MAX_DEPTH} deep; split it up")
        self.cost += 1
        self.passes += 1

        def each(*nodes: ast.expr) -> list[Evaluate]:
            return [self.compile(child, depth + 1) for child in nodes]

        match node:
            case ast.Constant(str(text)):
                if any("\ud800" <= letter <= "\udfff" for letter in text):
                    raise FormulaError(f"{text!a} holds half a character; type it as it looks")
                return lambda _: text
            case ast.Constant(int(literal) | float(literal)):
                if not abs(literal) < 1e300:
                    raise FormulaError("a number in the formula is too large")
                number = literal if isinstance(literal, bool) else float(literal)
                return lambda _: number
            case ast.Name(name) if name in CONSTANTS:
                return lambda _: CONSTANTS[name]
            case ast.Name(name):
                self.names.add(name)
                return operator.itemgetter(name)
            case ast.List(items) if items:
                parts = each(*items)
                return lambda v: np.array([float(part(v)) for part in parts])
            case ast.UnaryOp(ast.USub() | ast.UAdd() | ast.Not() as sign, operand):
                [inner] = each(operand)
                if isinstance(sign, ast.Not):
                    return lambda v: not inner(v)
                return (lambda v: -inner(v)) if isinstance(sign, ast.USub) else inner
            case ast.BinOp(op=ast.BitXor()):
                raise FormulaError("write a power as `x**2`, not `x^2`")
            case ast.BinOp(first, op, second) | ast.Compare(first, [op], [second]) if (
                type(op) in _OPERATORS
            ):
                apply, (left, right) = _OPERATORS[type(op)], each(first, second)
                if isinstance(second, ast.Constant):  # as in `n - 1`: common enough to save a call
                    constant = right({})
                    if isinstance(first, ast.Name) and (key := first.id) not in CONSTANTS:
                        return lambda v: apply(v[key], constant)
                    return lambda v: apply(left(v), constant)
                if isinstance(first, ast.Constant):
                    constant = left({})
                    return lambda v: apply(constant, right(v))
                return lambda v: apply(left(v), right(v))
            case ast.Compare(first, ops, rest) if all(type(op) in _OPERATORS for op in ops):
                relations, parts = [_OPERATORS[type(op)] for op in ops], each(first, *rest)
                return lambda v: _chain(relations, [part(v) for part in parts])
            case ast.BoolOp(joiner, operands):
                join, parts = all if isinstance(joiner, ast.And) else any, each(*operands)
                return lambda v: join(part(v) for part in parts)
            case ast.IfExp(test, body, orelse):
                condition, then, otherwise = each(test, body, orelse)
                return lambda v: then(v) if condition(v) else otherwise(v)
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(name, each(*arguments))
        raise FormulaError(
            f"`{ast.get_source_segment(self.source, node)}` is not allowed in a formula"
        )

    def _call(self, name: str, arguments: list[Evaluate]) -> Evaluate:
        if name not in self.functions:
            raise FormulaError(f"there is no function `{name}`{did_you_mean(name, self.functions)}")
        function = self.functions[name]
        try:
            function.signature.bind(*arguments)
        except TypeError:
            expected = ", ".join(function.signature.parameters)
            raise FormulaError(f"call it as `{name}({expected})`") from None
        self.calls.add(name)
        self.cost += function.cost
        self.passes += function.cost // 10

        call = _surcharged(function.call, function.surcharge)
        for index, parameter in enumerate(function.signature.parameters.values()):
            if parameter.annotation == Data and index < len(arguments):
                arguments[index] = _only_list(arguments[index], name)
        if function.random:
            arguments = [operator.itemgetter(RNG), *arguments]
        match arguments:
            case [only]:
                return lambda v: call(only(v))
            case [first, second]:
                return lambda v: call(first(v), second(v))
            case several:
                return lambda v: call(*[argument(v) for argument in several])
