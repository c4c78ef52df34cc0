"""Rewrites hand arithmetic as a statistician would type it: `sum(x) / n` becomes `mean(x)`."""

import ast
from collections.abc import Collection, Mapping, Sequence

from quizapp.engine.rewriting import rebuilt

_EACH_VALUE = {"sqrt", "log", "exp", "abs", "round", "signif", "log_gamma", "log_choose", "sort"}

_CAREFUL = {
    "ceil": "ceil(round(_0, 9))",
    "floor": "floor(round(_0, 9))",
    "binomial_upper_cutoff": "binomial_upper_cutoff(_0, _1, _2 * 1.0000001)",
    "binomial_lower_cutoff": "binomial_lower_cutoff(_0, _1, _2 * 1.0000001)",
    "binomial_at_least": "binomial_at_least(ceil(_0), _1, _2)",
    "bernoulli_loglik": "0",
}

_SPELT_OUT = {
    "binomial_upper_cutoff": "binomial_quantile(1 - _2, _0, _1) + 1",
    "binomial_lower_cutoff": "binomial_quantile(_2, _0, _1) - 1",
    "normal_loglik": "sum(normal_log_pdf(_0, _1, sqrt(_2)))",
    "binomial_loglik": "sum(binomial_log_pmf(_0, _1, _2))",
    "poisson_loglik": "sum(poisson_log_pmf(_0, _1))",
    "gamma_loglik": "sum(gamma_log_pdf(_0, _1, _2))",
}


def filled(pattern: str, *trees: ast.expr) -> ast.expr:
    """One of our own formulas, with these trees for _0, _1 and so on."""

    def fill(node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Name) and node.id.startswith("_"):
            return trees[int(node.id[1:])]
        return rebuilt(node, fill)

    return fill(ast.parse(pattern, mode="eval").body)


def careful(function: str, arguments: Sequence[ast.expr]) -> ast.expr:
    """A call at a tie or a boundary, where R and Python have conventions of their own."""
    if function in _CAREFUL:
        return filled(_CAREFUL[function], *arguments)
    away_from_zero = filled("_0 * (1 + 1e-12)", arguments[0])
    return ast.Call(ast.Name(function), [away_from_zero, *arguments[1:]], [])


def plus(node: ast.expr, amount: int) -> ast.expr:
    """The tree plus a whole number, with `c + 1 - 1` written as `c`."""
    match node:
        case ast.Constant(int(number)) if number + amount >= 0:
            return ast.Constant(number + amount)
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, ast.Constant(int(number))):
            return plus(left, amount + (number if isinstance(sign, ast.Add) else -number))
    joiner = ast.Add() if amount > 0 else ast.Sub()
    return ast.BinOp(node, joiner, ast.Constant(abs(amount))) if amount else node


def names_in(node: ast.AST) -> list[str]:
    """Each use of a name, from left to right."""
    if isinstance(node, ast.Name):
        return [node.id]
    parts = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
    return [name for part in parts for name in names_in(part)]


def is_test(node: ast.expr) -> bool:
    match node:
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()) | ast.Constant(bool()):
            return True
    return False


def samples(node: ast.expr, lists: Collection[str]) -> set[str]:
    """The lists along which a tree has one value each. Empty if it is a single number."""
    match node:
        case ast.Name(name) if name in lists:
            return {name}
        case ast.List() | ast.Call(ast.Name("sequence" | "expected_counts")):
            return {""}
        case ast.Call(ast.Name(name), [first, *_]) if name in _EACH_VALUE or "_log_p" in name:
            return samples(first, lists).union(*(samples(each, lists) for each in node.args[1:]))
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]):
            return samples(left, lists) | samples(right, lists)
        case ast.UnaryOp(ast.USub(), operand):
            return samples(operand, lists)
    return set()


def idiomatic(
    tree: ast.expr, meanings: Mapping[str, ast.expr], by_length: Collection[frozenset[str]]
) -> ast.expr:
    """`meanings` holds the trees of the names assigned so far."""
    lists = frozenset().union(*by_length)

    def meaning(node: ast.expr) -> ast.expr:
        return meanings.get(node.id, node) if isinstance(node, ast.Name) else node

    def counts(node: ast.expr, data: ast.expr) -> bool:
        match meaning(node):
            case ast.Call(ast.Name("count"), [ast.Name(name)]):
                along = samples(data, lists)
                return bool(along) and any({name, *along} <= group for group in by_length)
        return False

    def quotient(top: ast.expr, bottom: ast.expr) -> ast.expr | None:
        match meaning(top), meaning(bottom):
            case (
                ast.Call(
                    ast.Name("sum"),
                    [ast.BinOp(ast.BinOp(data, ast.Sub(), centre), ast.Pow(), ast.Constant(2))],
                ),
                ast.BinOp(n, ast.Sub(), ast.Constant(1)),
            ) if counts(n, data) and _same(meaning(centre), filled("mean(_0)", data)):
                return filled("var(_0)", data)
            case ast.Call(ast.Name("sum"), [data]), _ if counts(bottom, data):
                return filled("mean(_0)", data)
        return None

    def rewritten(node: ast.expr) -> ast.expr:
        node = rebuilt(node, rewritten)
        match node:
            case ast.BinOp(top, ast.Div(), bottom):
                return quotient(top, bottom) or node
            case ast.BinOp(
                ast.BinOp(_, ast.Add() | ast.Sub(), ast.Constant(int())) as rest,
                ast.Sub(),
                ast.Constant(int(amount)),
            ):
                return plus(rest, -amount)
            case ast.Call(ast.Name("sqrt"), [ast.Call(ast.Name("var"), [data])]):
                return filled("sd(_0)", data)
            case ast.UnaryOp(
                ast.USub(), ast.Call(ast.Name("normal_quantile" | "t_quantile") as f, [p, *df])
            ):
                return ast.Call(f, [_complement(p), *df], [])
            case ast.BinOp(
                ast.BinOp(
                    ast.Call(ast.Name("log_gamma"), [ast.BinOp(n)]),
                    ast.Sub(),
                    ast.Call(ast.Name("log_gamma"), [ast.BinOp(k)]),
                )
            ) if _same(node, filled(_LOG_CHOOSE, n, k)):
                return filled("log_choose(_0, _1)", n, k)
            case ast.Call(ast.Name("binomial_at_least"), [k, n, p]):
                return filled("binomial_sf(_0, _1, _2)", plus(k, -1), n, p)
            case ast.Call(ast.Name(name), arguments) if name in _SPELT_OUT:
                return filled(_SPELT_OUT[name], *arguments)
        return node

    return rewritten(tree)


_LOG_CHOOSE = "log_gamma(_0 + 1) - log_gamma(_1 + 1) - log_gamma(_0 - _1 + 1)"


def _complement(p: ast.expr) -> ast.expr:
    match p:
        case ast.BinOp(ast.Constant(1), ast.Sub(), rest):
            return rest
    return filled("1 - _0", p)


def _same(one: ast.expr, other: ast.expr) -> bool:
    return ast.unparse(one) == ast.unparse(other)
