from contextlib import closing

from quizapp.course.database import Database, postgres_url


def test_a_connection_that_postgresql_has_closed_is_replaced_unnoticed(new_postgres_database):
    url = postgres_url(new_postgres_database())

    def ask(db, what):
        with db.read() as connection:
            return connection.exec_driver_sql(f"SELECT {what}").scalar()

    with closing(Database(url)) as db, closing(Database(url)) as other:
        first = ask(db, "pg_backend_pid()")
        assert ask(db, "pg_backend_pid()") == first
        assert ask(other, f"pg_terminate_backend({first}, 30000)")
        assert ask(db, "pg_backend_pid()") != first
