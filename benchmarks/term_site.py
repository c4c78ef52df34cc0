"""Builds a site at the end of a simulated term, and says which of its pages to visit."""

import json
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import func, select

from benchmarks import simulated_extras as extras
from benchmarks.simulated_term import Term, simulate
from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.site import prepare
from quizapp.engine import lessons
from quizapp.engine.labs import LABS

Arguments = dict[str, dict[str, object]]  # for routes, by the kind of set that they name


def built(folder: Path, students: int) -> Arguments:
    """Builds nothing if the folder has the site already."""
    file = folder / "arguments.json"
    if not file.exists():
        start, now = time.process_time(), datetime.now(UTC)
        with closing(Database(prepare(folder).url)) as db:
            term = simulate(db, now, students)
            extras.practise(db, term, now)
            batch = extras.sit_on_paper(db, term, now)
            mastery = extras.set_mastery(db, term, now)
            extras.send_scores(db, term, now)
            usual = _arguments(db, term)
        kinds = {
            "online": usual,
            "paper": usual | {"set_id": batch.set_id, "batch_id": batch.id, "document": "papers"},
            "mastery": usual | {"set_id": mastery.id},
            "faulty": usual | {"item_id": term.faulty.id},
        }
        file.write_text(json.dumps(kinds))
        print(f"Simulated {students} students' term in {time.process_time() - start:.0f} s")
    arguments: Arguments = json.loads(file.read_text())
    return arguments


def _arguments(db: Database, term: Term) -> dict[str, object]:
    """They name the last set, and in it the last answer that waits to be marked."""
    of_written = (
        select(t.submission.c.id, t.submission.c.variant_id, t.variant.c.account_id)
        .join_from(t.submission, t.variant)
        .where(t.variant.c.item_id == term.written.id)
        .order_by(t.submission.c.id.desc())
        .limit(1)
    )
    with db.read() as connection:
        submission_id, variant_id, account_id = connection.execute(of_written).one()
        practice = select(func.max(t.variant.c.id)).filter_by(account_id=account_id, item_id=None)
        return {
            "course_id": term.staff.course.id,
            "code": term.staff.course.join_code,
            "colleague_id": term.assistant.id,
            "set_id": term.last_set.id,
            "category_id": term.last_set.category_id,
            "item_id": term.written.id,
            "problem_id": "t-test",
            "own_key": term.faulty.problem,
            "revision_number": 1,
            "account_id": account_id,
            "variant_id": variant_id,
            "practice_id": connection.scalar(practice),
            "submission_id": submission_id,
            "step": "meaning",
            "flag_id": connection.scalar(select(func.max(t.flag.c.id))),
            "assignment_id": connection.scalar(select(func.min(t.lti_link.c.id))),
            "platform_id": connection.scalar(select(t.lti_platform.c.id)),
            "lesson_id": next(iter(lessons.entries())),
            "lab_id": next(iter(LABS)),
            "family_id": "t",
        }
