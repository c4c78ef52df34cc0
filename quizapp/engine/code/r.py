"""Base R, with no package."""

import ast
from collections.abc import Sequence
from itertools import pairwise

from quizapp.engine.code.case import DIGITS
from quizapp.engine.code.writer import ATOM, Writer, listed

_WORDS = {"**": "^", "not": "!", "and": " && ", "or": " || ", "True": "TRUE", "False": "FALSE"}

# A number never hides a function in R, so `t`, `c` and `df` may stay. `T` and `F` are values.
_RESERVED = """if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA
    NA_integer_ NA_real_ NA_character_ NA_complex_ T F"""

_SAME = "sqrt log exp abs round signif floor min max sum mean sd var median sort trigamma"
_CALLS = {name: name + "({all})" for name in _SAME.split()} | {
    "ceil": "ceiling({0})",
    "log_gamma": "lgamma({0})",
    "log_choose": "lchoose({all})",
    "count": "length({0})",
    "sequence": "seq({all})",
    "normal_pdf": "dnorm({all})",
    "normal_log_pdf": "dnorm({all}, log = TRUE)",
    "normal_cdf": "pnorm({0})",
    "normal_sf": "pnorm({0}, lower.tail = FALSE)",
    "normal_quantile": "qnorm({0})",
    "t_pdf": "dt({all})",
    "t_cdf": "pt({all})",
    "t_sf": "pt({all}, lower.tail = FALSE)",
    "t_quantile": "qt({all})",
    "noncentral_t_sf": "pt({0}, {1}, ncp = {2}, lower.tail = FALSE)",
    "chi2_pdf": "dchisq({all})",
    "chi2_cdf": "pchisq({all})",
    "chi2_sf": "pchisq({all}, lower.tail = FALSE)",
    "chi2_quantile": "qchisq({all})",
    "chi2_upper_quantile": "qchisq({all}, lower.tail = FALSE)",
    "gamma_pdf": "dgamma({0}, {1}, rate = {2})",
    "gamma_log_pdf": "dgamma({0}, {1}, rate = {2}, log = TRUE)",
    "binomial_pmf": "dbinom({all})",
    "binomial_log_pmf": "dbinom({all}, log = TRUE)",
    "binomial_cdf": "pbinom({all})",
    "binomial_sf": "pbinom({all}, lower.tail = FALSE)",
    "binomial_quantile": "qbinom({all})",
    "binomial_two_sided": "binom.test({all})$p.value",
    "poisson_pmf": "dpois({all})",
    "poisson_log_pmf": "dpois({all}, log = TRUE)",
}

_OWN = {
    "gamma_shape_mle": """\
gamma_shape_mle <- function(x) {
  score <- function(a) log(a / mean(x)) - digamma(a) + mean(log(x))
  uniroot(score, c(0.001, 1000), extendInt = "downX", tol = 1e-10)$root
}""",
    "expected_counts": """\
expected_counts <- function(counts, columns) {
  o <- matrix(counts, ncol = columns, byrow = TRUE)
  c(t(outer(rowSums(o), colSums(o)) / sum(o)))  # row by row
}""",
}


class R(Writer):
    language = "R"
    assign = "<-"
    words = _WORDS
    reserved = frozenset(_RESERVED.split())
    calls = _CALLS
    own = _OWN

    def expression(self, node: ast.expr) -> tuple[str, int]:
        if isinstance(node, ast.Compare) and len(node.ops) > 1:  # R has no a < b < c
            pairs = zip(node.ops, pairwise([node.left, *node.comparators]), strict=True)
            node = ast.BoolOp(ast.And(), [ast.Compare(a, [op], [b]) for op, (a, b) in pairs])
        return super().expression(node)

    def call(self, function: str, arguments: Sequence[ast.expr]) -> str:
        if function == "at":
            return f"{self.text(arguments[0], ATOM)}[{self.text(arguments[1])}]"
        return super().call(function, arguments)

    def vector(self, items: Sequence[str], column: int) -> str:
        return listed("c(", items, ")", column)

    def loop(self, counter: str, condition: str) -> str:
        return f"while ({condition}) {{\n  {counter} <- {counter} + 1\n}}"

    def definition(self, name: str, parameters: str, body: Sequence[str], result: str) -> str:
        return "\n  ".join([f"{name} <- function({parameters}) {{", *body, result]) + "\n}"

    def report(self, names: Sequence[str]) -> str:
        digits = self.program.digits
        end = f"), digits = {digits})" if digits > DIGITS + 1 else "))"
        return listed("print(data.frame(", names, end)
