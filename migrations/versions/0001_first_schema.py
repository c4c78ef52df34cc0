"""Accounts, courses, problems, problem sets, students' work and grades."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "account",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text()),
        sa.Column("email", sa.Text()),
        sa.Column("rank", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_account"),
        sa.UniqueConstraint("username", name="uq_account_username"),
    )
    op.create_index("ix_account_email", "account", ["email"])
    op.create_table(
        "course",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("zone", sa.Text(), nullable=False),
        sa.Column("join_code", sa.Text()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_course"),
        sa.UniqueConstraint("join_code", name="uq_course_join_code"),
    )
    op.create_table(
        "data_set",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("hash", name="pk_data_set"),
    )
    op.create_table(
        "password_guess",
        sa.Column("username_hash", sa.Text(), nullable=False),
        sa.Column("guesses", sa.Integer(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("username_hash", name="pk_password_guess"),
    )
    op.create_index("ix_password_guess_since", "password_guess", ["since"])
    op.create_table(
        "accommodation",
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("time_percent", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_accommodation_account_id"),
        sa.ForeignKeyConstraint(["course_id"], ["course.id"], name="fk_accommodation_course_id"),
        sa.PrimaryKeyConstraint("course_id", "account_id", name="pk_accommodation"),
    )
    op.create_table(
        "audit",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("by_id", sa.Integer(), nullable=False),
        sa.Column("student_id", sa.Integer()),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["by_id"], ["account.id"], name="fk_audit_by_id"),
        sa.ForeignKeyConstraint(["course_id"], ["course.id"], name="fk_audit_course_id"),
        sa.ForeignKeyConstraint(["student_id"], ["account.id"], name="fk_audit_student_id"),
        sa.PrimaryKeyConstraint("id", name="pk_audit"),
    )
    op.create_index("ix_audit_course_id", "audit", ["course_id"])
    op.create_table(
        "category",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("weight", sa.Integer(), nullable=False),
        sa.Column("drop_lowest", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["course_id"], ["course.id"], name="fk_category_course_id"),
        sa.PrimaryKeyConstraint("id", name="pk_category"),
    )
    op.create_index("ix_category_course_id", "category", ["course_id"])
    op.create_table(
        "link",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("account_id", sa.Integer()),
        sa.Column("course_id", sa.Integer()),
        sa.Column("issued_by", sa.Integer()),
        sa.Column("email", sa.Text()),
        sa.Column("post", sa.JSON(none_as_null=True)),
        sa.Column("expires_at", sa.DateTime()),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_link_account_id"),
        sa.ForeignKeyConstraint(["course_id"], ["course.id"], name="fk_link_course_id"),
        sa.ForeignKeyConstraint(["issued_by"], ["account.id"], name="fk_link_issued_by"),
        sa.PrimaryKeyConstraint("token_hash", name="pk_link"),
    )
    op.create_index("ix_link_account_id", "link", ["account_id"])
    op.create_index("ix_link_course_id", "link", ["course_id"])
    op.create_table(
        "membership",
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("given_name", sa.Text(), nullable=False),
        sa.Column("surname", sa.Text(), nullable=False),
        sa.Column("student_id", sa.Text(), nullable=False),
        sa.Column("login", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("sections", sa.JSON(), nullable=False),
        sa.Column("rostered", sa.Boolean(), nullable=False),
        sa.Column("waiting", sa.Boolean(), nullable=False),
        sa.Column("mailing", sa.Text()),
        sa.Column("mailed_at", sa.DateTime()),
        sa.Column("joined_at", sa.DateTime(), nullable=False),
        sa.Column("removed_at", sa.DateTime()),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_membership_account_id"),
        sa.ForeignKeyConstraint(["course_id"], ["course.id"], name="fk_membership_course_id"),
        sa.PrimaryKeyConstraint("course_id", "account_id", name="pk_membership"),
    )
    op.create_index("ix_membership_account_id", "membership", ["account_id"])
    op.create_table(
        "own_problem",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["course_id"], ["course.id"], name="fk_own_problem_course_id"),
        sa.PrimaryKeyConstraint("id", name="pk_own_problem"),
    )
    op.create_index("ix_own_problem_course_id", "own_problem", ["course_id"])
    op.create_table(
        "revision",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("data_set", sa.Text()),
        sa.ForeignKeyConstraint(["data_set"], ["data_set.hash"], name="fk_revision_data_set"),
        sa.PrimaryKeyConstraint("id", name="pk_revision"),
        sa.UniqueConstraint("hash", name="uq_revision_hash"),
    )
    op.create_index("ix_revision_problem", "revision", ["problem"])
    op.create_table(
        "sign_in",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_sign_in_account_id"),
        sa.PrimaryKeyConstraint("token_hash", name="pk_sign_in"),
    )
    op.create_index("ix_sign_in_account_id", "sign_in", ["account_id"])
    op.create_table(
        "own_revision",
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("own_problem_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("difficulty", sa.Integer(), nullable=False),
        sa.Column("saved_by", sa.Integer(), nullable=False),
        sa.Column("saved_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["own_problem_id"], ["own_problem.id"], name="fk_own_revision_own_problem_id"
        ),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revision.id"], name="fk_own_revision_revision_id"
        ),
        sa.ForeignKeyConstraint(["saved_by"], ["account.id"], name="fk_own_revision_saved_by"),
        sa.PrimaryKeyConstraint("revision_id", name="pk_own_revision"),
        sa.UniqueConstraint(
            "own_problem_id", "number", name="uq_own_revision_own_problem_id_number"
        ),
    )
    op.create_table(
        "problem_set",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("policy", sa.JSON(), nullable=False),
        sa.Column("due_at", sa.DateTime()),
        sa.Column("extra_minutes", sa.Integer(), nullable=False),
        sa.Column("category_id", sa.Integer()),
        sa.Column("published", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["category_id"], ["category.id"], name="fk_problem_set_category_id"
        ),
        sa.ForeignKeyConstraint(["course_id"], ["course.id"], name="fk_problem_set_course_id"),
        sa.PrimaryKeyConstraint("id", name="pk_problem_set"),
        sa.UniqueConstraint("course_id", "title", name="uq_problem_set_course_id_title"),
    )
    op.create_table(
        "attempt",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("set_id", sa.Integer(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime()),
        sa.Column("timed_out", sa.Boolean(), nullable=False),
        sa.Column("reopened_until", sa.DateTime()),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_attempt_account_id"),
        sa.ForeignKeyConstraint(["set_id"], ["problem_set.id"], name="fk_attempt_set_id"),
        sa.PrimaryKeyConstraint("id", name="pk_attempt"),
        sa.UniqueConstraint("set_id", "account_id", name="uq_attempt_set_id_account_id"),
    )
    op.create_index("ix_attempt_account_id", "attempt", ["account_id"])
    op.create_table(
        "code_guess",
        sa.Column("set_id", sa.Integer(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("guesses", sa.Integer(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_code_guess_account_id"),
        sa.ForeignKeyConstraint(
            ["set_id"], ["problem_set.id"], name="fk_code_guess_set_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("set_id", "account_id", name="pk_code_guess"),
    )
    op.create_table(
        "extension",
        sa.Column("set_id", sa.Integer(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_extension_account_id"),
        sa.ForeignKeyConstraint(["set_id"], ["problem_set.id"], name="fk_extension_set_id"),
        sa.PrimaryKeyConstraint("set_id", "account_id", name="pk_extension"),
    )
    op.create_table(
        "pool",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("set_id", sa.Integer(), nullable=False),
        sa.Column("draws", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["set_id"], ["problem_set.id"], name="fk_pool_set_id"),
        sa.PrimaryKeyConstraint("id", name="pk_pool"),
    )
    op.create_index("ix_pool_set_id", "pool", ["set_id"])
    op.create_table(
        "item",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("set_id", sa.Integer(), nullable=False),
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("hundredths", sa.BigInteger(), nullable=False),
        sa.Column("pool_id", sa.Integer()),
        sa.Column("pinned", sa.JSON(), nullable=False),
        sa.Column("voided", sa.JSON(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["pool_id"], ["pool.id"], name="fk_item_pool_id"),
        sa.ForeignKeyConstraint(["revision_id"], ["revision.id"], name="fk_item_revision_id"),
        sa.ForeignKeyConstraint(["set_id"], ["problem_set.id"], name="fk_item_set_id"),
        sa.PrimaryKeyConstraint("id", name="pk_item"),
    )
    op.create_index("ix_item_set_id", "item", ["set_id"])
    op.create_table(
        "adjustment",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("set_id", sa.Integer(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer()),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("hundredths", sa.BigInteger(), nullable=False),
        sa.Column("out_of", sa.BigInteger(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("by_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_adjustment_account_id"),
        sa.ForeignKeyConstraint(["by_id"], ["account.id"], name="fk_adjustment_by_id"),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="fk_adjustment_item_id"),
        sa.ForeignKeyConstraint(["set_id"], ["problem_set.id"], name="fk_adjustment_set_id"),
        sa.PrimaryKeyConstraint("id", name="pk_adjustment"),
    )
    op.create_index("ix_adjustment_set_id_account_id", "adjustment", ["set_id", "account_id"])
    op.create_table(
        "standing",
        sa.Column("attempt_id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("tries_used", sa.Integer(), nullable=False),
        sa.Column("score", sa.Integer(), nullable=False),
        sa.Column("solved", sa.Boolean(), nullable=False),
        sa.Column("pending", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["attempt_id"], ["attempt.id"], name="fk_standing_attempt_id"),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="fk_standing_item_id"),
        sa.PrimaryKeyConstraint("attempt_id", "item_id", name="pk_standing"),
    )
    op.create_index("ix_standing_item_id", "standing", ["item_id"])
    op.create_index("ix_standing_pending", "standing", ["pending"])
    op.create_table(
        "variant",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("attempt_id", sa.Integer()),
        sa.Column("item_id", sa.Integer()),
        sa.Column("draw", sa.Integer(), nullable=False),
        sa.Column("drawn_at", sa.DateTime(), nullable=False),
        sa.Column("tries_used", sa.Integer(), nullable=False),
        sa.Column("best_score", sa.Integer(), nullable=False),
        sa.Column("solved", sa.Boolean(), nullable=False),
        sa.Column("solution_seen_at", sa.DateTime()),
        sa.Column("draft", sa.JSON(none_as_null=True)),
        sa.Column("draft_at", sa.DateTime()),
        sa.Column("regrades", sa.Integer(), nullable=False),
        sa.Column("givens", sa.JSON(), nullable=False),
        sa.Column("key", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_variant_account_id"),
        sa.ForeignKeyConstraint(["attempt_id"], ["attempt.id"], name="fk_variant_attempt_id"),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="fk_variant_item_id"),
        sa.ForeignKeyConstraint(["revision_id"], ["revision.id"], name="fk_variant_revision_id"),
        sa.PrimaryKeyConstraint("id", name="pk_variant"),
        sa.UniqueConstraint(
            "attempt_id", "item_id", "draw", name="uq_variant_attempt_id_item_id_draw"
        ),
    )
    op.create_index(
        "ix_variant_account_id_revision_id_item_id",
        "variant",
        ["account_id", "revision_id", "item_id"],
    )
    op.create_table(
        "flag",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("variant_id", sa.Integer(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("raised_at", sa.DateTime(), nullable=False),
        sa.Column("reply", sa.Text()),
        sa.Column("resolved_by", sa.Integer()),
        sa.Column("resolved_at", sa.DateTime()),
        sa.ForeignKeyConstraint(["course_id"], ["course.id"], name="fk_flag_course_id"),
        sa.ForeignKeyConstraint(["resolved_by"], ["account.id"], name="fk_flag_resolved_by"),
        sa.ForeignKeyConstraint(["variant_id"], ["variant.id"], name="fk_flag_variant_id"),
        sa.PrimaryKeyConstraint("id", name="pk_flag"),
    )
    op.create_index("ix_flag_course_id", "flag", ["course_id"])
    op.create_index("ix_flag_variant_id", "flag", ["variant_id"])
    op.create_table(
        "regraded",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("variant_id", sa.Integer(), nullable=False),
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("reworded", sa.Boolean(), nullable=False),
        sa.Column("kept", sa.Boolean(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["revision_id"], ["revision.id"], name="fk_regraded_revision_id"),
        sa.ForeignKeyConstraint(["variant_id"], ["variant.id"], name="fk_regraded_variant_id"),
        sa.PrimaryKeyConstraint("id", name="pk_regraded"),
    )
    op.create_index("ix_regraded_variant_id", "regraded", ["variant_id"])
    op.create_table(
        "submission",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("variant_id", sa.Integer(), nullable=False),
        sa.Column("try_number", sa.Integer(), nullable=False),
        sa.Column("answers", sa.JSON(), nullable=False),
        sa.Column("submitted_at", sa.DateTime(), nullable=False),
        sa.Column("late", sa.Boolean(), nullable=False),
        sa.Column("blind", sa.Boolean(), nullable=False),
        sa.Column("automatic", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["variant_id"], ["variant.id"], name="fk_submission_variant_id"),
        sa.PrimaryKeyConstraint("id", name="pk_submission"),
        sa.UniqueConstraint("variant_id", "try_number", name="uq_submission_variant_id_try_number"),
    )
    op.create_table(
        "grade",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("submission_id", sa.Integer(), nullable=False),
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("marks", sa.JSON(), nullable=False),
        sa.Column("score", sa.Integer(), nullable=False),
        sa.Column("pending", sa.Boolean(), nullable=False),
        sa.Column("graded_by", sa.Integer()),
        sa.Column("reason", sa.Text()),
        sa.Column("graded_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["graded_by"], ["account.id"], name="fk_grade_graded_by"),
        sa.ForeignKeyConstraint(["revision_id"], ["revision.id"], name="fk_grade_revision_id"),
        sa.ForeignKeyConstraint(
            ["submission_id"], ["submission.id"], name="fk_grade_submission_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_grade"),
    )
    op.create_index("ix_grade_submission_id", "grade", ["submission_id"])
    op.create_table(
        "mistake_made",
        sa.Column("submission_id", sa.Integer(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("mistake", sa.Text(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["account.id"], name="fk_mistake_made_account_id"),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="fk_mistake_made_item_id"),
        sa.ForeignKeyConstraint(
            ["submission_id"], ["submission.id"], name="fk_mistake_made_submission_id"
        ),
        sa.PrimaryKeyConstraint("submission_id", "step", name="pk_mistake_made"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "ix_mistake_made_item_id_step_mistake_account_id",
        "mistake_made",
        ["item_id", "step", "mistake", "account_id"],
    )
    op.create_table(
        "written_mark",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("submission_id", sa.Integer(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("percent", sa.Integer(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("marked_by", sa.Integer(), nullable=False),
        sa.Column("marked_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="fk_written_mark_item_id"),
        sa.ForeignKeyConstraint(["marked_by"], ["account.id"], name="fk_written_mark_marked_by"),
        sa.ForeignKeyConstraint(
            ["submission_id"], ["submission.id"], name="fk_written_mark_submission_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_written_mark"),
    )
    op.create_index("ix_written_mark_item_id", "written_mark", ["item_id"])
