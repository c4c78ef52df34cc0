"""Joins a paper typed for a place on the roster to the online work of whoever takes the place."""

from sqlalchemy import Connection, delete, func, insert, select, update

from quizapp.course import tables as t
from quizapp.course.refusals import Refused

_own = t.attempt.alias("own")


def merge_scripts(connection: Connection, placeholder: int, account_id: int) -> None:
    """For the sets that both have an attempt at. The caller restates the account's standings."""
    both = (
        select(t.attempt.c.id, t.attempt.c.paper_number, t.problem_set.c.title)
        .add_columns(_own.c.id.label("own_id"), _own.c.paper_number.label("own_number"))
        .join_from(t.attempt, t.problem_set)
        .join(_own, (_own.c.set_id == t.attempt.c.set_id) & (_own.c.account_id == account_id))
        .where(t.attempt.c.account_id == placeholder, t.attempt.c.paper_number.is_not(None))
    )
    for row in connection.execute(both).all():
        typed = connection.execute(select(t.standing).filter_by(attempt_id=row.id)).all()
        on_paper = [each.item_id for each in typed]
        others = select(t.item.c.id).where(
            t.item.c.pool_id.is_not(None), ~t.item.c.id.in_(on_paper)
        )
        drawn = select(func.max(t.variant.c.draw)).filter_by(attempt_id=row.own_id)
        if row.own_number or connection.scalar(drawn.where(t.variant.c.item_id.in_(others))):
            raise Refused(
                f"Your account and your place on the roster both hold work on {row.title}. Ask "
                "your instructor to withdraw the paper that was typed in, then try again."
            )

        later = t.variant.c.draw + (connection.scalar(drawn) or 0)
        variants = update(t.variant).filter_by(attempt_id=row.id)
        connection.execute(variants.values(attempt_id=row.own_id, draw=later))
        replaced = t.standing.c.item_id.in_(on_paper) | t.standing.c.item_id.in_(others)
        both_ids = t.standing.c.attempt_id.in_([row.id, row.own_id])
        connection.execute(delete(t.standing).where(both_ids, replaced))
        moved = [each._asdict() | {"attempt_id": row.own_id} for each in typed]
        connection.execute(insert(t.standing), moved)
        connection.execute(delete(t.attempt).filter_by(id=row.id))
        own = update(t.attempt).filter_by(id=row.own_id)
        connection.execute(own.values(paper_number=row.paper_number))
