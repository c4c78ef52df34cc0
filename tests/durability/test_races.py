"""Requests that race, on two workers, give the tries and totals of a replay."""

from datetime import timedelta
from functools import partial

from sqlalchemy import select

from quizapp.course import tables as t
from quizapp.course.answering import submissions
from quizapp.course.people.staff import their_student
from quizapp.course.problem_sets.extensions import grant_extension
from quizapp.course.problem_sets.policy import Policy
from tests.course.classroom import race
from tests.course.faulty import MENDED
from tests.durability.hall import Person, eventually, now
from tests.durability.load import EXAM
from tests.durability.replay import check_against_replay, stored_tries


def at_once(*actions):
    replies = race(lambda number: actions[number](), len(actions))
    assert not [each for each in replies if isinstance(each, Exception)]
    return replies


def typed(number):
    return {"df": str(number), "limits": "2"}


def test_submissions_race_each_other_the_due_date_overrides_and_a_regrade(hall):
    teacher, students = Person(hall, hall.room.teacher), [hall.student() for _ in range(4)]
    due_at = now() + timedelta(seconds=3)
    policy = Policy(tries=6, penalty_percent=10, due_at=due_at, closes_at=due_at + timedelta(1))
    homework = hall.publish(policy)
    item = homework.items[0]
    variants = [student.open(hall.path(homework, item)) for student in students]
    givens = dict(hall.rows(select(*t.variant.c["id", "givens"])))
    revision = hall.revise(item.problem, MENDED)
    regrade = partial(teacher.post, f"{hall.path(homework, item)}/regrade/preview", lower=1)
    theirs = f"/courses/{hall.course.id}/students/{students[0].account.id}/sets/{homework.id}"
    while now() < due_at - timedelta(seconds=0.05):
        students[0].get("/healthz")

    staff = [
        partial(regrade, problem=item.problem, revision=revision, reason="A faulty key"),
        *(partial(teacher.post, f"{theirs}/override", points=n, reason="Appeal") for n in (3, 4)),
    ]
    answers = [
        partial(student.submit, id, typed(int(givens[id]["n"]) - less))
        for student, id in zip(students, variants, strict=True)
        for less in (0, 1, 2, 2, 3, 4, 5, 6)
    ]
    replies = at_once(*answers[::2], *staff, *answers[1::2])
    assert sum(reply.status == 303 for reply in replies) == len(staff)
    assert {reply.status for reply in replies} <= {200, 303, 409}
    tries = stored_tries(hall)
    acknowledged = {
        (action.args[0], action.args[1]["df"])
        for reply, action in zip(replies, [*answers[::2], *staff, *answers[1::2]], strict=True)
        if reply.status == 200
    }
    stored = [(id, each.answers["df"]) for id in variants for each in tries[id]]
    assert sorted(stored) == sorted(acknowledged)
    check_against_replay(hall, homework)


def test_answers_that_race_a_hand_in_count_if_they_were_acknowledged(hall):
    exam, accepted = hall.publish(EXAM), {}
    for number in range(1000, 1020):
        student = hall.student()
        saved, sent = hall.seat(student, exam)
        *replies, finished = at_once(
            partial(student.save, saved, typed(number)),
            partial(student.submit, sent, typed(number)),
            partial(student.post, f"{hall.path(exam)}/finish"),
        )
        assert finished.status == 303
        for id, reply in zip((saved, sent), replies, strict=True):
            assert reply.status in (200, 409)
            if reply.status == 200:
                accepted[id] = [typed(number)]

    def check():
        tries = stored_tries(hall)
        assert {id: [each.answers for each in tries[id]] for id in accepted} == accepted

    assert accepted
    eventually(check)
    check_against_replay(hall, exam)


def test_extension_granted_while_a_late_answer_is_marked_lifts_its_penalty(hall, monkeypatch):
    student, until = hall.student(), now() + timedelta(1)
    homework = hall.publish(Policy(due_at=now() + timedelta(hours=1), closes_at=until))
    variant_id = student.open(hall.path(homework, homework.items[0]))
    judge, staff = submissions.judge, hall.room.staff()

    def judge_while_staff_extend(*arguments):
        monkeypatch.undo()
        who = their_student(hall.db, staff, student.account.id)
        grant_extension(hall.db, staff, homework, [who], until, now())
        return judge(*arguments)

    monkeypatch.setattr(submissions, "judge", judge_while_staff_extend)
    submissions.submit(hall.db, student.account, variant_id, typed(1), until - timedelta(hours=1))
    check_against_replay(hall, homework, {student.account.id: until})
