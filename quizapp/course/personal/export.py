"""One student's data as a JSON document."""

import json
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Select, func, select

from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.accounts import Account
from quizapp.course.personal.holdings import holdings
from quizapp.course.snapshots import snapshot

_NOTE = (
    "Times are in UTC. A score is in millionths of full marks, and hundredths are of a point. "
    "Passwords, sign-in tokens and answer keys are left out."
)


def exported(db: Database, account: Account, now: datetime) -> bytes:
    with snapshot(db) as connection:
        records = {}
        for table, theirs in reversed(holdings(connection, account).items()):
            shown = (column for column in table.c if not _is_withheld(column.name))
            query = select(*shown).where(theirs).order_by(*table.primary_key)
            records[table.name] = _rows(connection, query)
        titles = _titles(connection, records)
    document = {"exported_at": now, "note": _NOTE, "records": records, "titles": titles}
    return json.dumps(document, indent=1, ensure_ascii=False, default=datetime.isoformat).encode(
        errors="backslashreplace"  # half of a surrogate pair becomes JSON's escape for it
    )


def count_submissions(db: Database, account: Account) -> int:
    with db.read() as connection:
        theirs = select(func.count()).where(holdings(connection, account)[t.submission])
        return connection.execute(theirs).scalar_one()


def _is_withheld(column: str) -> bool:
    """A key would give away the answers to a problem that is still open."""
    return column.endswith("_hash") or column == "key"


def _titles(connection: Connection, records: dict[str, list[dict[str, Any]]]) -> dict[str, object]:
    """What the records' ids stand for."""
    rows = [row for table in records.values() for row in table]
    queries = {
        "course_id": select(*t.course.c["id", "title", "code"]),
        "set_id": select(*t.problem_set.c["id", "course_id", "title"]),
        "item_id": select(*t.item.c["id", "set_id", "revision_id", "position", "hundredths"]),
        "revision_id": select(*t.revision.c["id", "problem", "title"]),
    }
    return {
        name: _rows(
            connection,
            query.where(query.selected_columns.id.in_({row.get(name) for row in rows} - {None})),
        )
        for name, query in queries.items()
    }


def _rows(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[dict[str, Any]]:
    return [row._asdict() for row in connection.execute(query)]
