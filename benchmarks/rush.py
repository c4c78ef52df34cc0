"""A whole class sits one timed exam on the real `quizapp serve`, on SQLite and on PostgreSQL.

`python -m benchmarks.rush --help` shows how to run it smaller.
"""

import argparse
import asyncio
import os
import resource
import time
from collections import defaultdict
from collections.abc import Awaitable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from math import ceil
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

from sqlalchemy import insert, select

from benchmarks.load import Visit, per_second
from benchmarks.pages import mix
from benchmarks.server import Server, running, signed_in
from benchmarks.sitting import RUSH_SECONDS, Answers, Browser, Hall, Unexpected, sign_in, sit
from quizapp.course import tables as t
from quizapp.course.answering.work import any_work
from quizapp.course.database import Database, postgres_url
from quizapp.course.people.accounts import Newcomer, Rank, add_account, hash_password
from quizapp.course.people.courses import Role, create_course
from quizapp.course.points import FULL_SCORE
from quizapp.course.problem_sets.policy import Policy, Reveal
from quizapp.course.problem_sets.sets import publish, save_set
from quizapp.course.site import prepare
from quizapp.engine import bank
from quizapp.engine.marking import mark
from quizapp.engine.simulated import honest
from quizapp.engine.variant import draw
from quizapp.web.app import create_app
from tests.postgres import throw_away_cluster

STUDENTS, SECONDS, SIGN_INS, SIGN_IN_SECONDS = 2000, 295, 400, 60
DATABASES = ("sqlite", "postgresql")
MOST_P99_MS, MOST_MARKING_SECONDS = 500, 120
REMARKED = 1000  # variants whose stored score is worked out again
PASSWORD = "a simulated password"


@dataclass(frozen=True)
class Plan:
    students: int = STUDENTS
    seconds: int = SECONDS
    sign_ins: int = SIGN_INS
    sign_in_seconds: int = SIGN_IN_SECONDS
    verdicts: Reveal = Reveal.AFTER_DUE


@dataclass(frozen=True)
class Exam:
    path: str
    cookies: Mapping[int, str]  # by account
    answers: Mapping[str, Sequence[Answers]]  # to choose from, by title


def run(databases: Sequence[str] = DATABASES, plan: Plan | None = None) -> dict[str, object]:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (most_files, most_files)
    )  # each browser has a socket
    results = {each: _run_on(each, plan or Plan()) for each in databases}
    return {
        "rush_p99_ms": max(each["p99_ms"] for each in results.values()),
        "rush_errors": sum(each["errors"] for each in results.values()),
        "rush": results,
    }


def _run_on(database: str, plan: Plan) -> dict[str, float]:
    print(f"{plan.students} students sit an exam of {plan.seconds} s, on {database}…")
    with ExitStack() as stack:
        folder, url = stack.enter_context(TemporaryDirectory()), None
        if database == "postgresql":
            url = stack.enter_context(throw_away_cluster()).new_database()
            _turn_sync_on(url)
            stack.enter_context(patch.dict(os.environ, QUIZAPP_DATABASE_URL=url))
        site = prepare(Path(folder), url)
        db = stack.enter_context(closing(Database(site.url)))
        exam = _set_exam(db, site.secret, plan)
        server = stack.enter_context(running("quizapp", "serve", "--data", folder, "--port", "0"))
        per_second(server.port, [Visit("", "/healthz", b"ok")] * 100)  # both workers are up

        hall, cpu_before = Hall(server.port, plan.seconds), time.process_time()
        memory = asyncio.run(_hold(hall, server, exam, plan))
        generator = (time.process_time() - cpu_before) / (hall.now() + RUSH_SECONDS)
        cpu_ms = server.cpu_seconds() / hall.requests * 1000
        marking = _await_marks(db, hall)
        _check_marks(db, hall)
        results = {
            "p99_ms": _tabulate(hall),
            "errors": hall.errors.total(),
            "requests": hall.requests,
            "cpu_ms": cpu_ms,
            "marking_seconds": marking,
            "memory_mib": max(memory, server.memory_mib()),
            "generator_busy": generator,
        }
    for error, count in hall.errors.most_common():
        print(f"{count} × {error}")
    print(
        "Worst phase's 99th percentile: {p99_ms:.0f} ms, target {0}. {errors} errors in {requests} "
        "requests, of {cpu_ms:.2f} ms of CPU each.\nMarks followed within {marking_seconds:.0f} s, "
        "target {1}. Most memory: {memory_mib:.0f} MiB. The generator was busy "
        "{generator_busy:.0%} of the time".format(MOST_P99_MS, MOST_MARKING_SECONDS, **results)
    )
    return results


def _turn_sync_on(url: str) -> None:
    """The tests' cluster has it off. Every other setting is PostgreSQL's default."""
    with closing(Database(postgres_url(url))) as db, db.read() as connection:
        connection.exec_driver_sql("ALTER SYSTEM SET fsync = on")
        connection.exec_driver_sql("SELECT pg_reload_conf()")


