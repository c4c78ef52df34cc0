"""A course with a simulated class, whose answers go through the real submitting and marking."""

import random
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from quizapp.course.accounts import Account, Rank, add_account, newcomer
from quizapp.course.courses import Course, create_course
from quizapp.course.database import Database
from quizapp.course.policy import Policy
from quizapp.course.roster import join_as_newcomer
from quizapp.course.sets import ProblemSet, publish, save_set
from quizapp.course.submissions import submit
from quizapp.course.variants import open_item
from quizapp.course.work import own_work
from quizapp.engine.simulated import careless, honest, mistaken

CLASS_SIZE = 30

# Title, days from now until it is due, problems, and the share of the class that has begun.
_SETS = (
    ("Estimation", -5, ("normal-mle", "bernoulli-se"), 0.95),
    ("Testing", 4, ("z-cutoff", "wald-p-value", "t-test"), 0.75),
)
_FIRST_NAMES = ("Amara", "Bo", "Chloé", "Dev", "Elif", "Farid", "Grace", "Hiro", "Inés", "Jonas")
_LAST_NAMES = ("Okafor", "Lindqvist", "Muñoz", "Patel", "Nguyen", "Walsh", "Haddad")


@dataclass(frozen=True)
class SignIn:
    username: str
    password: str


def build_demo(db: Database, now: datetime) -> tuple[SignIn, SignIn]:
    """Fills an empty database, and returns the instructor's and one student's sign-ins."""
    rng = random.Random()
    start = now - timedelta(days=12)
    teacher, learner = (SignIn(name, secrets.token_hex(5)) for name in ("instructor", "student"))

    person = newcomer("Demo Instructor", teacher.username, teacher.password)
    with db.write() as connection:
        instructor = add_account(connection, person, Rank.ADMINISTRATOR, start)
    title = "Statistical Inference (simulated class)"
    course = create_course(db, instructor, title, "DEMO", "UTC", start)

    person = newcomer("Demo Student", learner.username, learner.password)
    visitor = join_as_newcomer(db, course, person, "004200", start)
    skills = {_enrol(db, course, n, start): rng.uniform(0.2, 0.9) for n in range(1, CLASS_SIZE)}

    for title, days, problems, begun in _SETS:
        due = (now + timedelta(days=days)).replace(hour=17, minute=0, second=0, microsecond=0)
        points = dict.fromkeys(problems, Decimal(10))
        problem_set = save_set(db, course, title, Policy(due_at=due), points)
        publish(db, problem_set, start)
        workers = dict(rng.sample(list(skills.items()), round(begun * len(skills))))
        if due < now:  # the open set is left for the visitor to answer
            workers[visitor] = 0.3
        for student, skill in workers.items():
            at = min(due, now) - timedelta(hours=rng.uniform(3, 96))
            _work_through(db, student, problem_set, skill, at, rng)
    return teacher, learner


def _enrol(db: Database, course: Course, number: int, now: datetime) -> Account:
    name = f"{_FIRST_NAMES[number % len(_FIRST_NAMES)]} {_LAST_NAMES[number % len(_LAST_NAMES)]}"
    person = newcomer(name, f"simulated{number:02}", None)
    return join_as_newcomer(db, course, person, f"{4200 + number:06}", now)


def _work_through(
    db: Database,
    student: Account,
    problem_set: ProblemSet,
    skill: float,
    at: datetime,
    rng: random.Random,
) -> None:
    for item in problem_set.items:
        work = own_work(db, student, open_item(db, student, problem_set, item, at))
        for _ in range(rng.randint(1, problem_set.policy.tries)):
            at += timedelta(minutes=rng.uniform(3, 15))
            answer = honest if rng.random() < skill else rng.choice((mistaken, mistaken, careless))
            if submit(db, student, work.id, answer(work.variant, rng), at).work.closed(at):
                break
