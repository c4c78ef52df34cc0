"""Reads a problem file, and tells its author what is wrong, where, and how to mend it."""

import tomllib
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from quizapp.engine import algebra, catalogue, formula, population, schema, toml
from quizapp.engine.effort import limited
from quizapp.engine.formula import Data, Formula, did_you_mean
from quizapp.engine.functions import FUNCTIONS
from quizapp.engine.marks import Mistake
from quizapp.engine.problem import ABSCISSA, Figure, Layer, Problem, ProblemError
from quizapp.engine.scope import Scope, at
from quizapp.engine.step_file import StepReader


def read(path: Path) -> Problem:
    """The problem in a file. Its id is the file's name."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            return parse(file.read(schema.MAX_FILE + population.MAX_TEXT + 1), path.stem, str(path))
    except OSError as error:
        raise ProblemError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ProblemError(f"{path}: save the file as UTF-8 text") from None


def parse(source: str, id: str, filename: str = "") -> Problem:
    with at(filename or f"{id}.toml"):
        text, data = population.split(source)
        rows = population.read(data) if data else {}
        return _problem(_validated(text), id, text, rows)


def _validated(source: str) -> schema.ProblemTable:
    if len(source) > schema.MAX_FILE:
        raise ProblemError(f"a problem file may have at most {schema.MAX_FILE:,} characters")
    toml.refuse_long_keys(source)
    try:
        return schema.ProblemTable.model_validate(tomllib.loads(source))
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the better thing to report.
        first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        *table, key = [str(part) for part in first["loc"] if part != "[key]"]
        advice = did_you_mean(key, schema.KEYS - {key}) or "; remove it"
        message = {
            "extra_forbidden": f"unknown key{advice}",
            "missing": "this key is missing; add it",
        }.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise ProblemError(f"{'.'.join([*table, key])}: {message}") from None
    except (ValueError, RecursionError) as error:
        advice = "; put LaTeX in 'single quotes'" if "\\" in str(error) else ""
        raise ProblemError(f"not valid TOML: {error}{advice}") from None


@limited("read the file")
def _problem(file: schema.ProblemTable, id: str, source: str, rows: population.Columns) -> Problem:
    scope = Scope({*file.given, *file.steps})
    own = {id: Mistake(each.title, each.explanation) for id, each in file.mistakes.items()}
    mistakes = {**catalogue.mistakes(), **own}

    vary = {name: _alternatives(scope, name, options) for name, options in file.vary.items()}
    given: dict[str, Formula] = {}
    if file.sample:
        with at("sample"):
            given.update(population.sampled(rows, file.sample.columns, file.sample.size))
            for name in file.sample.columns:
                scope.define(name, scope.givens, scope.numbers)
    for name, text in file.given.items():
        with at(f"given.{name}"):
            given[name] = formula.parse(text, FUNCTIONS)
            scope.check(given[name].names, scope.givens)
            scope.define(name, scope.givens, scope.numbers)
    with at("valid"):
        valid = tuple(scope.formula(each, scope.givens) for each in file.valid)
    _check_wording(scope, file)
    with at("variables"):
        points = _points(scope, file.variables)

    figures = _figures(scope, file, after="")
    reader = StepReader(scope, mistakes, [*points])
    for name, table in file.steps.items():
        with at(f"steps.{name}"):
            reader.add(name, table)
            if table.options:
                scope.define(reader.steps[name].order)
        figures += _figures(scope, file, after=name)
    if lost := file.figures.keys() - {figure.name for figure in figures}:
        raise ProblemError(f"figures.{min(lost)}: `after` must name a step")
    if not any(step.asked for step in reader.steps.values()):
        raise ProblemError("steps: nothing is asked; give a step an `ask`")
    with at("require"):
        require = tuple(scope.formula(each, scope.numbers) for each in file.require)

    orders = [step.order for step in reader.steps.values() if step.options]
    return Problem(
        id=id,
        source=source,
        title=file.title,
        summary=file.summary,
        difficulty=file.difficulty,
        topic=file.topic,
        statement=file.statement.strip(),
        vary=vary,
        given=given,
        stored=(*vary, *(name for name in given if name in scope.used), *orders),
        valid=valid,
        require=require,
        data=file.data,
        steps=reader.steps,
        points=points,
        figures=tuple(figures),
        symbols=file.symbols | {n: t.symbol for n, t in file.steps.items() if t.symbol},
        mistakes=mistakes,
    )


def _alternatives(
    scope: Scope, name: str, options: dict[str, dict[str, Any]]
) -> dict[str, dict[str, Any]]:
    fields = {field for option in options.values() for field in option}
    for key, option in options.items():
        if missing := sorted(fields - option.keys()):
            raise ProblemError(f"vary.{name}.{key}: add `{missing[0]}`, which others have")
    with at(f"vary.{name}"):
        for each in (name, *fields):
            scope.define(each, scope.givens, scope.numbers)
    return {key: {f: _value(v) for f, v in option.items()} for key, option in options.items()}


def _check_wording(scope: Scope, file: schema.ProblemTable) -> None:
    """Check what a student sees before answering, which may use givens but no step."""
    scope.text(file.statement, "statement", scope.givens)
    for name, heading in file.data.items():
        scope.text(heading, f"data.{name}", scope.givens)
        if name not in file.given and name not in (file.sample.columns if file.sample else ()):
            raise ProblemError(f"data.{name}: define it under [given] or [sample]")
        scope.used.add(name)
    for name, options in file.vary.items():
        for key, option in options.items():
            for field, value in option.items():
                if isinstance(value, str):
                    scope.text(value, f"vary.{name}.{key}.{field}", scope.givens)


def _points(scope: Scope, variables: dict[str, str]) -> dict[str, Data]:
    if len({name.lower().replace("_", "") for name in variables}) < len(variables):
        raise ProblemError("students may type in either case, so names must differ by more")
    draws: dict[str, Formula] = {}
    for name, text in variables.items():
        parsed = formula.parse(text, FUNCTIONS)
        scope.check(parsed.names, draws)
        scope.define(name)
        draws[name] = parsed
    return algebra.points(draws) if draws else {}


def _figures(scope: Scope, file: schema.ProblemTable, after: str) -> list[Figure]:
    """The figures at one place, which may use only what is known there."""
    figures = []
    for name, table in file.figures.items():
        if table.after == after:
            with at(f"figures.{name}"):
                figures.append(_figure(scope, name, table))
    return figures


def _figure(scope: Scope, name: str, table: schema.FigureTable) -> Figure:
    if ABSCISSA in scope.defined:
        raise ProblemError(f"in a figure `{ABSCISSA}` is the horizontal position; rename yours")

    def optional(source: str) -> Formula | None:
        return scope.formula(source, scope.numbers) if source else None

    def layer(index: int, each: schema.LayerTable) -> Layer:
        kinds = [kind for kind in schema.LAYER_KINDS if getattr(each, kind)]
        if len(kinds) != 1:
            raise ProblemError(f"each layer is just one of {', '.join(schema.LAYER_KINDS)}")
        drawn = getattr(each, kinds[0])
        names = scope.numbers | ({ABSCISSA} if kinds[0] in ("curve", "area", "bars") else set())
        return Layer(
            kind=kinds[0],
            formulas=tuple(
                scope.formula(s, names) for s in ([drawn] if isinstance(drawn, str) else drawn)
            ),
            start=optional(each.start),
            end=optional(each.end),
            when=optional(each.when),
            label=scope.text(each.label, "label", scope.numbers),
            colour=each.colour - 1 if each.colour else index,
        )

    return Figure(
        name=name,
        after=table.after,
        alt=scope.text(table.alt, "alt", scope.numbers),
        x_label=scope.text(table.x_label, "x_label", scope.numbers),
        y_label=scope.text(table.y_label, "y_label", scope.numbers),
        x_range=scope.formula(f"[{', '.join(table.x_range)}]", scope.numbers),
        y_range=optional(f"[{', '.join(table.y_range)}]" if table.y_range else ""),
        x_step=optional(table.x_step),
        layers=tuple(layer(index, each) for index, each in enumerate(table.layers)),
    )


def _value(field: Any) -> Any:
    if isinstance(field, list):
        return np.array(field, dtype=float)
    return field if isinstance(field, str | bool) else float(field)
