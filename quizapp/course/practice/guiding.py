"""Gives a student the variant that the rule says they should do next."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import bindparam, select, update

from quizapp.course import tables as t
from quizapp.course.answering.variants import new_practice
from quizapp.course.database import Database
from quizapp.course.people.accounts import Account
from quizapp.course.practice.exposure import exposed_by_variant
from quizapp.course.practice.habits import usual_mistakes
from quizapp.course.practice.records import skills_of
from quizapp.course.practice.rule import pick
from quizapp.course.practice.skills import problems_in
from quizapp.course.practice.topics import offered_topics
from quizapp.course.problem_sets.timings import check_may_practise
from quizapp.course.refusals import Refused

_LATEST = (
    select(*t.variant.c["id", "tries_used", "solution_seen_at"])
    .join(t.revision)
    .where(t.variant.c.account_id == bindparam("account"), t.variant.c.item_id.is_(None))
    .where(t.revision.c.problem == bindparam("problem"))
    .order_by(t.variant.c.id.desc())
    .limit(1)
)
_EXPLAIN = update(t.variant).where(t.variant.c.id == bindparam("variant"))


def next_practice(db: Database, account: Account, topics: Sequence[str], now: datetime) -> int:
    """The variant's id. With no topics, it comes from any that they are offered."""
    check_may_practise(db, account.id, now)
    problems = problems_in(topics or offered_topics(db, account.id))
    if not problems:
        raise Refused("Your course offers no topics for guided practice yet.")
    picked = pick(problems, skills_of(db, account.id), usual_mistakes(db, account.id, now), now)

    with db.read() as connection:
        which = {"account": account.id, "problem": picked.problem}
        latest = connection.execute(_LATEST, which).first()
    if latest and not latest.tries_used and not latest.solution_seen_at:  # it may hold a draft
        variant_id: int = latest.id
    else:
        variant_id = new_practice(
            db,
            account,
            picked.problem,
            now,
            suits=lambda variant: picked.mistake in (None, *exposed_by_variant(variant)),
        )
    with db.write() as connection:
        connection.execute(_EXPLAIN, {"variant": variant_id, "why": picked.why})
    return variant_id
