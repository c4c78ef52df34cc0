"""Adds to a simulated term all that is not online homework: practice, a paper exam and an LMS."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from random import Random

from sqlalchemy import insert, update

from benchmarks.simulated_term import ITEMS, Term, originals
from quizapp.course import tables as t
from quizapp.course.answering.submissions import submit
from quizapp.course.answering.variants import new_practice
from quizapp.course.answering.work import own_work
from quizapp.course.database import Database
from quizapp.course.lms import outbox, platforms
from quizapp.course.paper import batches, papers, script_entry, scripts
from quizapp.course.paper.batches import Batch
from quizapp.course.paper.transcription import Typed, mark_typed
from quizapp.course.people import roster
from quizapp.course.problem_sets import goals, sets
from quizapp.course.problem_sets.policy import Policy
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.engine import bank
from quizapp.engine.simulated import honest, mistaken
from quizapp.exchange import printing

PRACTISED = 40  # problems for each student, with two variants of each
PAPERS = 10


def practise(db: Database, term: Term, now: datetime) -> None:
    rng = Random(2)
    with originals(db, term.students, t.skill, t.habit) as few:
        for student in few:
            for number, problem in enumerate(rng.sample([*bank.entries()], PRACTISED) * 2):
                at = now - timedelta(hours=12 * (2 * PRACTISED - number))
                work = own_work(db, student, new_practice(db, student, problem, at))
                answer = rng.choice([mistaken, honest, honest])
                submit(db, student, work.id, answer(work.variant, rng), at)


def set_mastery(db: Database, term: Term, now: datetime) -> ProblemSet:
    """Of every topic. Publishing it credits the practice so far."""
    points = dict.fromkeys(map(goals.key_of, bank.topics()), Decimal(10))
    return _published(db, term, "Mastery", Policy(mastery_percent=100), points, now)


def sit_on_paper(db: Database, term: Term, now: datetime) -> Batch:
    """An exam that was printed, and typed in for everybody."""
    rng, points = Random(3), dict.fromkeys([*bank.entries()][:ITEMS], Decimal(10))
    exam = _published(db, term, "Exam", Policy(on_paper=True), points, now)
    batch = batches.order(db, term.staff, exam, PAPERS, "a4", now)
    printing.make(db, batch.id, batch.run)
    with originals(db, term.students) as few:
        for account, paper in zip(few, papers.stored(db, exam, batch.numbers), strict=True):
            student = roster.get_student(db, term.staff.course, account.id)
            marked = [
                mark_typed(each, Typed(honest(each.variant, rng)), exam.policy)
                for each in paper.problems
            ]
            version = scripts.script_of(db, exam, student).version
            script_entry.enter(db, term.staff, exam, student, paper, marked, version, now)
    return batch


def send_scores(db: Database, term: Term, now: datetime) -> None:
    """As if every set's had gone to an LMS, which is then switched off so that none is sent."""
    course, url = term.staff.course, "http://127.0.0.1"
    context_id = link_course(db, course.id, url, [each.id for each in term.students])
    add = insert(t.lti_link).values(context_id=context_id, line_item_url=url)
    for problem_set in sets.list_sets(db, course, drafts=False):
        link = {"lms_id": str(problem_set.id), "set_id": problem_set.id}
        with db.write() as connection:
            link_id = connection.execute(add.returning(t.lti_link.c.id), link).scalar_one()
        lease = outbox.take(db, link_id, now)
        assert lease
        outbox.refresh(db, lease, now)
    with db.write() as connection:
        waiting = update(t.lms_score).filter_by(state=outbox.State.WAITING)
        connection.execute(waiting.values(state=outbox.State.SENT, send_at=None, stamp=now))
        connection.execute(update(t.lti_platform).values(enabled=False))


def link_course(db: Database, course_id: int, url: str, account_ids: Sequence[int]) -> int:
    """The id of a course in an LMS at `url`, which knows these students."""
    form = dict.fromkeys(("issuer", "origins", "login_url", "token_url", "keys_url"), url)
    platform = platforms.register(db, form | {"name": "LMS", "client_id": "1", "deployments": "1"})
    context = insert(t.lti_context).values(
        platform_id=platform.id, deployment="1", lms_id="1", title="LMS", course_id=course_id
    )
    with db.write() as connection:
        context_id: int = connection.execute(context.returning(t.lti_context.c.id)).scalar_one()
        members = [{"sub": str(id), "account_id": id} for id in account_ids]
        connection.execute(insert(t.lti_member).values(context_id=context_id), members)
    return context_id


def _published(
    db: Database, term: Term, title: str, policy: Policy, points: dict[str, Decimal], now: datetime
) -> ProblemSet:
    draft = sets.save_set(db, term.staff.course, title, policy, points, term.last_set.category_id)
    sets.publish(db, draft, now)
    return sets.get_set(db, term.staff.course, draft.id, drafts=False)
