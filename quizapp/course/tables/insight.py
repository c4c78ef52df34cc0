"""What students' work adds up to: their named mistakes, and their skills in practice."""

from sqlalchemy import Column, ForeignKey, Index, Integer, Table, Text

from quizapp.course.tables.base import Instant, metadata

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

# These two sum up first tries at practice variants, and are written with them.
skill = Table(
    "skill",
    metadata,
    Column("account_id", ForeignKey("account.id"), primary_key=True),
    Column("problem", Text, primary_key=True),
    Column("first_at", Instant, nullable=False),
    Column("last_at", Instant, nullable=False),
    Column("run", Integer, nullable=False),
    Column("misses", Integer, nullable=False),
    Column("mastered_at", Instant),
    Column("gaps", Integer, nullable=False),
    Column("due_at", Instant),
    sqlite_with_rowid=False,
)

habit = Table(
    "habit",
    metadata,
    Column("account_id", ForeignKey("account.id"), primary_key=True),
    Column("mistake", Text, primary_key=True),
    Column("times", Integer, nullable=False),  # that it was made
    Column("made_at", Instant),
    Column("made_in", Text),  # a problem's id
    # The last two times that it could have shown, and the steps were right without help.
    Column("avoided_at", Instant),
    Column("avoided_before", Instant),
    sqlite_with_rowid=False,
)
