"""Learning management systems that reach the site by LTI 1.3, and what is linked to them."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, Table, Text, UniqueConstraint

from quizapp.course.tables.base import Instant, metadata

# One row. It is here and not in the data folder, so that every machine signs alike.
lti_key = Table(
    "lti_key",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("private_pem", Text, nullable=False),
    Column("public_pem", Text, nullable=False),
)

lti_platform = Table(
    "lti_platform",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("issuer", Text, nullable=False),
    Column("client_id", Text, nullable=False),
    Column("deployments", JSON, nullable=False),
    Column("origins", JSON, nullable=False),  # whose pages may frame the site
    Column("login_url", Text, nullable=False),
    Column("token_url", Text, nullable=False),
    Column("keys_url", Text, nullable=False),
    Column("enabled", Boolean, nullable=False, default=True),
    Column("public_keys", JSON, nullable=False, default=list),  # as last fetched
    Column("keys_asked_at", Instant),
    UniqueConstraint("issuer", "client_id"),  # hosted Canvas schools share an issuer
)

# A course in the LMS. Several, such as one for each section, may be linked to one course here.
lti_context = Table(
    "lti_context",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("platform_id", ForeignKey("lti_platform.id"), nullable=False),
    Column("deployment", Text, nullable=False),
    Column("lms_id", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("course_id", ForeignKey("course.id"), nullable=False, index=True),
    Column("memberships_url", Text),
    UniqueConstraint("platform_id", "deployment", "lms_id"),
)

# An assignment in the LMS, known from its first launch.
lti_link = Table(
    "lti_link",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("context_id", ForeignKey("lti_context.id", ondelete="CASCADE"), nullable=False),
    Column("lms_id", Text, nullable=False),
    Column("title", Text, nullable=False, default=""),
    Column("set_id", ForeignKey("problem_set.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("asked", Text, nullable=False, default=""),  # the set that its launches named
    Column("line_item_url", Text),  # none if it takes no scores
    UniqueConstraint("context_id", "lms_id"),
)

# What deep linking calls a set. Its id would not do, as SQLite gives a deleted set's to the next.
lti_set = Table(
    "lti_set",
    metadata,
    Column("set_id", ForeignKey("problem_set.id", ondelete="CASCADE"), primary_key=True),
    Column("alias", Text, nullable=False),
)

# Which student of an LMS course has which place here. It directs scores, and signs nobody in.
lti_member = Table(
    "lti_member",
    metadata,
    Column("context_id", ForeignKey("lti_context.id", ondelete="CASCADE"), primary_key=True),
    Column("sub", Text, primary_key=True),
    Column("account_id", ForeignKey("account.id"), nullable=False, index=True),
    UniqueConstraint("context_id", "account_id"),
)

# The accounts that an LMS user's launch signs in to: one made for them, or any that they proved.
lti_person = Table(
    "lti_person",
    metadata,
    Column("account_id", ForeignKey("account.id"), primary_key=True),
    Column("platform_id", ForeignKey("lti_platform.id"), primary_key=True),
    Column("sub", Text, nullable=False, index=True),
)

# A launch under way, from the LMS's first request until its person has arrived.
lti_launch = Table(
    "lti_launch",
    metadata,
    Column("state_hash", Text, primary_key=True),
    Column("platform_id", ForeignKey("lti_platform.id"), nullable=False),
    Column("browser_hash", Text, nullable=False),
    Column("nonce", Text),  # none once it is spent
    Column("message", JSON(none_as_null=True)),  # once it is verified
    Column("expires_at", Instant, nullable=False, index=True),
)

# Typed into the LMS's frame, it proves an account that was signed in to in another window.
lti_code = Table(
    "lti_code",
    metadata,
    Column("account_id", ForeignKey("account.id"), primary_key=True),
    Column("code_hash", Text, nullable=False, unique=True),
    Column("expires_at", Instant, nullable=False),
)
