"""The tables, as the newest migration leaves them. Only a migration changes the schema."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)


class Instant(TypeDecorator[datetime]):
    """An aware time, stored as UTC with no zone so that both databases treat it alike."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

account = Table(
    "account",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("username", Text, nullable=False, unique=True),  # folded
    Column("name", Text, nullable=False),
    Column("password_hash", Text),  # with none, nobody can sign in
    Column("rank", Text, nullable=False),
    Column("created_at", Instant, nullable=False),
)

sign_in = Table(
    "sign_in",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("account_id", ForeignKey("account.id"), nullable=False, index=True),
    Column("expires_at", Instant, nullable=False),
)

# Keyed by what was typed, so that a name with no account is limited like any other.
password_guess = Table(
    "password_guess",
    metadata,
    Column("username_hash", Text, primary_key=True),
    Column("guesses", Integer, nullable=False),
    Column("since", Instant, nullable=False, index=True),
)

link = Table(
    "link",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("purpose", Text, nullable=False),
    Column("account_id", ForeignKey("account.id")),  # whose password it resets
    Column("expires_at", Instant),
)

course = Table(
    "course",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("title", Text, nullable=False),
    Column("code", Text, nullable=False),
    Column("zone", Text, nullable=False),
    Column("join_code", Text, unique=True),  # none while joining is closed
    Column("created_at", Instant, nullable=False),
)

membership = Table(
    "membership",
    metadata,
    Column("course_id", ForeignKey("course.id"), primary_key=True),
    Column("account_id", ForeignKey("account.id"), primary_key=True, index=True),
    Column("role", Text, nullable=False),
    Column("student_id", Text, nullable=False),
    Column("joined_at", Instant, nullable=False),
    Column("removed_at", Instant),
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
)

problem_set = Table(
    "problem_set",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("course_id", ForeignKey("course.id"), nullable=False),
    Column("title", Text, nullable=False),
    Column("tries", Integer, nullable=False),
    Column("due_at", Instant),
    Column("solutions", Text, nullable=False),
    Column("published", Boolean, nullable=False),
    UniqueConstraint("course_id", "title"),  # the title heads a column of the gradebook
)

item = Table(
    "item",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("set_id", ForeignKey("problem_set.id"), nullable=False, index=True),
    Column("revision_id", ForeignKey("revision.id"), nullable=False),
    Column("position", Integer, nullable=False),
    Column("hundredths", BigInteger, nullable=False),  # of a point
    Column("removed", Boolean, nullable=False),
)

attempt = Table(
    "attempt",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("set_id", ForeignKey("problem_set.id"), nullable=False),
    Column("account_id", ForeignKey("account.id"), nullable=False),
    Column("started_at", Instant, nullable=False),
    UniqueConstraint("set_id", "account_id"),
)

variant = Table(
    "variant",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("account_id", ForeignKey("account.id"), nullable=False),
    Column("revision_id", ForeignKey("revision.id"), nullable=False),
    Column("attempt_id", ForeignKey("attempt.id")),  # none in practice
    Column("item_id", ForeignKey("item.id")),  # none in practice
    Column("draw", Integer, nullable=False),
    Column("drawn_at", Instant, nullable=False),
    # These three sum up the grades, and are written with them, so that no list reads submissions.
    Column("tries_used", Integer, nullable=False),
    Column("best_score", Integer, nullable=False),  # in millionths
    Column("solved", Boolean, nullable=False),
    Column("solution_seen_at", Instant),
    Column("draft", JSON(none_as_null=True)),  # the latest answers that were not counted
    Column("draft_at", Instant),
    # Never updated.
    Column("givens", JSON, nullable=False),
    Column("key", JSON, nullable=False),
    UniqueConstraint("attempt_id", "item_id", "draw"),
    Index(None, "account_id", "revision_id", "item_id"),
)

# Never updated.
submission = Table(
    "submission",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("variant_id", ForeignKey("variant.id"), nullable=False),
    Column("try_number", Integer, nullable=False),
    Column("answers", JSON, nullable=False),
    Column("submitted_at", Instant, nullable=False),
    UniqueConstraint("variant_id", "try_number"),
)

# Appended, never updated. A submission's newest grade stands.
grade = Table(
    "grade",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("submission_id", ForeignKey("submission.id"), nullable=False, index=True),
    Column("revision_id", ForeignKey("revision.id"), nullable=False),
    Column("marks", JSON, nullable=False),
    Column("score", Integer, nullable=False),  # in millionths
    Column("graded_by", ForeignKey("account.id")),  # none when marked on submission
    Column("reason", Text),
    Column("graded_at", Instant, nullable=False),
)
