"""Problem sets, their items, and the exceptions made to their times."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from quizapp.course.tables.base import Instant, metadata

problem_set = Table(
    "problem_set",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("course_id", ForeignKey("course.id"), nullable=False),
    Column("title", Text, nullable=False),
    Column("policy", JSON, nullable=False),
    Column("due_at", Instant),  # also in the policy; here for ordering
    Column("extra_minutes", Integer, nullable=False, default=0),  # for every timed attempt
    Column("category_id", ForeignKey("category.id")),
    Column("published", Boolean, nullable=False),
    UniqueConstraint("course_id", "title"),  # the title heads a column of the gradebook
)

pool = Table(
    "pool",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("set_id", ForeignKey("problem_set.id"), nullable=False, index=True),
    Column("draws", Integer, nullable=False),  # how many of its items each student gets
)

item = Table(
    "item",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("set_id", ForeignKey("problem_set.id"), nullable=False, index=True),
    Column("revision_id", ForeignKey("revision.id"), nullable=False),
    Column("position", Integer, nullable=False),
    Column("hundredths", BigInteger, nullable=False),  # of a point
    Column("pool_id", ForeignKey("pool.id")),
    Column("pinned", JSON, nullable=False, default=dict),  # givens fixed by staff
    Column("voided", JSON, nullable=False, default=list),  # steps for which everybody has credit
    Column("removed", Boolean, nullable=False),
)

extension = Table(
    "extension",
    metadata,
    Column("set_id", ForeignKey("problem_set.id"), primary_key=True),
    Column("account_id", ForeignKey("account.id"), primary_key=True),
    Column("due_at", Instant, nullable=False),
)

accommodation = Table(
    "accommodation",
    metadata,
    Column("course_id", ForeignKey("course.id"), primary_key=True),
    Column("account_id", ForeignKey("account.id"), primary_key=True),
    Column("time_percent", Integer, nullable=False),  # 150 for time and a half
)
