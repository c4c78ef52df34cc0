"""A solution as a short program in no particular language: givens, assignments and results."""

import ast
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from quizapp.engine.code import idioms
from quizapp.engine.code.case import TAILED, Case, is_computed
from quizapp.engine.code.idioms import filled, is_test, names_in
from quizapp.engine.formula import CONSTANTS
from quizapp.engine.problem import Kind
from quizapp.engine.rewriting import rebuilt

SHORT = 64  # characters of a formula that still reads at a glance


@dataclass(frozen=True)
class Line:
    name: str
    tree: ast.expr
    start: int | None = None  # if set, the name counts up from here for as long as `tree` holds


@dataclass(frozen=True)
class Program:
    givens: tuple[str, ...]
    derived: tuple[Line, ...]
    working: tuple[Line, ...]
    results: tuple[str, ...]
    lists: frozenset[str]
    decisions: frozenset[str]
    digits: int


def program_for(case: Case) -> Program:
    problem, builder = case.problem, _Builder(case)
    for name, formula in case.derived:
        builder.add(name, formula.tree)
    derived = set(builder.lines)

    wanted: set[str] = set()
    for step in problem.steps.values():
        if is_computed(step):
            builder.add(step.name, step.methods[0].formula.tree, step.kind is Kind.DECISION)
            wanted.update([step.name] * step.asked)
        elif step.has_routes:  # the reader picks the option, from the numbers that decide it
            wanted.update(step.methods[0].inputs)
    results = tuple(name for name in builder.lines if name in wanted)

    needed = builder.needed_for(results)
    lines = [line for name, line in builder.lines.items() if name in needed]
    lines = list(_joined(lines, keeping={*results, *derived}))
    used = (name for line in lines for name in names_in(line.tree))
    givens = [name for name in dict.fromkeys([*problem.data, *used]) if name in needed]
    givens = [name for name in givens if name not in builder.lines and name not in CONSTANTS]
    lists = frozenset().union(*case.lists)
    return Program(
        givens=tuple(sorted(givens, key=lambda name: name not in lists)),
        derived=tuple(line for line in lines if line.name in derived),
        working=tuple(line for line in lines if line.name not in derived),
        results=results,
        lists=lists,
        decisions=frozenset(n for n, s in problem.steps.items() if s.kind is Kind.DECISION),
        digits=case.digits,
    )


def _joined(lines: Sequence[Line], keeping: Collection[str]) -> Iterator[Line]:
    """Puts a logarithm back where it is used. Only somebody with a calculator writes it down."""
    uses = Counter(name for line in lines for name in names_in(line.tree))
    trees: dict[str, ast.expr] = {}
    absorbed: set[str] = set()
    joined = []

    def put_in(node: ast.expr) -> ast.expr:
        return trees.get(node.id, node) if isinstance(node, ast.Name) else rebuilt(node, put_in)

    for line in lines:
        if line.start is None and len(ast.unparse(whole := put_in(line.tree))) <= SHORT:
            absorbed.update(trees.keys() & names_in(line.tree))
            line = replace(line, tree=whole)
            if line.name not in keeping and uses[line.name] == 1 and _is_logarithm(whole):
                trees[line.name] = whole
        joined.append(line)
    return (line for line in joined if line.name not in absorbed)


def _is_logarithm(tree: ast.expr) -> bool:
    match tree:
        case ast.Call(ast.Name("log")) | ast.BinOp(_, ast.Mult(), ast.Call(ast.Name("log"))):
            return True
    return False


class _Builder:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.facts = dict(case.facts)
        self.lines: dict[str, Line] = {}
        self.meanings: dict[str, ast.expr] = {}

    def add(self, name: str, tree: ast.expr, is_decision: bool = False) -> None:
        tree = idioms.idiomatic(self.settled(tree), self.meanings, self.case.lists)
        if is_decision and not is_test(tree):
            tree = filled("_0 != 0", tree)
        tree = self.searched(tree, name, is_whole=True)
        if name not in self.lines:
            self.lines[name], self.meanings[name] = Line(name, tree), tree

    def needed_for(self, results: Iterable[str]) -> set[str]:
        needed = set(results)
        for name, line in reversed(self.lines.items()):
            if name in needed:
                needed.update(names_in(line.tree))
        return needed

    def settled(self, node: ast.expr) -> ast.expr:
        """The tree for this case: with no branch, no text, and each tie broken as the key does."""
        fact = self.facts.get(node)
        match node:
            case ast.IfExp(_, body, orelse):
                return self.settled(body if fact else orelse)
            case ast.Compare() | ast.Name() if isinstance(fact, bool):
                return ast.Constant(fact)
            case ast.Constant(str(text)):
                return ast.Constant(bool(text))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.settled(operand)
            case ast.Call(ast.Name(name), [*arguments, _]) if name in TAILED:
                tail = fact if fact in ("upper", "lower") else "two"
                return ast.Call(ast.Name(f"{name}_{tail}"), [*map(self.settled, arguments)], [])
            case ast.Call(ast.Name(name), arguments) if fact:
                return idioms.careful(name, [*map(self.settled, arguments)])
        return rebuilt(node, self.settled)

    def searched(self, node: ast.expr, name: str, is_whole: bool = False) -> ast.expr:
        """The tree with each search for a sample size moved to a loop of its own."""
        node = rebuilt(node, lambda child: self.searched(child, name))
        match node:
            case ast.Call(ast.Name(function), arguments) if "_sample_size_" in function:
                problem = self.case.problem
                taken = {*problem.given, *problem.inputs, *problem.steps, *self.lines}
                counter = name if is_whole else "size"
                while not is_whole and counter in taken:
                    counter += "_"
                power = function.replace("sample_size", "power")
                df, start = ("_3 - 1, ", 2) if function.startswith("t") else ("", 1)
                too_few = f"{power}(_0 * sqrt(_3), {df}_1) < _2"
                node = ast.Name(counter)
                self.lines[counter] = Line(counter, filled(too_few, *arguments, node), start)
        return node
