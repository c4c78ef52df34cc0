"""Short ways for Ada to practise."""

from datetime import timedelta
from random import Random

from scipy import stats

from quizapp.course.answering.submissions import submit
from quizapp.course.answering.variants import new_practice
from quizapp.course.answering.work import own_work
from quizapp.engine.simulated import honest
from tests.course.classroom import NOW


def answer(variant):
    return honest(variant, Random(0))


def one_tail(variant):
    """On the Wald test."""
    w = variant.key_json()["w"]
    return {"w": f"{w:.6f}", "p": f"{stats.norm.sf(abs(w)):.8f}"}


def practise(room, problem, answering=answer, at=NOW, student=None):
    student = student or room.student
    work = own_work(room.db, student, new_practice(room.db, student, problem, at))
    assert submit(room.db, student, work.id, answering(work.variant), at).as_try
    return work.id


def master(room, problem, at=NOW, student=None):
    for when in (at - timedelta(minutes=5), at):
        practise(room, problem, at=when, student=student)
