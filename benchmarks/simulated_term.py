"""Fills a database with a term's work: a few simulated students' real tries, copied to the rest."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import cycle, islice
from random import Random

from sqlalchemy import Column, ColumnElement, Table, func, insert, select, true

from quizapp.course import tables as t
from quizapp.course.answering import attempts
from quizapp.course.answering.submissions import submit
from quizapp.course.answering.variants import open_item
from quizapp.course.answering.work import own_work
from quizapp.course.database import Database
from quizapp.course.grades import categories, flags, overrides
from quizapp.course.people import roster
from quizapp.course.people.accounts import Account, Rank, add_account, newcomer
from quizapp.course.people.courses import Role, create_course
from quizapp.course.people.staff import Right, Staff, staff_with
from quizapp.course.problem_sets import extensions, sets
from quizapp.course.problem_sets.policy import Policy
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.course.problems import library
from quizapp.engine import bank
from quizapp.engine.marking import mark
from quizapp.engine.simulated import careless, honest, mistaken

STUDENTS, SETS, ITEMS, TRIES = 1000, 30, 5, 2
ORIGINALS = 10  # the students whose answers are really submitted and marked
SECTIONS = 6

# Each table's first column is its own id, or that of an earlier table.
_WORK = (t.attempt, t.standing, t.variant, t.submission, t.grade, t.mistake_made)
_KEY = 'formula = "2 * t_sf(abs(t), n - 1)"'
_FAULTY_KEY = 'formula = "2 * t_sf(abs(t), n - 3)"'
_WRITTEN = """
[steps.meaning]
ask = "What does the p-value mean?"
kind = "written"
why = "It is the probability, under the null hypothesis, of a statistic at least this extreme."
"""


@dataclass(frozen=True)
class Term:
    staff: Staff
    assistant: Account
    students: Sequence[Account]
    last_set: ProblemSet  # a timed one
    faulty: Item  # in the last set; a mended revision is waiting
    written: Item  # in the last set; nobody has marked it


def simulate(db: Database, now: datetime, students: int = STUDENTS, past_sets: int = SETS) -> Term:
    """`students` is a multiple of `ORIGINALS`."""
    rng, start = Random(1), now - timedelta(days=3 * past_sets + 5)
    with db.write() as connection:
        person = newcomer("Teacher", "teacher", None)
        teacher = add_account(connection, person, Rank.ADMINISTRATOR, start)
    course = create_course(db, teacher, "Simulated", "SIM", "UTC", start)
    staff = staff_with(db, teacher, course.id, Right.MANAGE)
    accounts = _enrol(db, staff, students, start)
    homework = categories.save_category(db, staff, "Homework", "60", "2", start)
    quizzes = categories.save_category(db, staff, "Quizzes", "40", "0", start)

    t_test = bank.entries()["t-test"].source
    assert _KEY in t_test
    with db.write() as connection:
        faulty, written = (library.add_problem(connection, course) for _ in range(2))
    _revise(db, staff, faulty, 1, t_test.replace(_KEY, _FAULTY_KEY), start)
    _revise(db, staff, written, 1, t_test + _WRITTEN, start)
    problems = [*islice(cycle(bank.entries()), past_sets * ITEMS - 2)]
    problems += map(library.key_of, (faulty, written))

    for number in range(past_sets):
        at, is_quiz = start + timedelta(days=3 * number), number % 5 == 4
        policy = Policy(due_at=at + timedelta(days=2), minutes=60 if is_quiz else None)
        points = dict.fromkeys(problems[number * ITEMS :][:ITEMS], Decimal(10))
        category = quizzes if is_quiz else homework
        draft = sets.save_set(db, course, f"Set {number + 1}", policy, points, category.id)
        sets.publish(db, draft, at)
        problem_set = sets.get_set(db, course, draft.id, drafts=False)

        with originals(db, accounts) as few:
            for student in few:
                _work_through(db, student, problem_set, at, rng)
        _make_exceptions(db, staff, problem_set, rng.sample(accounts, 4), at)

    _revise(db, staff, faulty, 2, t_test, now)
    return Term(staff, _hire(db, staff, now), accounts, problem_set, *problem_set.items[-2:])


@contextmanager
def originals(db: Database, accounts: Sequence[Account], *also: Table) -> Iterator[list[Account]]:
    """The students whose work in the block is then copied to the rest, with all rows of `also`."""
    before = _last_ids(db) | {t.account: 0}
    yield list(accounts[:ORIGINALS])
    _copy_work(db, (*_WORK, *also), before, accounts)


def _enrol(db: Database, staff: Staff, students: int, now: datetime) -> list[Account]:
    with db.write() as connection:
        people = (newcomer(f"Simulated {n}", f"simulated{n}", None) for n in range(students))
        accounts = [add_account(connection, person, Rank.STUDENT, now) for person in people]
        places = [
            {
                "course_id": staff.course.id,
                "account_id": account.id,
                "role": Role.STUDENT,
                "student_id": f"{number:07}",
                "login": account.username,
                "email": f"{account.username}@example.edu",
                "sections": [f"S{number % SECTIONS + 1}"],
                "rostered": True,
                "joined_at": now,
            }
            for number, account in enumerate(accounts)
        ]
        connection.execute(insert(t.membership), places)
    return accounts


def _hire(db: Database, staff: Staff, now: datetime) -> Account:
    post = {
        "course_id": staff.course.id,
        "role": Role.ASSISTANT,
        "student_id": "",
        "joined_at": now,
    }
    with db.write() as connection:
        account = add_account(connection, newcomer("Assistant", "ta", None), Rank.STUDENT, now)
        connection.execute(insert(t.membership).values(account_id=account.id, **post))
    return account


def _revise(db: Database, staff: Staff, own_id: int, number: int, text: str, at: datetime) -> None:
    saving = library.Saving(number, f"Own {own_id}", text, None, "", 1, staff.account.id, at)
    with db.write() as connection:
        library.add_revision(connection, own_id, saving)


def _work_through(
    db: Database, student: Account, problem_set: ProblemSet, at: datetime, rng: Random
) -> None:
    """Every item gets a faulty try, and then another that is more often right."""
    attempts.start(db, student, problem_set, "", at)
    for item in problem_set.items:
        work = own_work(db, student, open_item(db, student, problem_set, item, at))
        for _ in range(100):  # a try may repeat the last, or be unreadable
            is_last = len(work.tries) == TRIES - 1
            answer = rng.choice([mistaken, mistaken, careless] + [honest] * 5 * is_last)
            answers = answer(work.variant, rng)
            if is_last or mark(work.variant, answers).score < 1:
                work = submit(db, student, work.id, answers, at).work
            if len(work.tries) == TRIES:
                break
        else:
            raise RuntimeError(f"no {TRIES} tries were counted on {item.problem}")
    if problem_set.policy.minutes:
        attempts.finish(db, student, problem_set, at)


def _last_ids(db: Database) -> dict[Table, int]:
    with db.read() as connection:
        numbered = (table for table in _WORK if "id" in table.c)
        return {each: connection.scalar(select(func.max(each.c.id))) or 0 for each in numbered}


def _copy_work(
    db: Database, tables: Sequence[Table], before: Mapping[Table, int], accounts: Sequence[Account]
) -> None:
    """Repeats the rows added since `before` for each further group of students, under new ids."""
    strides = {table: last - before[table] for table, last in _last_ids(db).items()}
    strides[t.account] = ORIGINALS
    first = accounts[0].id
    copy = t.account.c.id - first  # the accounts' ids are consecutive, so they serve to count
    wanted = t.account.c.id.between(first + 1, first + len(accounts) // ORIGINALS - 1)

    def owner(column: Column[int]) -> Table:
        return next((key.column.table for key in column.foreign_keys), column.table)

    def shifted(column: Column[int]) -> ColumnElement[int]:
        is_id = (column.name == "id" or column.foreign_keys) and owner(column) in strides
        return column + copy * strides[owner(column)] if is_id else column

    with db.write() as connection:
        for table in tables:
            rows = (
                select(*map(shifted, table.c))
                .join_from(t.account, table, true())
                .where(wanted, table.c[0] > before[owner(table.c[0])])
            )
            connection.execute(insert(table).from_select(table.c.keys(), rows))


def _make_exceptions(
    db: Database, staff: Staff, problem_set: ProblemSet, accounts: Sequence[Account], at: datetime
) -> None:
    """One override, excusal, extension and flag."""
    one, two, three = (roster.get_student(db, staff.course, each.id) for each in accounts[:3])
    overrides.override(db, staff, one, problem_set, None, "40", "Worked on paper", at)
    overrides.excuse(db, staff, two, problem_set, "Ill", at)
    extensions.grant_extension(db, staff, problem_set, [three], at + timedelta(days=3), at)
    variant_id = open_item(db, accounts[3], problem_set, problem_set.items[0], at)
    flags.raise_flag(db, own_work(db, accounts[3], variant_id), "Is the key right?", at)
