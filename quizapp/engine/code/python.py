"""Python, with numpy and scipy."""

import ast
import re
from collections.abc import Sequence

from quizapp.engine.code.case import DIGITS
from quizapp.engine.code.idioms import filled, is_test, plus, samples
from quizapp.engine.code.writer import ATOM, WIDTH, Writer, listed, rows

_WORDS = {"**": "**", "not": "not ", "and": " and ", "or": " or ", "True": "True", "False": "False"}
_MATH = ("ceil", "exp", "floor", "lgamma", "log", "pi", "sqrt")
_BUILT_IN = ("abs", "float", "int", "len", "max", "min", "print", "range", "round", "sum")

_CALLS = {name: name + "({all})" for name in (*_MATH, "abs", "min", "max", "round")} | {
    "log_gamma": "lgamma({0})",
    "trigamma": "special.polygamma(1, {0})",
    "count": "len({0})",
    "sum": "np.sum({0})",
    "mean": "np.mean({0})",
    "sd": "np.std({0}, ddof=1)",
    "var": "np.var({0}, ddof=1)",
    "median": "np.median({0})",
    "sort": "np.sort({0})",
    "normal_pdf": "stats.norm.pdf({all})",
    "normal_log_pdf": "stats.norm.logpdf({all})",
    "normal_cdf": "stats.norm.cdf({0})",
    "normal_sf": "stats.norm.sf({0})",
    "normal_quantile": "stats.norm.ppf({0})",
    "t_pdf": "stats.t.pdf({all})",
    "t_cdf": "stats.t.cdf({all})",
    "t_sf": "stats.t.sf({all})",
    "t_quantile": "stats.t.ppf({all})",
    "noncentral_t_sf": "stats.nct.sf({all})",
    "chi2_pdf": "stats.chi2.pdf({all})",
    "chi2_cdf": "stats.chi2.cdf({all})",
    "chi2_sf": "stats.chi2.sf({all})",
    "chi2_quantile": "stats.chi2.ppf({all})",
    "chi2_upper_quantile": "stats.chi2.isf({all})",
    "gamma_pdf": "stats.gamma.pdf({0}, {1}, scale={2})",
    "gamma_log_pdf": "stats.gamma.logpdf({0}, {1}, scale={2})",
    "gamma_shape_mle": "stats.gamma.fit({0}, floc=0)[0]",
    "binomial_pmf": "stats.binom.pmf({all})",
    "binomial_log_pmf": "stats.binom.logpmf({all})",
    "binomial_cdf": "stats.binom.cdf({all})",
    "binomial_sf": "stats.binom.sf({all})",
    "binomial_quantile": "stats.binom.ppf({all})",
    "binomial_two_sided": "stats.binomtest({all}).pvalue",
    "poisson_pmf": "stats.poisson.pmf({all})",
    "poisson_log_pmf": "stats.poisson.logpmf({all})",
    "expected_counts": "stats.contingency.expected_freq(np.reshape({0}, (-1, {1}))).ravel()",
    "int": "int({0})",
}
_ON_LISTS = {name: f"np.{name}({{all}})" for name in ("sqrt", "log", "exp", "round", "min", "max")}
_ON_LISTS["log_gamma"] = "special.gammaln({all})"

# The places of the arguments that must be of type int.
_INTEGERS = {"round": (1,), "signif": (1,), "binomial_two_sided": (0, 1), "expected_counts": (1,)}

_OWN = {
    "signif": """\
@np.vectorize
def signif(x, figures):
    return float(f"{x:.{figures}g}")""",
    "log_choose": """\
def log_choose(n, k):
    below = special.gammaln(k + 1) + special.gammaln(n - k + 1)
    return special.gammaln(n + 1) - below""",
}


class Python(Writer):
    language = "Python"
    assign = "="
    words = _WORDS
    reserved = frozenset(("np", "stats", "special", *_MATH, *_BUILT_IN))
    calls = _CALLS
    own = _OWN

    def is_list(self, node: ast.expr) -> bool:
        return bool(samples(node, self.program.lists))

    def is_truth(self, node: ast.expr) -> bool:
        return is_test(node) or getattr(node, "id", None) in self.program.decisions

    def operand(self, node: ast.expr, least: int) -> str:
        if self.is_truth(node) and not self.is_list(node):  # to numpy, True + True is True
            return f"int({self.text(node)})"
        return super().operand(node, least)

    def condition(self, node: ast.expr) -> str:
        return super().condition(node if self.is_truth(node) else filled("_0 != 0", node))

    def integer(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Constant(int()) | ast.UnaryOp(ast.USub(), ast.Constant(int())):
                return node
            case ast.Name(name) if name in self.program.givens:
                return node
        return filled("int(_0)", node)

    def call(self, function: str, arguments: Sequence[ast.expr]) -> str:
        places = _INTEGERS.get(function, ())
        arguments = [self.integer(a) if i in places else a for i, a in enumerate(arguments)]
        match function, arguments:
            case "at", [data, place]:
                return f"{self.text(data, ATOM)}[{self.text(plus(self.integer(place), -1))}]"
            case "sequence", [first, last]:
                return f"np.arange({self.text(first)}, {self.text(plus(last, 1))}, dtype=float)"
            case "gamma_pdf" | "gamma_log_pdf", [x, shape, rate]:
                arguments = [x, shape, filled("1 / _0", rate)]
            case "min" | "max", [only] if not self.is_list(only):
                return self.text(only, ATOM)
            case "min" | "max", [_, _, *_]:
                arguments = [
                    filled(f"{function}(_0)", a) if self.is_list(a) else a for a in arguments
                ]
            case _, [first, *_] if function in _ON_LISTS and self.is_list(first):
                return _ON_LISTS[function].format(all=", ".join(map(self.text, arguments)))
        return super().call(function, arguments)

    def imports(self, code: str) -> str:
        used = set(re.findall(r"(?<![\w.])\w+", code))
        math = ", ".join(name for name in _MATH if name in used)
        scipy = ", ".join(name for name in ("special", "stats") if name in used)
        has_lists = not self.program.lists.isdisjoint(self.program.givens)
        lines = {
            f"from math import {math}": math,
            "import numpy as np": has_lists or "np" in used,
            f"from scipy import {scipy}": scipy,
        }
        return "\n".join(line for line, is_needed in lines.items() if is_needed)

    def vector(self, items: Sequence[str], column: int) -> str:
        # An array of integers would overflow silently, and refuse a negative power.
        end = "])" if any("." in item for item in items) else "], dtype=float)"
        return listed("np.array([", items, end, column)

    def loop(self, counter: str, condition: str) -> str:
        return f"while {condition}:\n    {counter} += 1"

    def definition(self, name: str, parameters: str, body: Sequence[str], result: str) -> str:
        return "\n    ".join([f"def {name}({parameters}):", *body, f"return {result}"])

    def report(self, names: Sequence[str]) -> str:
        digits = self.program.digits
        number = f":.{digits}g" if digits > DIGITS else ":g"
        decisions = {self.names.get(name) for name in self.program.decisions}
        fields = (f"{{{name}={'!s' if name in decisions else number}}}" for name in names)
        return "\n".join(f'print(f"{row}")' for row in rows(fields, WIDTH - 10))
