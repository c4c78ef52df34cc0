"""Students' attempts, variants, answers and marks."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    false,
)

from quizapp.course.tables.base import Instant, metadata

attempt = Table(
    "attempt",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("set_id", ForeignKey("problem_set.id"), nullable=False),
    Column("account_id", ForeignKey("account.id"), nullable=False),
    Column("started_at", Instant, nullable=False),
    Column("finished_at", Instant),
    Column("timed_out", Boolean, nullable=False, default=False),  # so more time resumes it
    # Handed in, with drafts that may be yet to mark.
    Column("awaits_marks", Boolean, nullable=False, server_default=false()),
    Column("reopened_until", Instant),
    Column("paper_number", Integer),  # of the paper whose answers staff typed in
    UniqueConstraint("set_id", "account_id"),
    Index(None, "account_id"),
    # Each view of a problem asks whether another attempt is running, and reads only this to know.
    Index(None, "account_id", "finished_at", "timed_out", "set_id"),
    Index(None, "awaits_marks"),
    Index(None, "set_id", "finished_at", "started_at"),  # finds the clocks that may have run out
)

code_guess = Table(
    "code_guess",
    metadata,
    Column("set_id", ForeignKey("problem_set.id", ondelete="CASCADE"), primary_key=True),
    Column("account_id", ForeignKey("account.id"), primary_key=True),
    Column("guesses", Integer, nullable=False),
    Column("since", Instant, nullable=False),
)

# One for each item that an attempt was given. It sums up the grades, and is written with them.
# For a topic in a mastery set, `tries_used` counts the problems mastered.
standing = Table(
    "standing",
    metadata,
    Column("attempt_id", ForeignKey("attempt.id"), primary_key=True),
    Column("item_id", ForeignKey("item.id"), primary_key=True, index=True),
    Column("position", Integer, nullable=False),
    Column("tries_used", Integer, nullable=False),
    Column("score", Integer, nullable=False),  # in millionths, after penalties and late credit
    Column("solved", Boolean, nullable=False),
    Column("pending", Boolean, nullable=False, default=False, index=True),  # awaits staff
)

SET_STANDING = standing.update().where(
    standing.c.attempt_id == bindparam("attempt"), standing.c.item_id == bindparam("item")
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
    # A hint or a worked example was taken before the first try, so it shows no mastery.
    Column("aided", Boolean, nullable=False, server_default=false()),
    # A practice variant whose answers they had only just met, so a right try shows nothing.
    Column("repeat", Boolean, nullable=False, server_default=false()),
    Column("hints", JSON(none_as_null=True)),  # the steps whose hints were taken
    Column("why", Text),  # the line that says why guided practice picked it
    Column("solution_seen_at", Instant),
    Column("draft", JSON(none_as_null=True)),  # the latest answers that were not counted
    Column("draft_at", Instant),
    Column(
        "regrades", Integer, nullable=False, default=0
    ),  # staff changes that could move its marks
    Column("givens", JSON, nullable=False),  # never updated
    Column("key", JSON, nullable=False),
    UniqueConstraint("attempt_id", "item_id", "draw"),
    Index(None, "account_id", "revision_id", "item_id"),
)

# The worked example that a student took while answering a variant.
example = Table(
    "example",
    metadata,
    Column("variant_id", ForeignKey("variant.id"), primary_key=True),
    Column("revision_id", ForeignKey("revision.id"), nullable=False),
    Column("givens", JSON, nullable=False),
    Column("key", JSON, nullable=False),
    Column("taken_at", Instant, nullable=False),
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
    # How it was sent, which no later change to the set can alter.
    Column("late", Boolean, nullable=False, default=False),
    Column("blind", Boolean, nullable=False, default=False),  # while verdicts were hidden
    Column("automatic", Boolean, nullable=False, default=False),  # a draft, taken at closing
    Column("on_paper", Boolean, nullable=False, server_default=false()),  # typed in by staff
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
    Column("pending", Boolean, nullable=False, default=False),  # a written answer awaits staff
    Column("graded_by", ForeignKey("account.id")),  # none when marked on submission
    Column("reason", Text),
    Column("graded_at", Instant, nullable=False),
)
