"""A course with a simulated class, whose answers go through the real submitting and marking."""

import random
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal

from quizapp.course.answering import attempts
from quizapp.course.answering.submissions import submit
from quizapp.course.answering.variants import new_practice, open_item
from quizapp.course.answering.work import own_work
from quizapp.course.database import Database
from quizapp.course.grades.categories import save_category
from quizapp.course.grades.flags import raise_flag
from quizapp.course.grades.overrides import override
from quizapp.course.people.accounts import Account, Rank, add_account, newcomer
from quizapp.course.people.courses import create_course
from quizapp.course.people.enrolment import Entry, import_roster, plan_import
from quizapp.course.people.invitations import accept_as_newcomer, invite_waiting
from quizapp.course.people.links import find_link
from quizapp.course.people.staff import Right, Staff, staff_with, their_student
from quizapp.course.practice.guiding import next_practice
from quizapp.course.practice.habits import usual_mistakes
from quizapp.course.problem_sets.extensions import due_plus, grant_extension
from quizapp.course.problem_sets.policy import PRESETS, Policy, Reveal
from quizapp.course.problem_sets.sets import ProblemSet, publish, save_set
from quizapp.engine.simulated import careless, honest, mistaken

CLASS_SIZE = 30

_FIRST_NAMES = ("Amara", "Bo", "Chloé", "Dev", "Elif", "Farid", "Grace", "Hiro", "Inés", "Jonas")
_LAST_NAMES = ("Okafor", "Lindqvist", "Muñoz", "Patel", "Nguyen", "Walsh", "Haddad")
_SECTIONS = ("Lab A", "Lab B")


@dataclass(frozen=True)
class SignIn:
    username: str
    password: str


def build_demo(db: Database, now: datetime) -> tuple[SignIn, SignIn]:
    """Fills an empty database, and returns the instructor's and one student's sign-ins."""
    rng = random.Random()
    start = now - timedelta(days=12)
    teacher, learner = (SignIn(name, secrets.token_hex(5)) for name in ("instructor", "student"))
    staff = _found_course(db, teacher, start)
    visitor, *others = _enrol(db, staff, learner, start)
    estimation, testing, quiz = _assign(db, staff, start, now)
    skills = {student: rng.uniform(0.2, 0.9) for student in others}

    _practise(db, visitor, 0.55, 20, _day(now, -6), rng)
    _form_a_habit(db, visitor, _day(now, -1))
    for keen in rng.sample(others, 20):
        _practise(db, keen, skills[keen], rng.randint(4, 20), _day(now, -6), rng)

    def simulate(problem_set: ProblemSet, workers: Mapping[Account, float], by: datetime) -> None:
        for student, skill in workers.items():
            at = by - timedelta(hours=rng.uniform(3, 20))
            _work_through(db, student, problem_set, skill, at, rng)

    def some(count: int) -> dict[Account, float]:
        return dict(rng.sample(list(skills.items()), count))

    extended, on_paper, late, flagger, *rest = rng.sample(others, len(others))
    punctual = {visitor: 0.3} | {each: skills[each] for each in (flagger, *rest)}
    simulate(estimation, punctual, _day(now, -5))
    simulate(estimation, {late: 0.9}, _day(now, -4))
    simulate(testing, some(14), now)  # the open sets are left for the visitor to answer
    simulate(quiz, some(12), now)

    until = due_plus(testing, 4, staff.course.zone)
    grant_extension(db, staff, testing, [their_student(db, staff, extended.id)], until, now)
    student = their_student(db, staff, on_paper.id)
    override(db, staff, student, estimation, None, "24", "Handed in on paper", now)
    flagged = own_work(db, flagger, open_item(db, flagger, estimation, estimation.items[0], now))
    raise_flag(db, flagged, "Should the variance here be divided by n, or by n − 1?", now)
    return teacher, learner


def _found_course(db: Database, teacher: SignIn, now: datetime) -> Staff:
    person = newcomer("Demo Instructor", teacher.username, teacher.password)
    with db.write() as connection:
        instructor = add_account(connection, person, Rank.ADMINISTRATOR, now)
    title = "Statistical Inference (simulated class)"
    course = create_course(db, instructor, title, "DEMO", "UTC", now)
    return staff_with(db, instructor, course.id, Right.MANAGE)


