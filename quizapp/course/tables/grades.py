"""What staff add to the marks: categories, overrides and excusals."""

from sqlalchemy import BigInteger, Column, ForeignKey, Index, Integer, Table, Text

from quizapp.course.tables.base import Instant, metadata

category = Table(
    "category",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("course_id", ForeignKey("course.id"), nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("weight", Integer, nullable=False),  # in hundredths of a percent
    Column("drop_lowest", Integer, nullable=False),
)

# Appended, never updated. The newest for a student's set, or for one item of it, stands.
adjustment = Table(
    "adjustment",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("set_id", ForeignKey("problem_set.id"), nullable=False),
    Column("account_id", ForeignKey("account.id"), nullable=False),
    Column("item_id", ForeignKey("item.id")),  # none for the whole set
    Column("kind", Text, nullable=False),
    Column("hundredths", BigInteger, nullable=False),  # of a point, in an override
    Column("out_of", BigInteger, nullable=False),  # the hundredths then on offer
    Column("reason", Text, nullable=False),
    Column("by_id", ForeignKey("account.id"), nullable=False),
    Column("at", Instant, nullable=False),
    Index(None, "set_id", "account_id"),
)
