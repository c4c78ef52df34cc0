"""A prepared statement does what SQLAlchemy's own `execute` does."""

from datetime import timedelta, timezone

import pytest
from sqlalchemy import bindparam, insert, select, update
from sqlalchemy.exc import IntegrityError

from quizapp.course import prepared
from quizapp.course import tables as t
from quizapp.course.answering import work_rows
from tests.course.classroom import NOW, wrong


def test_rows_have_the_same_names_values_and_types(room):
    room.submit(wrong())
    whole_tables = [select(table) for table in t.metadata.tables.values()]
    with room.db.read() as connection:
        for query in work_rows.ANY, *whole_tables:
            values = {"variant": 1} if query is work_rows.ANY else {}
            expected = [row._asdict() for row in connection.execute(query, values)]
            found = [row._asdict() for row in prepared.rows(connection, query, values)]
            assert repr(found) == repr(expected)
            assert found or query is not work_rows.ANY


def test_values_are_stored_alike_and_text_stays_text(room):
    at = NOW.astimezone(timezone(timedelta(hours=9)))
    change = update(t.variant).where(t.variant.c.id == bindparam("variant"))
    for draft in {"w": "'); DROP TABLE variant; -- %s ? :w é"}, None:
        room.db.write_one(change, {"variant": room.open().id, "draft": draft, "draft_at": at})
        with room.db.read() as connection:
            stored = select(*t.variant.c["draft", "draft_at"], t.variant.c.draft.is_(None))
            assert connection.execute(stored).one() == (draft, NOW, draft is None)


def test_defaults_are_filled_in_and_a_refusal_undoes_the_transaction_and_quotes_no_value(room):
    add, ids = insert(t.attempt), {"set_id": room.set.id, "started_at": NOW}
    theirs = [{**ids, "account_id": each.id} for each in (room.student, room.teacher)]
    with pytest.raises(IntegrityError) as refusal, room.db.write() as connection:
        prepared.run(connection, add, *theirs, theirs[0])
    assert room.count(t.attempt) == 0 and "parameters" not in str(refusal.value)

    with room.db.write() as connection:
        prepared.run(connection, add, *theirs)
        assert connection.scalars(select(t.attempt.c.timed_out)).all() == [False, False]