def _set_exam(db: Database, secret: str, plan: Plan) -> Exam:
    now, password_hash = datetime.now(UTC), hash_password(PASSWORD)
    with db.write() as connection:
        teacher, *students = (
            add_account(connection, Newcomer(f"Simulated {n}", f"s{n}", password_hash), rank, now)
            for n, rank in enumerate(
                [Rank.ADMINISTRATOR] + [Rank.STUDENT] * (plan.students + plan.sign_ins)
            )
        )
    course = create_course(db, teacher, "Simulated", "SIM", "UTC", now)
    place = {"course_id": course.id, "role": Role.STUDENT, "student_id": "", "joined_at": now}
    with db.write() as connection:
        connection.execute(insert(t.membership), [{"account_id": s.id, **place} for s in students])

    minutes, due_at = ceil((plan.seconds + 5) / 60), now + timedelta(hours=2)
    policy = Policy(tries=1, due_at=due_at, minutes=minutes, verdicts=plan.verdicts, shuffle=True)
    exam = save_set(db, course, "Exam", policy, dict.fromkeys(mix()[::2], Decimal(10)))
    publish(db, exam, now)
    app = create_app(db, secret)
    return Exam(
        f"/courses/{course.id}/sets/{exam.id}",
        {each.id: signed_in(app, each)[0] for each in students[plan.sign_ins :]},
        {item.title: _answers_to(item.problem) for item in exam.items},
    )


def _answers_to(problem_id: str) -> list[Answers]:
    """Right for some variant, and readable on others, so that the generator solves nothing."""
    variants = [draw(bank.load(problem_id), seed) for seed in range(40)]
    answers = (honest(each, Random(1)) for each in variants[:10])
    return [each for each in answers if not any(mark(v, each).unreadable for v in variants)]


async def _hold(hall: Hall, server: Server, exam: Exam, plan: Plan) -> float:
    """Runs every browser, and gives the most memory that the server was seen to use."""

    async def counting_errors(browser: Browser, doing: Awaitable[None]) -> None:
        with closing(browser):
            try:
                await doing
            except (Unexpected, OSError, EOFError) as error:
                hall.errors[repr(error)] += 1

    tasks, rng = [], Random(1)
    for account_id, cookie in exam.cookies.items():
        browser = Browser(hall, cookie)
        tasks.append(counting_errors(browser, sit(browser, account_id, exam.path, exam.answers)))
    for number in range(1, plan.sign_ins + 1):
        browser, at = Browser(hall), (hall.seconds + plan.sign_in_seconds * rng.uniform(-1, 1)) / 2
        tasks.append(counting_errors(browser, sign_in(browser, f"s{number}", PASSWORD, at)))

    everybody, memory = asyncio.gather(*tasks), 0.0
    while not everybody.done():
        await asyncio.wait([everybody], timeout=10)
        memory = max(memory, await asyncio.to_thread(server.memory_mib))
    everybody.result()
    return memory


def _await_marks(db: Database, hall: Hall) -> float:
    """The longest that anybody's marks followed their hand-in, to within a second or two."""
    unmarked = select(t.variant.c.account_id).where(t.variant.c.tries_used == 0).distinct()
    waiting, longest = dict(hall.handed_in), 0.0
    while waiting and longest <= MOST_MARKING_SECONDS:
        with db.read() as connection:
            still = set(connection.scalars(unmarked))
        longest = max(longest, hall.now() - min(waiting.values()))
        waiting = {account: at for account, at in waiting.items() if account in still}
        time.sleep(1)
    if waiting:
        hall.errors["marks did not follow in time"] += len(waiting)
    return longest


def _check_marks(db: Database, hall: Hall) -> None:
    """Every variant has one submission, of the last answers sent, whose score is what counts."""
    counted = (
        select(t.variant.c.id, t.submission.c.answers, t.grade.c.score, t.standing.c.score)
        .select_from(t.variant.join(t.submission).join(t.grade))
        .join(t.standing, t.standing.c.attempt_id == t.variant.c.attempt_id)
        .where(t.standing.c.item_id == t.variant.c.item_id)
    )
    stored = defaultdict(list)
    with db.read() as connection:
        for id, answers, score, standing in connection.execute(counted):
            stored[id].append(({k: v for k, v in answers.items() if v}, score, standing))
    remarked = set(Random(1).sample([*hall.sent], min(REMARKED, len(hall.sent))))
    for id, sent in hall.sent.items():
        score = stored[id][0][1] if stored[id] else None
        if id in remarked:
            score = round(mark(any_work(db, id).variant, sent).score * FULL_SCORE)
        if stored[id] != [({k: v for k, v in sent.items() if v}, score, score)]:
            hall.errors["answers were not marked once, as sent"] += 1


def _tabulate(hall: Hall) -> float:
    """Gives the worst phase's 99th percentile, so that a long calm middle hides no rush."""
    by_phase: dict[tuple[str, str], list[float]] = defaultdict(list)
    for (phase, action), waits in hall.waits.items():
        if action != "sign in":  # which is meant to be slow, and must only stall nobody else
            by_phase[phase, "ALL"] += waits
    print(f"{'Milliseconds':24}{'clicks':>8}{'median':>8}{'99th':>8}{'most':>8}")
    for (phase, action), waits in sorted((hall.waits | by_phase).items()):
        figures = "".join(f"{_percentile(waits, each):8.0f}" for each in (50, 99, 100))
        print(f"{phase:10}{action:14}{len(waits):8}{figures}")
    return max(_percentile(waits, 99) for waits in by_phase.values())


def _percentile(seconds: Sequence[float], percent: int) -> float:
    return 1000 * sorted(seconds)[ceil(len(seconds) * percent / 100) - 1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES)
    for name, usual in vars(Plan()).items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(usual), default=usual)
    options = vars(parser.parse_args())
    chosen = options.pop("database")
    run([chosen] if chosen else DATABASES, Plan(**options))
