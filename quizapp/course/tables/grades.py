"""What staff add to the marks: categories, overrides and excusals."""

from sqlalchemy import Column, ForeignKey, Integer, Table, Text

from quizapp.course.tables.base import metadata

category = Table(
    "category",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("course_id", ForeignKey("course.id"), nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("weight", Integer, nullable=False),  # in hundredths of a percent
    Column("drop_lowest", Integer, nullable=False),
)
