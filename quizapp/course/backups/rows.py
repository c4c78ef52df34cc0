"""Takes rows out of either database, and puts them into either, by any version's schema.

In between, a value is spelt as SQLite stores it, which PostgreSQL's COPY also reads: JSON and
times as text, and truth as 0 or 1. Bytes are in base 64.
"""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    DateTime,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    cast,
    create_engine,
    delete,
    func,
    select,
)

from quizapp.course import schema
from quizapp.course.backups.archive import Heading, Writer
from quizapp.errors import QuizappError

_BATCH_BYTES, _BATCH_ROWS = 250_000, 2000
_FOREIGN_KEYS = (
    "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) "
    "FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(%(tables)s::regclass[])"
)


@cache
def tables_at(version: str) -> Mapping[str, Table]:
    """The tables as that version's migration left them, which today's code may not describe."""
    engine, found = create_engine("sqlite://"), MetaData()
    with engine.begin() as connection:
        schema.migrate(connection, version)
        found.reflect(connection)
    engine.dispose()
    return {name: table for name, table in found.tables.items() if name != "alembic_version"}


def dump(connection: Connection, table: Table, writer: Writer) -> int:
    """Writes a table, and says how many rows it has."""
    writer.begin(Heading(table.name, table.c.keys()))
    query = select(*(_spelt(connection, column) for column in table.c)).order_by(*table.primary_key)
    binary, count, size = _binary(table.c), 0, 1
    with connection.execute(
        query.execution_options(stream_results=True, max_row_buffer=1)
    ) as found:
        while rows := [list(row) for row in found.fetchmany(size)]:
            _convert(rows, binary, lambda content: b64encode(content).decode())
            count += len(rows)
            # A row may be a few bytes or a whole PDF, so the last batch sets the size of the next.
            fitting = size * _BATCH_BYTES // writer.add(rows)
            size = 1 if binary else max(1, min(fitting, 2 * size, _BATCH_ROWS))
    return count


def load(
    connection: Connection, version: str, batches: Iterable[tuple[Heading, list[list[Any]]]]
) -> None:
    """Builds that version's tables and fills them, in a transaction from `Database.exclusive`."""
    tables = tables_at(version)
    schema.migrate(connection, version)
    with _filling(connection, list(tables.values())):
        for each in tables.values():
            connection.execute(delete(each))  # whatever a migration puts in, the backup has too
        for heading, rows in batches:
            table = tables.get(heading.table)
            if table is None or set(heading.columns) != set(table.c.keys()):
                raise QuizappError(f"the backup's table {heading.table} is not schema {version}'s")
            _convert(rows, _binary(table.c[name] for name in heading.columns), b64decode)
            _insert(connection, heading, rows)


def _spelt(connection: Connection, column: Column[Any]) -> ColumnElement[Any]:
    if isinstance(column.type, DateTime) and connection.dialect.name != "sqlite":
        return func.to_char(column, "YYYY-MM-DD HH24:MI:SS.US")
    if isinstance(column.type, DateTime | JSON):
        return cast(column, Text)
    return cast(column, Integer) if isinstance(column.type, Boolean) else column


def _binary(columns: Iterable[Column[Any]]) -> list[int]:
    return [place for place, each in enumerate(columns) if isinstance(each.type, LargeBinary)]


def _convert(rows: list[list[Any]], places: Sequence[int], how: Callable[[Any], object]) -> None:
    for place in places:
        for row in rows:
            if row[place] is not None:
                row[place] = how(row[place])


def _insert(connection: Connection, heading: Heading, rows: list[list[Any]]) -> None:
    quote = connection.dialect.identifier_preparer.quote
    target = f"{quote(heading.table)} ({', '.join(map(quote, heading.columns))})"
    try:
        with closing(connection.connection.cursor()) as cursor:
            if connection.dialect.name == "sqlite":
                marks = ", ".join("?" * len(heading.columns))
                cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", rows)
                return
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
    except connection.dialect.loaded_dbapi.Error as error:
        cause = str(error).partition("\n")[0]
        raise QuizappError(f"cannot restore the table {heading.table}: {cause}") from None


@contextmanager
def _filling(connection: Connection, tables: Sequence[Table]) -> Iterator[None]:
    """Lets rows come in any order, with their own ids. `exclusive` has seen to that on SQLite."""
    if connection.dialect.name == "sqlite":
        yield
        return

    quote = connection.dialect.identifier_preparer.quote
    names = [quote(table.name) for table in tables]
    keys = connection.exec_driver_sql(_FOREIGN_KEYS, {"tables": names}).all()
    for name, key, _ in keys:
        connection.exec_driver_sql(f"ALTER TABLE {name} DROP CONSTRAINT {key}")
    yield
    connection.exec_driver_sql(f"ANALYZE {', '.join(names)}")
    for name, key, definition in keys:  # each is checked in one pass, not once for each row
        connection.exec_driver_sql(f"ALTER TABLE {name} ADD CONSTRAINT {key} {definition}")
    for table in tables:
        if (column := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(quote(table.name), column.name)
            connection.execute(select(func.setval(sequence, func.max(column))))
