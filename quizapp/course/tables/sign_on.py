"""Single sign-on: who people are at the provider, and their trips there."""

from sqlalchemy import JSON, Column, ForeignKey, Integer, Table, Text, UniqueConstraint

from quizapp.course.tables.base import Instant, metadata

identity = Table(
    "identity",
    metadata,
    Column("issuer", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("account_id", ForeignKey("account.id"), nullable=False),
    Column("label", Text, nullable=False),  # shown to its owner, and never matched
    UniqueConstraint("account_id", "issuer"),
)

sign_on_trip = Table(
    "sign_on_trip",
    metadata,
    Column("state_hash", Text, primary_key=True),
    Column("browser_hash", Text, nullable=False),
    Column("next_page", Text, nullable=False),
    Column("variant_id", Integer),  # as it was posted, so it may name nothing
    Column("answers", JSON, nullable=False),
    Column("account_id", ForeignKey("account.id")),
    Column("link_hash", Text),
    Column("started_at", Instant, nullable=False, index=True),
)
