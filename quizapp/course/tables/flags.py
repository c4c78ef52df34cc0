"""Second looks at work: students' flags, staff's marks of written answers, and regrades."""

from sqlalchemy import Boolean, Column, ForeignKey, Integer, Table, Text

from quizapp.course.tables.base import Instant, metadata

flag = Table(
    "flag",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("course_id", ForeignKey("course.id"), nullable=False, index=True),
    Column("variant_id", ForeignKey("variant.id"), nullable=False, index=True),
    Column("note", Text, nullable=False),
    Column("raised_at", Instant, nullable=False),
    # These three are written once, together.
    Column("reply", Text),
    Column("resolved_by", ForeignKey("account.id")),
    Column("resolved_at", Instant),
)

# Appended, never updated. The newest stands for every try of the variant that has the same text.
written_mark = Table(
    "written_mark",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("item_id", ForeignKey("item.id"), nullable=False, index=True),
    Column("submission_id", ForeignKey("submission.id"), nullable=False),
    Column("step", Text, nullable=False),
    Column("percent", Integer, nullable=False),
    Column("comment", Text, nullable=False),
    Column("marked_by", ForeignKey("account.id"), nullable=False),
    Column("marked_at", Instant, nullable=False),
)

# What a regrade did to a variant. Never updated.
regraded = Table(
    "regraded",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("variant_id", ForeignKey("variant.id"), nullable=False, index=True),
    Column("revision_id", ForeignKey("revision.id"), nullable=False),  # the one that it had before
    Column("reworded", Boolean, nullable=False),
    Column("kept", Boolean, nullable=False),  # its marks were left alone, since they would fall
    Column("at", Instant, nullable=False),
)
