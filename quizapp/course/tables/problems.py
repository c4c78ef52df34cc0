"""The texts of problems, and the problems that courses write for themselves."""

from sqlalchemy import Boolean, Column, ForeignKey, Integer, Table, Text, UniqueConstraint

from quizapp.course.tables.base import Instant, metadata

# Never updated. Its text is the [population] table that ends a problem's file.
data_set = Table(
    "data_set",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("text", Text, nullable=False),
)

# Never updated.
revision = Table(
    "revision",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("problem", Text, nullable=False, index=True),
    Column("title", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("hash", Text, nullable=False, unique=True),
    Column("data_set", ForeignKey("data_set.hash")),
)

own_problem = Table(
    "own_problem",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("course_id", ForeignKey("course.id"), nullable=False, index=True),
    Column("retired", Boolean, nullable=False, default=False),  # no longer offered to sets
)

# Never updated.
own_revision = Table(
    "own_revision",
    metadata,
    Column("revision_id", ForeignKey("revision.id"), primary_key=True),
    Column("own_problem_id", ForeignKey("own_problem.id"), nullable=False),
    Column("number", Integer, nullable=False),
    Column("summary", Text, nullable=False),
    Column("difficulty", Integer, nullable=False),
    Column("saved_by", ForeignKey("account.id"), nullable=False),
    Column("saved_at", Instant, nullable=False),
    UniqueConstraint("own_problem_id", "number"),  # of two editors at once, one is refused
)
