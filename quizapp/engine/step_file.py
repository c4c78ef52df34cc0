"""Reads the steps of a problem file."""

import ast
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from quizapp.engine import functions, schema, table_readings
from quizapp.engine.formula import did_you_mean
from quizapp.engine.problem import Kind, Method, Option, ProblemError, Slip, Step
from quizapp.engine.rounding import WORKING, Precision
from quizapp.engine.scope import Scope, at

MAX_INPUTS = 8  # earlier steps in one formula; the routes through them multiply
MAX_SLIPS = 60  # at one step, with those of the unasked steps that feed it


class StepReader:
    def __init__(self, scope: Scope, mistakes: Collection[str], variables: Collection[str]) -> None:
        self.scope = scope
        self.mistakes = mistakes
        self.variables = variables
        self.symbolic = set(variables)  # the variables, and the steps that are formulas in them
        self.steps: dict[str, Step] = {}

    def add(self, name: str, table: schema.StepTable) -> None:
        scope, kind = self.scope, _kind(table)
        self.check_keys(table, kind)
        sources = [table.formula, *table.alternatives] if table.formula else []
        methods = tuple(self.method(source, table, kind) for source in sources)
        inputs = {input for method in methods for input in method.inputs}

        if kind is Kind.FORMULA:
            scope.define(name, self.symbolic)
        else:
            scope.define(name, scope.numbers if methods else set())
        slips = (*self.slips(name, table, "mistakes"), *self.inherited_slips(name, methods[:1]))
        if len(slips) > MAX_SLIPS:
            raise ProblemError(f"over {MAX_SLIPS} mistakes lead here; ask an earlier step")

        self.steps[name] = Step(
            name=name,
            kind=kind,
            asked=bool(table.ask),
            title=scope.text(table.ask, "ask", scope.givens)
            or scope.text(table.title, "title", scope.numbers),
            hint=scope.text(table.hint, "hint", scope.givens),
            why=scope.text(table.why, "why", scope.numbers),
            unit=scope.text(table.unit, "unit", scope.givens),
            beside=bool(table.beside),
            precision=_precision(table, kind),
            range=table.range,
            too_low=table.too_low,
            too_high=table.too_high,
            weight=table.weight,
            methods=methods,
            slips=slips,
            shortcuts=tuple(self.slips(name, table, "shortcuts")),
            upstream=frozenset(inputs).union(*(self.steps[input].upstream for input in inputs)),
            options=self.options(table),
            show=len(table.options) if methods else min(table.show, len(table.options)),
            shuffle=table.shuffle,
            variables=tuple(table.variables or self.variables) if kind is Kind.FORMULA else (),
        )

    def check_keys(self, table: schema.StepTable, kind: Kind) -> None:
        if kind in (Kind.CHOICE, Kind.CHOICES):
            if len(table.options) < 2 or not table.ask:
                raise ProblemError("a choice needs an `ask` and at least two `options`")
            if table.formula and (kind is Kind.CHOICES or len(table.options) > schema.MAX_SHOWN):
                raise ProblemError(f"a `formula` picks one of at most {schema.MAX_SHOWN} options")
            if table.mistakes and not table.formula:
                raise ProblemError("give the wrong options a `mistake`, in place of `mistakes`")
        elif kind is Kind.WRITTEN:
            if table.formula or table.options or table.mistakes or not table.ask:
                raise ProblemError("a written answer has an `ask`, and a model answer in `why`")
        elif table.options:
            raise ProblemError('only kind = "choice" or "choices" has `options`')
        elif not table.formula:
            raise ProblemError("it needs a `formula`")
        if kind is Kind.FORMULA and not self.variables:
            raise ProblemError("a formula answer needs [variables]")
        self.scope.check(table.variables, self.variables)

        asked = [name for name, step in self.steps.items() if step.asked]
        if table.beside and [table.beside] != asked[-1:]:
            raise ProblemError("`beside` must name the step asked just before this one")

    def method(self, source: str, table: schema.StepTable, kind: Kind) -> Method:
        if kind is Kind.FORMULA:
            parsed = self.scope.formula(source, self.scope.givens | self.symbolic)
            if others := parsed.calls - functions.CALCULATOR.keys():
                raise ProblemError(f"a student cannot type `{min(others)}`; work it out as a given")
        else:
            source = _numbering(source, [*table.options]) if kind is Kind.CHOICE else source
            parsed = self.scope.formula(source, self.scope.numbers)

        inputs = [step for name, step in self.steps.items() if name in parsed.names]
        if len(inputs) > MAX_INPUTS:
            raise ProblemError(f"a formula may use at most {MAX_INPUTS} steps; split it up")
        rests_on = frozenset().union(*({s.name} if s.asked else s.rests_on for s in inputs))
        return Method(
            table_readings.readings(parsed), tuple(step.name for step in inputs), rests_on
        )

    def slips(self, name: str, table: schema.StepTable, key: str) -> Iterator[Slip]:
        for id, forms in getattr(table, key).items():
            with at(f"{key}.{id}"):
                self.check_mistake(id)
                for form in forms:
                    when = self.scope.formula(form.when, self.scope.numbers) if form.when else None
                    method = self.method(form.formula, table, _kind(table))
                    if name in method.formula.names:
                        raise ProblemError(f"write it from earlier steps, not from `{name}` itself")
                    yield Slip(id, method, when, (name,))

    def inherited_slips(self, name: str, methods: Collection[Method]) -> Iterator[Slip]:
        """The slips of unasked inputs, each once, however many paths lead here from it."""
        paths: dict[Method, tuple[Slip, set[str]]] = {}
        for step in (self.steps[input] for method in methods for input in method.inputs):
            for slip in () if step.asked else step.slips:
                paths.setdefault(slip.method, (slip, set()))[1].update(slip.path)
        for slip, passed in paths.values():
            yield replace(slip, path=(*(each for each in self.steps if each in passed), name))

    def options(self, table: schema.StepTable) -> Mapping[str, Option]:
        scope, options = self.scope, {}
        for id, option in table.options.items():
            with at(f"options.{id}"):
                if option.right is not True and not option.why and not table.formula:
                    raise ProblemError("say in `why` what is wrong with it")
                if table.formula and (option.right or option.when):
                    raise ProblemError("the `formula` picks the option; remove `right` and `when`")
                if option.mistake:
                    self.check_mistake(option.mistake)
                options[id] = Option(
                    text=scope.text(option.text, "text", scope.givens),
                    why=scope.text(option.why, "why", scope.givens),
                    right=scope.formula(str(option.right), scope.givens),
                    when=scope.formula(option.when or "True", scope.givens),
                    mistake=option.mistake,
                )
        return options

    def check_mistake(self, id: str) -> None:
        if id not in self.mistakes:
            advice = did_you_mean(id, self.mistakes) or f"; describe it in [mistakes.{id}]"
            raise ProblemError(f"unknown mistake{advice}")


