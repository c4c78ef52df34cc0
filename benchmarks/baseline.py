"""The yardstick for pages: bare Flask routes on SQLAlchemy Core, on quizapp's own server settings.

`view` reads a signed cookie, selects one row by its key and renders a page.
`write` does the same, then inserts a row, updates one and commits with full sync.
"""

import sys
from functools import partial
from pathlib import Path

from flask import Flask, render_template, request, session
from sqlalchemy import Column, Integer, MetaData, Table, Text, bindparam, insert, select, update

from quizapp.course.database import Database, sqlite_url
from quizapp.web import server
from quizapp.web.turns import InTurn

ROWS = 1000
WORKERS = 2  # the default of `quizapp serve`
SECRET = "only for the benchmark"

_metadata = MetaData()
_question = Table(
    "question",
    _metadata,
    Column("id", Integer, primary_key=True),
    Column("text", Text),
    Column("tries", Integer),
)
_answer = Table("answer", _metadata, Column("id", Integer, primary_key=True), Column("text", Text))

_FIND = select(_question).where(_question.c.id == bindparam("key"))
_ADD = insert(_answer)
_COUNT = update(_question).where(_question.c.id == bindparam("key"))


def create_app(file: Path) -> Flask:
    app, db = Flask(__name__), Database(sqlite_url(file))
    app.secret_key = SECRET
    page = app.jinja_env.from_string("<h1>Question {{ row.id }}</h1><p>{{ row.text }}</p>")

    @app.route("/", methods=["GET", "POST"])
    def question() -> str:
        with db.read() as connection:
            row = connection.execute(_FIND, {"key": session["id"]}).one()
        if request.method == "POST":
            with db.write() as connection:
                connection.execute(_ADD, {"text": request.form["answer"]})
                connection.execute(_COUNT, {"key": row.id, "tries": row.tries + 1})
        return render_template(page, row=row)

    return app


def _load(file: Path) -> InTurn:
    return InTurn(create_app(file))


def _fill(file: Path) -> None:
    db = Database(sqlite_url(file))
    with db.read() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    with db.write() as connection:
        _metadata.create_all(connection)
        rows = [{"id": id, "text": "word " * 100, "tries": 0} for id in range(ROWS)]
        connection.execute(insert(_question), rows)
    db.close()


if __name__ == "__main__":
    database = Path(sys.argv[1])
    _fill(database)
    address = server.free_address("127.0.0.1", 0)
    announce = partial(print, address.url, flush=True)
    server.serve(partial(_load, database), address, WORKERS, announce)
