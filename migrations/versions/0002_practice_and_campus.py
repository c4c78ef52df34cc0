"""Mastery, hints, LTI, single sign-on, paper exams, and what several machines share."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "lti_key",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("private_pem", sa.Text(), nullable=False),
        sa.Column("public_pem", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_lti_key"),
    )
    op.create_table(
        "lti_platform",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("issuer", sa.Text(), nullable=False),
        sa.Column("client_id", sa.Text(), nullable=False),
        sa.Column("deployments", sa.JSON(), nullable=False),
        sa.Column("origins", sa.JSON(), nullable=False),
        sa.Column("login_url", sa.Text(), nullable=False),
        sa.Column("token_url", sa.Text(), nullable=False),
        sa.Column("keys_url", sa.Text(), nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("public_keys", sa.JSON(), nullable=False),
        sa.Column("keys_asked_at", sa.DateTime()),
        sa.PrimaryKeyConstraint("id", name="pk_lti_platform"),
        sa.UniqueConstraint("issuer", "client_id", name="uq_lti_platform_issuer_client_id"),
    )
    op.create_table(
        "score_change",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("link_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_score_change"),
    )
    op.create_index("ix_score_change_link_id", "score_change", ["link_id"])
    op.create_table(
        "site",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_site"),
    )
    op.create_table(
        "habit",
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("mistake", sa.Text(), nullable=False),
        sa.Column("times", sa.Integer(), nullable=False),
        sa.Column("made_at", sa.DateTime()),
        sa.Column("made_in", sa.Text()),
        sa.Column("avoided_at", sa.DateTime()),
        sa.Column("avoided_before", sa.DateTime()),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_habit_account_id"),
        sa.PrimaryKeyConstraint("account_id", "mistake", name="pk_habit"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "identity",
        sa.Column("issuer", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_identity_account_id"),
        sa.PrimaryKeyConstraint("issuer", "subject", name="pk_identity"),
        sa.UniqueConstraint("account_id", "issuer", name="uq_identity_account_id_issuer"),
    )
    op.create_table(
        "lti_code",
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("code_hash", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_lti_code_account_id"),
        sa.PrimaryKeyConstraint("account_id", name="pk_lti_code"),
        sa.UniqueConstraint("code_hash", name="uq_lti_code_code_hash"),
    )
    op.create_table(
        "lti_context",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("platform_id", sa.Integer(), nullable=False),
        sa.Column("deployment", sa.Text(), nullable=False),
        sa.Column("lms_id", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("memberships_url", sa.Text()),
        sa.ForeignKeyConstraint(["course_id"], ["course.id"], name="fk_lti_context_course_id"),
        sa.ForeignKeyConstraint(
            ["platform_id"], ["lti_platform.id"], name="fk_lti_context_platform_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_lti_context"),
        sa.UniqueConstraint(
            "platform_id",
            "deployment",
            "lms_id",
            name="uq_lti_context_platform_id_deployment_lms_id",
        ),
    )
    op.create_index("ix_lti_context_course_id", "lti_context", ["course_id"])
    op.create_table(
        "lti_launch",
        sa.Column("state_hash", sa.Text(), nullable=False),
        sa.Column("platform_id", sa.Integer(), nullable=False),
        sa.Column("browser_hash", sa.Text(), nullable=False),
        sa.Column("nonce", sa.Text()),
        sa.Column("message", sa.JSON(none_as_null=True)),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["platform_id"], ["lti_platform.id"], name="fk_lti_launch_platform_id"
        ),
        sa.PrimaryKeyConstraint("state_hash", name="pk_lti_launch"),
    )
    op.create_index("ix_lti_launch_expires_at", "lti_launch", ["expires_at"])
    op.create_table(
        "lti_person",
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("platform_id", sa.Integer(), nullable=False),
        sa.Column("sub", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_lti_person_account_id"),
        sa.ForeignKeyConstraint(
            ["platform_id"], ["lti_platform.id"], name="fk_lti_person_platform_id"
        ),
        sa.PrimaryKeyConstraint("account_id", "platform_id", name="pk_lti_person"),
    )
    op.create_index("ix_lti_person_sub", "lti_person", ["sub"])
    op.create_table(
        "sign_on_trip",
        sa.Column("state_hash", sa.Text(), nullable=False),
        sa.Column("browser_hash", sa.Text(), nullable=False),
        sa.Column("next_page", sa.Text(), nullable=False),
        sa.Column("variant_id", sa.Integer()),
        sa.Column("answers", sa.JSON(), nullable=False),
        sa.Column("account_id", sa.Integer()),
        sa.Column("link_hash", sa.Text()),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_sign_on_trip_account_id"),
        sa.PrimaryKeyConstraint("state_hash", name="pk_sign_on_trip"),
    )
    op.create_index("ix_sign_on_trip_started_at", "sign_on_trip", ["started_at"])
    op.create_table(
        "skill",
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.Column("first_at", sa.DateTime(), nullable=False),
        sa.Column("last_at", sa.DateTime(), nullable=False),
        sa.Column("run", sa.Integer(), nullable=False),
        sa.Column("misses", sa.Integer(), nullable=False),
        sa.Column("mastered_at", sa.DateTime()),
        sa.Column("gaps", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime()),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_skill_account_id"),
        sa.PrimaryKeyConstraint("account_id", "problem", name="pk_skill"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "lti_member",
        sa.Column("context_id", sa.Integer(), nullable=False),
        sa.Column("sub", sa.Text(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_lti_member_account_id"),
        sa.ForeignKeyConstraint(
            ["context_id"], ["lti_context.id"], name="fk_lti_member_context_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("context_id", "sub", name="pk_lti_member"),
        sa.UniqueConstraint("context_id", "account_id", name="uq_lti_member_context_id_account_id"),
    )
    op.create_index("ix_lti_member_account_id", "lti_member", ["account_id"])
    op.create_table(
        "batch",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("set_id", sa.Integer(), nullable=False),
        sa.Column("first", sa.Integer(), nullable=False),
        sa.Column("last", sa.Integer(), nullable=False),
        sa.Column("size", sa.Text(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("discarded", sa.Boolean(), nullable=False),
        sa.Column("run", sa.Integer(), nullable=False),
        sa.Column("heard_at", sa.DateTime()),
        sa.Column("percent", sa.Integer(), nullable=False),
        sa.Column("failure", sa.Text()),
        sa.Column("basis", sa.Text()),
        sa.ForeignKeyConstraint(
            ["set_id"], ["problem_set.id"], name="fk_batch_set_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_batch"),
    )
    op.create_index("ix_batch_set_id", "batch", ["set_id"])
    op.create_table(
        "lti_link",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("context_id", sa.Integer(), nullable=False),
        sa.Column("lms_id", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("set_id", sa.Integer(), nullable=False),
        sa.Column("asked", sa.Text(), nullable=False),
        sa.Column("line_item_url", sa.Text()),
        sa.ForeignKeyConstraint(
            ["context_id"], ["lti_context.id"], name="fk_lti_link_context_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["set_id"], ["problem_set.id"], name="fk_lti_link_set_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_lti_link"),
        sa.UniqueConstraint("context_id", "lms_id", name="uq_lti_link_context_id_lms_id"),
    )
    op.create_index("ix_lti_link_set_id", "lti_link", ["set_id"])
    op.create_table(
        "lti_set",
        sa.Column("set_id", sa.Integer(), nullable=False),
        sa.Column("alias", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["set_id"], ["problem_set.id"], name="fk_lti_set_set_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("set_id", name="pk_lti_set"),
    )
    op.create_table(
        "batch_file",
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["batch_id"], ["batch.id"], name="fk_batch_file_batch_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("batch_id", "kind", name="pk_batch_file"),
    )
    op.create_table(
        "lms_score",
        sa.Column("link_id", sa.Integer(), nullable=False),
        sa.Column("sub", sa.Text(), nullable=False),
        sa.Column("hundredths", sa.BigInteger()),
        sa.Column("out_of", sa.BigInteger()),
        sa.Column("submitted_at", sa.DateTime()),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("why", sa.Text()),
        sa.Column("send_at", sa.DateTime()),
        sa.Column("stamp", sa.DateTime()),
        sa.ForeignKeyConstraint(
            ["link_id"], ["lti_link.id"], name="fk_lms_score_link_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("link_id", "sub", name="pk_lms_score"),
    )
    op.create_index("ix_lms_score_send_at", "lms_score", ["send_at"])
    op.create_table(
        "score_feed",
        sa.Column("link_id", sa.Integer(), nullable=False),
        sa.Column("line_item_url", sa.Text()),
        sa.Column("look_at", sa.DateTime(), nullable=False),
        sa.Column("holder", sa.Text()),
        sa.Column("free_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["link_id"], ["lti_link.id"], name="fk_score_feed_link_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("link_id", name="pk_score_feed"),
    )
    op.create_table(
        "paper",
        sa.Column("set_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("givens", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item_id"], ["item.id"], name="fk_paper_item_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["revision_id"], ["revision.id"], name="fk_paper_revision_id"),
        sa.ForeignKeyConstraint(
            ["set_id"], ["problem_set.id"], name="fk_paper_set_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("set_id", "number", "position", name="pk_paper"),
    )
    op.create_index("ix_paper_item_id", "paper", ["item_id"])
    op.create_table(
        "example",
        sa.Column("variant_id", sa.Integer(), nullable=False),
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("givens", sa.JSON(), nullable=False),
        sa.Column("key", sa.JSON(), nullable=False),
        sa.Column("taken_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["revision_id"], ["revision.id"], name="fk_example_revision_id"),
        sa.ForeignKeyConstraint(["variant_id"], ["variant.id"], name="fk_example_variant_id"),
        sa.PrimaryKeyConstraint("variant_id", name="pk_example"),
    )
    op.add_column(
        "attempt",
        sa.Column("awaits_marks", sa.Boolean(), server_default=sa.false(), nullable=False),
    )
    op.add_column("attempt", sa.Column("paper_number", sa.Integer()))
    op.create_index(
        "ix_attempt_account_id_finished_at_timed_out_set_id",
        "attempt",
        ["account_id", "finished_at", "timed_out", "set_id"],
    )
    op.create_index("ix_attempt_awaits_marks", "attempt", ["awaits_marks"])
    op.create_index(
        "ix_attempt_set_id_finished_at_started_at",
        "attempt",
        ["set_id", "finished_at", "started_at"],
    )
    op.add_column("course", sa.Column("topics", sa.JSON(none_as_null=True)))
    op.add_column(
        "submission", sa.Column("on_paper", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.add_column(
        "variant", sa.Column("aided", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.add_column(
        "variant", sa.Column("repeat", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.add_column("variant", sa.Column("hints", sa.JSON(none_as_null=True)))
    op.add_column("variant", sa.Column("why", sa.Text()))