def _kind(table: schema.StepTable) -> Kind:
    def is_test(tree: ast.expr) -> bool:
        match tree:
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
                return True
            case ast.IfExp(body=body):
                return is_test(body)
        return False

    if table.kind or table.options:
        return Kind(table.kind or "choice")
    asks_yes_or_no = table.formula and is_test(functions.certain(table.formula).tree)
    return Kind.DECISION if asks_yes_or_no else Kind.NUMBER


def _numbering(source: str, options: list[str]) -> str:
    """A formula that picks an option by name, rewritten to give its place among them."""

    def numbered(tree: ast.expr) -> ast.expr:
        match tree:
            case ast.IfExp(test, body, orelse):
                return ast.IfExp(test, numbered(body), numbered(orelse))
            case ast.Constant(str(name)) if name in options:
                return ast.Constant(options.index(name))
        raise ProblemError(f"`{ast.unparse(tree)}` is not an option; write 'a' if … else 'b'")

    return ast.unparse(numbered(functions.certain(source).tree))


def _precision(table: schema.StepTable, kind: Kind) -> Precision:
    stated = [Precision(table.places)] if table.places is not None else []
    stated += [Precision(table.figures, significant=True)] if table.figures else []
    if kind is Kind.NUMBER and table.ask:
        if len(stated) != 1:
            raise ProblemError("say how precisely to answer, with either `places` or `figures`")
        return stated[0]
    if stated:
        raise ProblemError("only an asked number has `places` or `figures`; remove it")
    return WORKING if kind is Kind.NUMBER else Precision(0)
