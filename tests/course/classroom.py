"""A course with one published set and one student, and short ways to act in it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from sqlalchemy import func, select, update

from quizapp.course import tables
from quizapp.course.answering.submissions import submit
from quizapp.course.answering.variants import open_item
from quizapp.course.answering.work import own_work
from quizapp.course.people import roster
from quizapp.course.people.accounts import Rank, add_account, newcomer
from quizapp.course.people.courses import create_course
from quizapp.course.people.staff import Right, staff_with
from quizapp.course.problem_sets import editing, sets
from quizapp.course.problem_sets.policy import Policy
from quizapp.course.problem_sets.timings import timing_on

NOW = datetime.now(UTC).replace(second=0, microsecond=0)
DUE = NOW + timedelta(days=7)
LATE = DUE + timedelta(seconds=1)
PASSWORD = "correct horse"


class Classroom:
    def __init__(self, db):
        self.db = db
        self.teacher = self.account("teacher", Rank.INSTRUCTOR)
        self.course = create_course(db, self.teacher, "Inference", "STAT 201", "Europe/Paris", NOW)
        self.set = self.publish("Week 1", {"wald-p-value": 6, "t-test": 10})
        self.student = self.enrol("Ada")

    def account(self, name, rank=Rank.STUDENT, password=None):
        with self.db.write() as connection:
            return add_account(connection, newcomer(name, name, password), rank, NOW)

    def enrol(self, name, student_id="", password=None):
        person = newcomer(name, name, password)
        return roster.join_as_newcomer(self.db, self.course, person, student_id, NOW)

    def hire(self, name, role, *sections):
        account = self.enrol(name)
        self.place(account, *sections, role=role)
        return account

    def place(self, account, *sections, **more):
        theirs = update(tables.membership).filter_by(
            course_id=self.course.id, account_id=account.id
        )
        with self.db.write() as connection:
            connection.execute(theirs.values(sections=sections, **more))

    def staff(self, account=None):
        return staff_with(self.db, account or self.teacher, self.course.id, Right.MARK)

    def draft(self, title, points):
        points = {problem: Decimal(worth) for problem, worth in points.items()}
        return sets.save_set(self.db, self.course, title, Policy(due_at=DUE), points)

    def publish(self, title, points):
        draft = self.draft(title, points)
        sets.publish(self.db, draft, NOW)
        return replace(draft, published=True)

    def edit(self, points=None, **policy):
        points = points or {item.problem: item.points for item in self.set.items}
        policy = replace(self.set.policy, **policy)
        old = sets.get_set(self.db, self.course, self.set.id, drafts=True)
        self.set = editing.edit_set(
            self.db, self.staff(), old, old.title, policy, points, old.category_id, NOW
        )

    def open(self, index=0, student=None, problem_set=None):
        """A student's work on an item; by default Ada's on the Wald test."""
        student, problem_set = student or self.student, problem_set or self.set
        variant_id = open_item(self.db, student, problem_set, problem_set.items[index], NOW)
        return own_work(self.db, student, variant_id)

    def submit(self, answers, at=NOW, index=0, student=None):
        work = self.open(index, student)
        return submit(self.db, student or self.student, work.id, answers, at)

    def timing(self):
        return timing_on(self.db, self.set.id, self.student.id)

    def count(self, table):
        with self.db.read() as connection:
            return connection.scalar(select(func.count()).select_from(table))


def right(work):
    key = work.variant.key_json()
    values = {step.name: key[step.name] for step in work.variant.problem.asked}
    return {
        name: ("yes" if value else "no") if isinstance(value, bool) else f"{value:.8f}"
        for name, value in values.items()
    }


def wrong(number=0):
    """Answers to the Wald test that earn nothing, and differ for each number."""
    return {"w": f"{98765 + number}.43"}


def flipped(answers):
    return {**answers, "reject": "no" if answers["reject"] == "yes" else "yes"}


def race(action, threads=8):
    """Calls action(0), action(1), ... at once, and returns each result or exception."""
    start = threading.Barrier(threads)

    def run(number):
        start.wait()
        return action(number)

    with ThreadPoolExecutor(threads) as pool:
        futures = [pool.submit(run, number) for number in range(threads)]
    return [future.exception() or future.result() for future in futures]
