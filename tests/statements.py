"""Notes the SQL that reaches either database's driver, prepared or not."""

from contextlib import contextmanager
from unittest.mock import patch

from sqlalchemy.engine.default import DefaultDialect


@contextmanager
def statements_sent():
    sent = []

    def noting(name):
        send = getattr(DefaultDialect, name)

        def note(dialect, cursor, statement, *rest):
            sent.append(statement)
            send(dialect, cursor, statement, *rest)

        return patch.object(DefaultDialect, name, note)

    with noting("do_execute"), noting("do_executemany"):
        yield sent
