"""Reads a problem file, and tells its author what is wrong, where, and how to mend it."""

import ast
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from quizapp.engine import catalogue, formula, prose, schema, tables
from quizapp.engine.formula import Formula, did_you_mean
from quizapp.engine.functions import FUNCTIONS
from quizapp.engine.marks import Mistake
from quizapp.engine.problem import Kind, Method, Problem, ProblemError, Slip, Step
from quizapp.engine.rounding import WORKING, Precision
from quizapp.errors import QuizappError

MAX_INPUTS = 8  # earlier steps in one formula; the routes through them multiply


def read(path: Path) -> Problem:
    """The problem in a file. Its id is the file's name."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            return parse(file.read(schema.MAX_FILE + 1), path.stem, str(path))
    except OSError as error:
        raise ProblemError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ProblemError(f"{path}: save the file as UTF-8 text") from None


def parse(source: str, id: str, filename: str = "") -> Problem:
    with _at(filename or f"{id}.toml"):
        return _Reader(_validated(source)).problem(id, source)


def _validated(source: str) -> schema.ProblemTable:
    if len(source) > schema.MAX_FILE:
        raise ProblemError(f"a problem file may have at most {schema.MAX_FILE:,} characters")
    try:
        return schema.ProblemTable.model_validate(tomllib.loads(source))
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the better thing to report.
        first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        *table, key = [str(part) for part in first["loc"] if part != "[key]"]
        known = {*schema.ProblemTable.model_fields, *schema.StepTable.model_fields, "when"}
        message = {
            "extra_forbidden": f"unknown key{did_you_mean(key, known - {key}) or '; remove it'}",
            "missing": "this key is missing; add it",
        }.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise ProblemError(f"{'.'.join([*table, key])}: {message}") from None
    except (ValueError, RecursionError) as error:
        advice = "; put LaTeX in 'single quotes'" if "\\" in str(error) else ""
        raise ProblemError(f"not valid TOML: {error}{advice}") from None


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except QuizappError as error:
        raise ProblemError(f"{place}: {error}") from None


class _Reader:
    """Reads a file from top to bottom, so that each formula sees only the names above it."""

    def __init__(self, file: schema.ProblemTable) -> None:
        self.file = file
        self.known: set[str] = set()
        self.used: set[str] = set(file.data)  # by anything but another given
        self.steps: dict[str, Step] = {}
        self.mistakes = {
            **catalogue.mistakes(),
            **{id: Mistake(m.title, m.explanation) for id, m in file.mistakes.items()},
        }

    def problem(self, id: str, source: str) -> Problem:
        file = self.file
        vary = {name: self.options(name) for name in file.vary}

        given = {}
        for name, text in file.given.items():
            with _at(f"given.{name}"):
                given[name] = self.formula(text, random=True)
                self.define(name)
        with _at("valid"):
            valid = tuple(map(self.formula, file.valid))

        self.check_wording()
        for name, table in file.steps.items():
            with _at(f"steps.{name}"):
                self.steps[name] = self.step(name, table)
        if not any(step.asked for step in self.steps.values()):
            raise ProblemError("steps: nothing is asked; give a step an `ask`")
        with _at("require"):
            require = tuple(map(self.formula, file.require))

        return Problem(
            id=id,
            source=source,
            title=file.title,
            topic=file.topic,
            statement=file.statement.strip(),
            vary=vary,
            given=given,
            kept=frozenset(self.used & given.keys() | vary.keys()),
            valid=valid,
            require=require,
            data=file.data,
            steps=self.steps,
            symbols=file.symbols | {n: t.symbol for n, t in file.steps.items() if t.symbol},
            mistakes=self.mistakes,
        )

    def define(self, name: str) -> None:
        if name in self.known:
            raise ProblemError(f"the name `{name}` is already in use; choose another")
        self.known.add(name)

    def check_names(self, names: Collection[str]) -> None:
        for name in sorted(set(names) - self.known):
            if name in self.file.steps or name in self.file.given:
                raise ProblemError(f"`{name}` is not known yet at this point; define it earlier")
            raise ProblemError(f"there is no `{name}`{did_you_mean(name, self.known)}")

    def formula(self, source: str, random: bool = False) -> Formula:
        parsed = formula.parse(source, FUNCTIONS)
        self.check_names(parsed.names)
        if parsed.random and not random:
            raise ProblemError("random numbers can be drawn only under [given]")
        if not random:
            self.used |= parsed.names
        return parsed

    def text(self, text: str, place: str) -> None:
        with _at(place):
            if re.search(r"[\a\b\f\v\r]|\t[a-z]", text):
                raise ProblemError("a backslash was lost; put LaTeX in 'single quotes'")
            names = prose.names(text)
            self.check_names(names)
            self.used |= names

    def options(self, name: str) -> dict[str, dict[str, Any]]:
        options = self.file.vary[name]
        fields = {field for option in options.values() for field in option}
        for key, option in options.items():
            if missing := sorted(fields - option.keys()):
                raise ProblemError(f"vary.{name}.{key}: add `{missing[0]}`, which others have")
        with _at(f"vary.{name}"):
            for each in (name, *fields):
                self.define(each)
        return {key: {f: _value(v) for f, v in option.items()} for key, option in options.items()}

    def check_wording(self) -> None:
        """Check what a student sees before answering, which may use givens but no step."""
        file = self.file
        self.text(file.statement, "statement")
        for name, heading in file.data.items():
            self.text(heading, f"data.{name}")
            if name not in file.given:
                raise ProblemError(f"data.{name}: define it under [given]")
        for name, table in file.steps.items():
            for key in ("ask", "unit"):
                self.text(getattr(table, key), f"steps.{name}.{key}")
        for name, options in file.vary.items():
            for key, option in options.items():
                for field, value in option.items():
                    if isinstance(value, str):
                        self.text(value, f"vary.{name}.{key}.{field}")

    def method(self, source: str) -> Method:
        parsed = self.formula(source)
        inputs = [step for name, step in self.steps.items() if name in parsed.names]
        if len(inputs) > MAX_INPUTS:
            raise ProblemError(f"a formula may use at most {MAX_INPUTS} steps; split it up")
        rests_on = frozenset().union(*({s.name} if s.asked else s.rests_on for s in inputs))
        return Method(tables.readings(parsed), tuple(step.name for step in inputs), rests_on)

    def step(self, name: str, table: schema.StepTable) -> Step:
        methods = tuple(map(self.method, [table.formula, *table.alternatives]))
        kind = Kind(table.kind or ("decision" if _is_test(methods[0].formula.tree) else "number"))
        inputs = {input for method in methods for input in method.inputs}

        self.define(name)
        slips = (*self.own_slips(name, table, "mistakes"), *self.inherited_slips(name, methods[0]))
        self.text(table.title, "title")
        self.text(table.why, "why")
        return Step(
            name=name,
            kind=kind,
            asked=bool(table.ask),
            title=table.ask or table.title,
            why=table.why.strip(),
            symbol=table.symbol,
            unit=table.unit,
            precision=_precision(table, kind),
            range=table.range,
            too_low=table.too_low,
            too_high=table.too_high,
            weight=table.weight,
            methods=methods,
            slips=slips,
            shortcuts=tuple(self.own_slips(name, table, "shortcuts")),
            upstream=frozenset(inputs).union(*(self.steps[input].upstream for input in inputs)),
        )

    def own_slips(self, name: str, table: schema.StepTable, key: str) -> Iterator[Slip]:
        for id, forms in getattr(table, key).items():
            with _at(f"{key}.{id}"):
                if id not in self.mistakes:
                    advice = did_you_mean(id, self.mistakes) or f"; describe it in [mistakes.{id}]"
                    raise ProblemError(f"unknown mistake{advice}")
                for form in forms:
                    when = self.formula(form.when) if form.when else None
                    method = self.method(form.formula)
                    if name in method.formula.names:
                        raise ProblemError(f"write it from earlier steps, not from `{name}` itself")
                    yield Slip(id, method, when, (name,))

    def inherited_slips(self, name: str, method: Method) -> Iterator[Slip]:
        """The slips of unasked inputs, each once, however many paths lead here from it."""
        paths: dict[Method, tuple[Slip, set[str]]] = {}
        for step in (self.steps[input] for input in method.inputs):
            for slip in () if step.asked else step.slips:
                paths.setdefault(slip.method, (slip, set()))[1].update(slip.path)
        for slip, passed in paths.values():
            yield replace(slip, path=(*(each for each in self.steps if each in passed), name))


def _is_test(tree: ast.expr) -> bool:
    match tree:
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
            return True
        case ast.IfExp(body=body):
            return _is_test(body)
    return False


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


def _value(field: Any) -> Any:
    if isinstance(field, list):
        return np.array(field, dtype=float)
    return field if isinstance(field, str | bool) else float(field)