def _enrol(db: Database, staff: Staff, learner: SignIn, now: datetime) -> list[Account]:
    """Imports a roster, and has everybody accept their invitation. The visitor comes first."""
    people = {"004200": newcomer("Demo Student", learner.username, learner.password)}
    for n in range(1, CLASS_SIZE):
        name = f"{_FIRST_NAMES[n % len(_FIRST_NAMES)]} {_LAST_NAMES[n % len(_LAST_NAMES)]}"
        people[f"{4200 + n:06}"] = newcomer(name, f"simulated{n:02}", None)
    entries = [
        Entry(
            row,
            person.name,
            given_name=person.name.split()[0],
            surname=person.name.split()[1],
            student_id=student_id,
            email=f"{person.username}@example.edu",
            login=person.username,
            sections=(_SECTIONS[row % len(_SECTIONS)],),
        )
        for row, (student_id, person) in enumerate(people.items(), 2)
    ]
    import_roster(db, staff, entries, plan_import(db, staff, entries).fingerprint, now)
    tokens = {student.student_id: token for student, token in invite_waiting(db, staff, now)}
    return [
        accept_as_newcomer(db, find_link(db, tokens[student_id], now), person)
        for student_id, person in people.items()
    ]


def _assign(db: Database, staff: Staff, start: datetime, now: datetime) -> list[ProblemSet]:
    """A homework that has closed, one that is open, and an open quiz; and a topic to master."""
    homework = save_category(db, staff, "Homework", "60", "0", start)
    quizzes = save_category(db, staff, "Quizzes", "40", "0", start)
    closed = Policy(due_at=_day(now, -5), closes_at=_day(now, -3))
    current = Policy(due_at=_day(now, 4), closes_at=_day(now, 6), hints=True)
    timed = replace(PRESETS["quiz"], due_at=_day(now, 7))
    made = []
    for title, category, policy, problems in (
        ("Estimation", homework, closed, ("normal-mle", "derive-mle", "t-interval")),
        ("Testing", homework, current, ("t-test", "p-value-meaning", "read-log-likelihood")),
        ("Quiz 1", quizzes, timed, ("bernoulli-se", "wald-p-value")),
    ):
        points = dict.fromkeys(problems, Decimal(10))
        made.append(save_set(db, staff.course, title, policy, points, category.id))
        publish(db, made[-1], start, staff)
    mastery = Policy(due_at=_day(now, 9), solutions=Reveal.NEVER, mastery_percent=100)
    topic = {"topic:likelihood": Decimal(10)}
    publish(db, save_set(db, staff.course, "Master likelihood", mastery, topic, homework.id), start)
    return made


def _day(now: datetime, days: int) -> datetime:
    return (now + timedelta(days=days)).replace(hour=17, minute=0, second=0, microsecond=0)


def _work_through(
    db: Database,
    student: Account,
    problem_set: ProblemSet,
    skill: float,
    at: datetime,
    rng: random.Random,
) -> None:
    attempts.start(db, student, problem_set, "", at)
    for item in problem_set.items:
        work = own_work(db, student, open_item(db, student, problem_set, item, at))
        for _ in range(rng.randint(1, 2)):
            at += timedelta(minutes=rng.uniform(2, 7))
            answer = honest if rng.random() < skill else rng.choice((mistaken, mistaken, careless))
            if submit(db, student, work.id, answer(work.variant, rng), at).work.closed(at):
                break
    if problem_set.policy.minutes:
        attempts.finish(db, student, problem_set, at)


def _practise(
    db: Database, student: Account, skill: float, count: int, at: datetime, rng: random.Random
) -> None:
    """Guided, over four days."""
    for _ in range(count):
        at += timedelta(days=4) / count
        work = own_work(db, student, next_practice(db, student, (), at))
        if rng.random() < (1 + skill) / 2:
            answers = honest(work.variant, rng)
        else:  # with their own seed, they tend to repeat themselves
            answers = mistaken(work.variant, random.Random(student.id))
        submit(db, student, work.id, answers, at)


def _form_a_habit(db: Database, student: Account, at: datetime) -> None:
    while not usual_mistakes(db, student.id, at):
        at += timedelta(minutes=5)
        work = own_work(db, student, new_practice(db, student, "bernoulli-likelihood", at))
        submit(db, student, work.id, mistaken(work.variant, random.Random(student.id)), at)
