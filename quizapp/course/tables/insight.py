"""The named mistakes in students' work."""

from sqlalchemy import Column, ForeignKey, Index, Table, Text

from quizapp.course.tables.base import metadata

# One for each step where a submission's newest grade names a mistake, outside practice.
# It sums up the grades, and is written with them.
mistake_made = Table(
    "mistake_made",
    metadata,
    Column("submission_id", ForeignKey("submission.id"), primary_key=True),
    Column("step", Text, primary_key=True),
    Column("mistake", Text, nullable=False),
    Column("item_id", ForeignKey("item.id"), nullable=False),
    Column("account_id", ForeignKey("account.id"), nullable=False),
    Index(None, "item_id", "step", "mistake", "account_id"),
    sqlite_with_rowid=False,
)
