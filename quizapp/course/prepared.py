"""Runs the statements of the busiest pages on the driver's own cursor.

SQLAlchemy still writes the SQL and converts the values, but here it works out how only once.
`Connection.execute` does so at every call, which takes longer than SQLite does to answer.
A statement must be built once, at module level, and have no `IN` list of values.
"""

from collections import namedtuple
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import ClauseElement, Connection, Dialect
from sqlalchemy.exc import DBAPIError
from sqlalchemy.sql.compiler import SQLCompiler

Values = Mapping[str, Any]
Record = Any  # a row, with its columns by name and by place


def rows(connection: Connection, statement: ClauseElement, values: Values) -> list[Record]:
    """What the statement selects or returns."""
    return _prepared(statement, connection.dialect, tuple(values)).run(connection, [values])


def first(connection: Connection, statement: ClauseElement, values: Values) -> Record | None:
    found = rows(connection, statement, values)
    return found[0] if found else None


def scalar(connection: Connection, statement: ClauseElement, values: Values) -> Any:
    found = rows(connection, statement, values)
    return found[0][0] if found else None


def run(connection: Connection, statement: ClauseElement, *each: Values) -> None:
    """Once for each set of values, which all have the same names."""
    if each:
        _prepared(statement, connection.dialect, tuple(each[0])).run(connection, each)


class _Prepared:
    def __init__(self, statement: ClauseElement, dialect: Dialect, given: Sequence[str]) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=list(given))
        assert isinstance(compiled, SQLCompiler) and not compiled.post_compile_params
        self._dialect, self._sql, self._order = dialect, compiled.string, compiled.positiontup

        binds = {name: bind for bind, name in compiled.bind_names.items()}
        fixed = {name: bind.value for name, bind in binds.items() if not bind.required}
        fixed |= {each.key: each.default.arg for each in compiled.prefetch}
        types = {name: bind.type.dialect_impl(dialect) for name, bind in binds.items()}
        stores = {name: store for name in types if (store := types[name].bind_processor(dialect))}
        self._fixed = fixed | {name: stores[name](fixed[name]) for name in stores.keys() & fixed}
        self._stores = [(name, stores[name]) for name in given if name in stores]

        columns = getattr(statement, "exported_columns", {})
        self._has_rows = len(columns) > 0
        self._record = namedtuple("Record", columns.keys(), rename=True)  # type: ignore[misc]
        loads = (c.type.dialect_impl(dialect).result_processor(dialect, None) for c in columns)
        self._loads = [(place, load) for place, load in enumerate(loads) if load]

    def run(self, connection: Connection, each: Sequence[Values]) -> list[Record]:
        dialect, bound = self._dialect, [self._bound(values) for values in each]
        # Kept with its connection, since psycopg's learns how to read the statement's columns.
        pooled = connection.connection
        cursor = pooled.info.get(self._sql) or pooled.info.setdefault(self._sql, pooled.cursor())
        try:
            if len(bound) > 1:
                dialect.do_executemany(cursor, self._sql, bound)
            else:
                dialect.do_execute(cursor, self._sql, bound[0])
            return [*map(self._loaded, cursor.fetchall())] if self._has_rows else []
        except dialect.loaded_dbapi.Error as error:
            raise DBAPIError.instance(
                self._sql, None, error, dialect.loaded_dbapi.Error, dialect=dialect
            ) from error

    def _bound(self, values: Values) -> Any:
        bound = {**self._fixed, **values}
        for name, store in self._stores:
            bound[name] = store(bound[name])
        return bound if self._order is None else [*map(bound.__getitem__, self._order)]

    def _loaded(self, stored: Sequence[Any]) -> Record:
        row = list(stored)
        for place, load in self._loads:
            if row[place] is not None:
                row[place] = load(row[place])
        return tuple.__new__(self._record, row)


_prepared = lru_cache(maxsize=256)(_Prepared)
