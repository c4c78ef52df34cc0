"""A set's printed papers: the batches in which they were made, their givens and their PDFs."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, LargeBinary, Table, Text

from quizapp.course.tables.base import Instant, metadata

# A discarded batch keeps its row, so that a number on a stray sheet never names another paper.
batch = Table(
    "batch",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("set_id", ForeignKey("problem_set.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("first", Integer, nullable=False),  # its papers' numbers
    Column("last", Integer, nullable=False),
    Column("size", Text, nullable=False),  # of the sheets
    Column("made_at", Instant, nullable=False),
    Column("discarded", Boolean, nullable=False, default=False),
    # The latest run of its typesetting. An earlier one that is still alive can write nothing.
    Column("run", Integer, nullable=False),
    Column("heard_at", Instant),  # none once it has ended
    Column("percent", Integer, nullable=False),
    Column("failure", Text),
    Column("basis", Text),  # sums up the set as its PDFs show it; none until there are any
)

# One for each problem on a paper. Never updated.
paper = Table(
    "paper",
    metadata,
    Column("set_id", ForeignKey("problem_set.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("item_id", ForeignKey("item.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("revision_id", ForeignKey("revision.id"), nullable=False),
    Column("givens", JSON, nullable=False),
)

batch_file = Table(
    "batch_file",
    metadata,
    Column("batch_id", ForeignKey("batch.id", ondelete="CASCADE"), primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)
