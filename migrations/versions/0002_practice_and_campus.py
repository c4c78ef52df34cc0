"""Guided practice and mastery."""

from alembic import op
from alembic.autogenerate import produce_migrations

from quizapp.course.tables import metadata

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    changes = produce_migrations(op.get_context(), metadata).upgrade_ops
    assert changes
    for change in changes.ops:
        for each in getattr(change, "ops", [change]):
            op.invoke(each)
