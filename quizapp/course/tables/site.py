"""What every server of a site must share."""

from sqlalchemy import Column, Integer, Table, Text

from quizapp.course.tables.base import metadata

# One row.
site = Table(
    "site",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("secret", Text, nullable=False),  # signs cookies and forms
)
