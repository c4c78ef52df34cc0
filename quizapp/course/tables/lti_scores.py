"""The outbox of scores on their way to an LMS."""

from sqlalchemy import BigInteger, Column, ForeignKey, Integer, Table, Text

from quizapp.course.tables.base import Instant, metadata

# Says that a link's scores may have changed. It is written with the change, and only appended, so
# that no submission waits for another. With a foreign key, unlinking could fail a submission.
score_change = Table(
    "score_change",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("link_id", Integer, nullable=False, index=True),
)

# One for each link that takes scores. A worker leases it before touching that link's scores.
score_feed = Table(
    "score_feed",
    metadata,
    Column("link_id", ForeignKey("lti_link.id", ondelete="CASCADE"), primary_key=True),
    Column("line_item_url", Text),  # where its scores were last queued for
    Column("look_at", Instant, nullable=False),  # when to compare with the gradebook regardless
    Column("holder", Text),
    Column("free_at", Instant, nullable=False),  # the end of a lease, or of a pause
)

# The newest score for one user of the LMS, and what has become of it.
lms_score = Table(
    "lms_score",
    metadata,
    Column("link_id", ForeignKey("lti_link.id", ondelete="CASCADE"), primary_key=True),
    Column("sub", Text, primary_key=True),
    Column("hundredths", BigInteger),  # none clears the LMS's score
    Column("out_of", BigInteger),
    Column("submitted_at", Instant),
    Column("state", Text, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("why", Text),  # the last try failed
    Column("send_at", Instant, index=True),  # none unless another try is to come
    Column("stamp", Instant),  # the timestamp of the last try; none before the first
)
