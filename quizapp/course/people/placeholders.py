"""Gives a place that waits on the roster to an account, with all that staff entered for it."""

from sqlalchemy import (
    Connection,
    PrimaryKeyConstraint,
    UniqueConstraint,
    delete,
    exists,
    select,
    update,
)

from quizapp.course import tables as t
from quizapp.course.answering import standing
from quizapp.course.paper.script_merging import merge_scripts
from quizapp.course.people import links
from quizapp.course.people.accounts import Account
from quizapp.course.people.courses import Course, Role
from quizapp.course.people.places import DETAILS
from quizapp.course.problem_sets import mastery
from quizapp.course.refusals import NotFound, Refused


def give_place(connection: Connection, course: Course, placeholder: int, account: Account) -> None:
    """Gives a waiting place to an account. If that had joined by code, it keeps its work.

    The caller has locked the course, and undoes the transaction if this is refused.
    """
    end_wait(connection, course, placeholder)
    place = {"course_id": course.id, "account_id": placeholder}
    theirs = {"course_id": course.id, "account_id": account.id}
    member = connection.execute(select(t.membership).filter_by(**theirs)).first()
    if member and member.role != Role.STUDENT and member.removed_at is None:
        raise Refused("You are on this course’s staff. The link still works for its student.")
    if member and member.rostered and member.removed_at is None:
        raise Refused("You already have your own place in this course. This is somebody else’s.")
    if member:
        held = connection.execute(
            delete(t.membership).filter_by(**place).returning(*t.membership.c[tuple(DETAILS)])
        ).one()
        details = {**held._asdict(), "rostered": True, "role": Role.STUDENT, "removed_at": None}
        connection.execute(update(t.membership).filter_by(**theirs).values(details))
    merge_scripts(connection, placeholder, account.id)
    _hand_over(connection, placeholder, account.id)
    begun = select(t.attempt.c.set_id).filter_by(account_id=account.id).join(t.problem_set)
    for set_id in connection.scalars(begun.filter_by(course_id=course.id)).all():
        standing.restate(connection, set_id, [account.id])  # under the place's extensions
    mastery.credit_joining(connection, course.id, [account.id])


def end_wait(connection: Connection, course: Course, placeholder: int) -> None:
    """Ends the place's wait, and with it all of its links."""
    place = {"course_id": course.id, "account_id": placeholder}
    waiting = update(t.membership).filter_by(**place, waiting=True, removed_at=None)
    if not connection.execute(waiting.values(waiting=False, mailing=None, mailed_at=None)).rowcount:
        raise NotFound(links.SPENT)
    connection.execute(delete(t.link).filter_by(account_id=placeholder))


def _hand_over(connection: Connection, placeholder: int, account_id: int) -> None:
    """Moves whatever staff entered for a placeholder, such as an extension or a paper's grade.

    A placeholder is in one course only, so that is every row that names it. Where the account has
    such a row already, its own stands, and the placeholder's is left where it is.
    """
    for table in t.metadata.sorted_tables:
        keys = [
            constraint.columns
            for constraint in table.constraints
            if isinstance(constraint, PrimaryKeyConstraint | UniqueConstraint)
        ]
        for column in (column for column in table.c if column.references(t.account.c.id)):
            move = update(table).where(column == placeholder).values({column: account_id})
            own = table.alias()
            for key in (key for key in keys if column.name in key):
                alike = (own.c[part.name] == part for part in key if part is not column)
                move = move.where(~exists().where(own.c[column.name] == account_id, *alike))
            connection.execute(move)
