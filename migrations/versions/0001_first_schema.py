"""Accounts, courses, problem sets and students' work."""

from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    from quizapp.course.tables import metadata

    metadata.create_all(op.get_bind())
