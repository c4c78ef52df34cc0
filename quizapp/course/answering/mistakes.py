"""Keeps the record of who made which named mistake, so that counting them reads no grades."""

from collections.abc import Mapping

from sqlalchemy import Connection, Text, bindparam, delete, insert, select

from quizapp.course import prepared
from quizapp.course import tables as t
from quizapp.engine.marks import Marking

_FORGET = delete(t.mistake_made).where(t.mistake_made.c.submission_id == bindparam("submission"))
_NOTE = insert(t.mistake_made).from_select(
    ["submission_id", "step", "mistake", "item_id", "account_id"],
    select(
        t.submission.c.id,
        bindparam("at_step", type_=Text),
        bindparam("named", type_=Text),
        *t.variant.c["item_id", "account_id"],
    )
    .join_from(t.submission, t.variant)
    .where(t.submission.c.id == bindparam("submission"), t.variant.c.item_id.is_not(None)),
)


def note_mistakes(
    connection: Connection, markings: Mapping[int, Marking], *, first: bool = False
) -> None:
    """Goes with every write of grades. Takes the new markings by their submissions' ids.

    A submission's `first` grade has no earlier mistakes to replace.
    """
    if markings and not first:
        connection.execute(_FORGET, [{"submission": id} for id in markings])
    made = [
        {"submission": id, "at_step": step, "named": mark.mistake}
        for id, marking in markings.items()
        for step, mark in marking.steps.items()
        if mark.mistake
    ]
    prepared.run(connection, _NOTE, *made)
