"""Writes a formula's syntax tree as LaTeX, with only the brackets that it needs."""

import ast
import re
from collections.abc import Mapping

from quizapp.engine.functions import FUNCTIONS
from quizapp.engine.prose import latex_number
from quizapp.engine.rounding import show

ELLIPSIS = "..."  # as a name, stands for the terms left out of a long sum

_GREEK = "alpha|beta|gamma|delta|epsilon|theta|kappa|lambda|mu|nu|pi|rho|sigma|tau|phi|chi|psi"
_RELATIONS: dict[type[ast.AST], str] = {
    ast.Lt: "<",
    ast.LtE: r"\le",
    ast.Gt: ">",
    ast.GtE: r"\ge",
    ast.Eq: "=",
    ast.NotEq: r"\ne",
}
_RELATION, _SUM, _PRODUCT, _FRACTION, _POWER, _ATOM = range(6)


def symbol(name: str) -> str:
    """The usual symbol for a name: `mu0` is μ₀, `xbar` is x̄, `p_hat` is p̂, `se_x` is se with x."""
    stem, *parts = name.split("_")
    base = stem.rstrip("0123456789")
    below = [stem[len(base) :], *(part for part in parts if part not in ("hat", "bar"))]
    accents = [part for part in parts if part in ("hat", "bar")]
    if base.endswith("bar") and len(base) > 3:
        base, accents = base[:-3], ["bar"]

    latex = _letters(base)
    for accent in accents:
        latex = rf"\{accent}{{{latex}}}"
    subscript = ",".join(_letters(part) for part in below if part)
    return f"{latex}_{{{subscript}}}" if subscript else latex


def _letters(word: str) -> str:
    word = "lambda" if word == "lam" else word
    if re.fullmatch(_GREEK, word):
        return f"\\{word}"
    return word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"


def terms(tree: ast.expr, symbols: Mapping[str, str]) -> list[str]:
    """The formula, cut before each outermost + or −, where a narrow page may break the line."""
    if isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Add | ast.Sub):
        return [*terms(tree.left, symbols), "{}" + _Writer(symbols).term(tree)]
    return [latex(tree, symbols)]


def latex(tree: ast.expr, symbols: Mapping[str, str]) -> str:
    """A name that starts with a digit is a number, with the digits that it is to show."""
    return _Writer(symbols).at(_RELATION, tree)


class _Writer:
    def __init__(self, symbols: Mapping[str, str]) -> None:
        self.symbols = symbols

    def at(self, level: int, node: ast.expr) -> str:
        """The node, in brackets if it binds less tightly than `level`."""
        text, binds = self.write(node)
        return text if binds >= level else _bracketed(text)

    def term(self, node: ast.BinOp) -> str:
        return f" {'+' if isinstance(node.op, ast.Add) else '-'} {self.at(_PRODUCT, node.right)}"

    def write(self, node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Constant(str(text)):
                return r"\text{" + re.sub(r"[^A-Za-z0-9 ]", " ", text) + "}", _ATOM
            case ast.Constant(int(number) | float(number)):
                return self.name(show(number))
            case ast.Name(name):
                return self.name(name)
            case ast.List(items):
                return _bracketed(", ".join(self.at(_RELATION, item) for item in items)), _ATOM
            case ast.UnaryOp(ast.Not(), operand):
                return rf"\text{{not }}{self.at(_ATOM, operand)}", _RELATION
            case ast.UnaryOp(ast.USub(), operand):
                return f"-{self.at(_PRODUCT, operand)}", _SUM
            case ast.UnaryOp(_, operand):
                return self.write(operand)
            case ast.BinOp(left, ast.Add() | ast.Sub()):
                return self.at(_SUM, left) + self.term(node), _SUM
            case ast.BinOp(left, ast.Mult(), right):
                return self.product(left, right)
            case ast.BinOp(ast.UnaryOp(ast.USub(), top), ast.Div(), bottom):
                return f"-{self.at(_PRODUCT, ast.BinOp(top, ast.Div(), bottom))}", _SUM
            case ast.BinOp(top, ast.Div(), bottom):
                return rf"\frac{{{self.at(_SUM, top)}}}{{{self.at(_SUM, bottom)}}}", _FRACTION
            case ast.BinOp(base, _, exponent):
                return f"{{{self.at(_ATOM, base)}}}^{{{self.at(_SUM, exponent)}}}", _POWER
            case ast.Compare(left, ops, rest):
                pairs = zip(ops, rest, strict=True)
                links = (f" {_RELATIONS[type(op)]} {self.at(_SUM, right)}" for op, right in pairs)
                return self.at(_SUM, left) + "".join(links), _RELATION
            case ast.BoolOp(op, operands):
                word = r"\text{ and }" if isinstance(op, ast.And) else r"\text{ or }"
                return word.join(self.at(_RELATION, each) for each in operands), _RELATION
            case ast.Call(ast.Name(name), arguments):
                return self.call(name, arguments)
        raise ValueError(f"cannot typeset {ast.unparse(node)}")

    def name(self, name: str) -> tuple[str, int]:
        if name == ELLIPSIS:
            return r"\cdots", _ATOM
        if name[0].isdigit():
            return latex_number(name), _PRODUCT if "e" in name else _ATOM
        written = self.symbols.get(name) or symbol(name)
        return written, _POWER if re.search(r"\^(\d|\{\d+\})$", written) else _ATOM

    def product(self, left: ast.expr, right: ast.expr) -> tuple[str, int]:
        first, binds = self.write(left)
        negative = first.startswith("-") and not (
            isinstance(left, ast.BinOp) and isinstance(left.op, ast.Add | ast.Sub)
        )
        if (binds < _PRODUCT and not negative) or first.startswith(r"\sum"):
            first = _bracketed(first)
        second = self.at(_PRODUCT, right)
        # Side by side, a number would run into the digits before it, and 2½ is not 2 × ½.
        joint = (
            r" \times " if re.match(r"\{*\d|\\frac", second) else r"\," * second.startswith("\\")
        )
        return f"{first}{joint or ' '}{second}", _SUM if negative else _PRODUCT

    def call(self, name: str, arguments: list[ast.expr]) -> tuple[str, int]:
        written = [self.at(_PRODUCT if name == "sum" else _RELATION, each) for each in arguments]
        template = FUNCTIONS[name].latex
        if not template:
            word = name.replace("_", r"\_")
            return rf"\operatorname{{{word}}}{_bracketed(', '.join(written))}", _ATOM
        if any(map(_is_tall, written)):
            template = template.replace("(", r"\left(").replace(")", r"\right)")
            template = template.replace(r"\lvert", r"\left|").replace(r"\rvert", r"\right|")
        text = re.sub(r"#(\d)", lambda slot: f"{{{written[int(slot[1]) - 1]}}}", template)
        return text, {"sum": _PRODUCT, "sqrt": _POWER}.get(name, _ATOM)


def _is_tall(text: str) -> bool:
    return r"\frac" in text or r"\sum" in text


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)" if _is_tall(text) else f"({text})"
