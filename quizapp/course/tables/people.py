"""Accounts, courses, and who belongs to each."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, Table, Text

from quizapp.course.tables.base import Instant, metadata

account = Table(
    "account",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("username", Text, nullable=False, unique=True),  # folded
    Column("name", Text, nullable=False),
    Column("password_hash", Text),  # with none, nobody can sign in
    Column("email", Text, index=True),  # one that its owner has proved, for password resets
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
    Column("account_id", ForeignKey("account.id"), index=True),  # whose password, place or address
    Column("course_id", ForeignKey("course.id"), index=True),  # when a course's staff issued it
    Column("issued_by", ForeignKey("account.id")),
    Column("email", Text),  # where it was mailed, if nobody was shown it
    Column("post", JSON(none_as_null=True)),  # the name, role and sections of invited staff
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
    Column("topics", JSON(none_as_null=True)),  # offered for practice; none means all
    Column("created_at", Instant, nullable=False),
)

membership = Table(
    "membership",
    metadata,
    Column("course_id", ForeignKey("course.id"), primary_key=True),
    Column("account_id", ForeignKey("account.id"), primary_key=True, index=True),
    Column("role", Text, nullable=False),
    Column("name", Text),  # as this course knows them, if not by their account's name
    Column("given_name", Text, nullable=False, default=""),
    Column("surname", Text, nullable=False, default=""),
    Column("student_id", Text, nullable=False),
    Column("login", Text, nullable=False, default=""),  # their username in the LMS
    Column("email", Text, nullable=False, default=""),
    Column("sections", JSON, nullable=False, default=list),  # for staff, none means all
    Column("rostered", Boolean, nullable=False, default=False),  # staff vouch for these details
    Column("waiting", Boolean, nullable=False, default=False),  # nobody has taken the place yet
    Column("mailing", Text),  # what became of the last invitation to be mailed
    Column("mailed_at", Instant),
    Column("joined_at", Instant, nullable=False),
    Column("removed_at", Instant),
)

# Never reworded or deleted.
audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("course_id", ForeignKey("course.id"), nullable=False, index=True),
    Column("by_id", ForeignKey("account.id"), nullable=False),
    Column("student_id", ForeignKey("account.id")),
    Column("action", Text, nullable=False),
    Column("at", Instant, nullable=False),
)
