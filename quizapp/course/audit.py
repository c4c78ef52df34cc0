"""The log of what staff have changed."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, insert

from quizapp.course import tables as t
from quizapp.course.staff import Staff


def record(
    connection: Connection, staff: Staff, action: str, now: datetime, students: Sequence[int] = ()
) -> None:
    """Logs a sentence, once for each student concerned, in the transaction of the change."""
    entry = {"course_id": staff.course.id, "by_id": staff.account.id, "action": action, "at": now}
    connection.execute(insert(t.audit), [entry | {"student_id": id} for id in students] or entry)
