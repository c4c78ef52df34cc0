"""Stores a marked try, with all that sums it up, in one transaction."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from sqlalchemy import bindparam, insert, update

from quizapp.course import prepared
from quizapp.course import tables as t
from quizapp.course.answering.drafts import RESUME
from quizapp.course.answering.judging import is_pending
from quizapp.course.answering.mistakes import note_mistakes
from quizapp.course.answering.standing import Sent, sum_up
from quizapp.course.answering.work import Try, Work
from quizapp.course.database import Database
from quizapp.course.lms import score_changes
from quizapp.course.points import FULL_SCORE
from quizapp.course.practice.recording import note_first_try
from quizapp.course.problem_sets.mastery import credit_practice
from quizapp.course.tables.work import SET_STANDING
from quizapp.engine.marks import Marking, Verdict

_UNCHANGED = (
    update(t.variant)
    .where(t.variant.c.id == bindparam("variant"), t.variant.c.solution_seen_at.is_(None))
    .where(t.variant.c.tries_used == bindparam("tries_before"))
    .where(t.variant.c.regrades == bindparam("regrades_before"))
    .returning(t.variant.c.id)
)
_SAME_DRAFT = _UNCHANGED.where(t.variant.c.draft_at == bindparam("sent_at"))
_ADD_SUBMISSION = insert(t.submission).returning(
    t.submission.c.id, score_changes.is_linked(bindparam("set"))
)
_ADD_GRADE = insert(t.grade)


def count_try(
    db: Database,
    work: Work,
    answers: Mapping[str, str],
    marking: Marking,
    at: datetime,
    *,
    collected_at: datetime | None = None,
) -> Work | None:
    """Gives None if the work has moved on since it was read. Only a draft is `collected_at`."""
    task, automatic = work.assignment, collected_at is not None
    score = round(marking.score * FULL_SCORE)
    late = bool(task and task.timing.is_late(at))
    new_try = Try(len(work.tries) + 1, answers, marking, at, late, automatic, work.blind)
    best = max(work.best_score, score)
    solved = all(each.verdict is Verdict.CORRECT for each in marking.steps.values())
    standing = {}
    if task:
        how = late, work.blind, is_pending(marking)
        sent = (*task.sent, Sent(work.id, score, at, *how, collected_at=collected_at))
        summary = sum_up(sent, task.timing)
        best, solved = summary.best[work.id], solved or work.id in summary.flawless
        standing = {
            "item": task.item_id,
            "tries_used": summary.tries_used,
            "score": summary.score,
            "solved": solved,
            "pending": summary.pending,
        }
        task = replace(
            task, sent=sent, tries_used=summary.tries_used, score=summary.score, solved=solved
        )

    variant = {
        "variant": work.id,
        "tries_before": len(work.tries),
        "regrades_before": work.regrades,
        "tries_used": new_try.number,
        "best_score": best,
        "solved": solved,
        "draft": None,
        "draft_at": None,
        **({"sent_at": at} if automatic else {}),
    }
    submission = {
        "variant_id": work.id,
        "try_number": new_try.number,
        "answers": answers,
        "submitted_at": at,
        "late": late,
        "blind": work.blind,
        "automatic": automatic,
        "set": task and task.set_id,
    }
    grade = {
        "revision_id": work.revision.id,
        "marks": marking.to_json(),
        "score": score,
        "pending": is_pending(marking),
        "graded_at": collected_at or at,
    }
    with db.write() as connection:
        if not prepared.rows(connection, _SAME_DRAFT if automatic else _UNCHANGED, variant):
            return None
        [(submission_id, linked)] = prepared.rows(connection, _ADD_SUBMISSION, submission)
        prepared.run(connection, _ADD_GRADE, {"submission_id": submission_id, **grade})
        if task:
            attempt = {"attempt": task.timing.attempt_id}
            prepared.run(connection, SET_STANDING, {**attempt, **standing})
            note_mistakes(connection, {submission_id: marking}, first=True)
            if linked:
                score_changes.note_set(connection, task.set_id)
            if task.timing.timed_out:
                connection.execute(RESUME, attempt)
        elif new_try.number == 1 and note_first_try(connection, work, marking, at):
            credit_practice(connection, work.account_id, at)
    tries = (*work.tries, new_try)
    return replace(work, assignment=task, tries=tries, best_score=best, solved=solved, draft=None)
