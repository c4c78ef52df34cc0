"""The texts of problems."""

from sqlalchemy import Column, Integer, Table, Text

from quizapp.course.tables.base import metadata

# Never updated.
revision = Table(
    "revision",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("problem", Text, nullable=False, index=True),
    Column("title", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("hash", Text, nullable=False, unique=True),
)
