"""Times every page and command in a course at the end of its term, at two sizes.

Run alone, it can keep its sites and time a few things: python -m benchmarks.term --help
"""

import os
import re
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import click
from bs4 import BeautifulSoup
from flask import Flask
from sqlalchemy import Table, func, select

from benchmarks.server import Server, running, signed_in
from benchmarks.simulated_term import SECTIONS
from benchmarks.term_site import Arguments, built
from quizapp.cli.grades import FORMATS
from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.people.accounts import account_from, account_named
from quizapp.course.site import prepare
from quizapp.exchange.formats import LMS_FORMATS
from quizapp.exchange.submission_tables import TABLES
from quizapp.web.app import create_app

SIZES = (400, 4000)  # students
ROSTER_ROWS = 5000
PAGE_RUNS = 6

# Each is an endpoint or a whole blueprint. Every other GET route is timed as a staff page.
_FOR_STUDENTS = {"attempts", "calculator", "flags.raise_flag", "labs", "lessons", "practice"}
_FOR_STUDENTS |= {"progress", "work"}
_FOR_BOTH = {"courses.home", "courses.show", "sets.show"}
_ON_PAPER = {"papers", "scripts"}
_TIMED_APART = {"exports.download", "regrade.preview"}
# These need a one-time link, another system or an open problem, and read nothing of the class.
_LEFT_OUT = {"assets", "links", "lms_roster", "lti", "lti_arrival", "sign_on"}
_LEFT_OUT |= {"work.example"}


@dataclass(frozen=True)
class Job:
    name: str
    action: Callable[[], object]
    runs: int = 1


@dataclass(frozen=True)
class Timing:
    cpu_ms: float  # of the server or the command: the mean of its runs, after the first if any
    ms: float  # by the clock: the median
    first_ms: float  # with empty caches


@dataclass(frozen=True)
class Visitor:
    """At a browser, with every response checked."""

    app: Flask
    port: int
    arguments: Arguments
    cookie: str
    csrf: Mapping[str, str]

    def send(
        self,
        endpoint: str,
        form: Mapping[str, str] | None = None,
        kind: str = "online",
        **query: object,
    ) -> bytes:
        needed = min((rule.arguments for rule in self.app.url_map.iter_rules(endpoint)), key=len)
        values = {**{name: self.arguments[kind][name] for name in needed}, **query}
        path = self.app.url_map.bind("").build(endpoint, values)
        headers = {"Cookie": self.cookie, "Content-Type": "application/x-www-form-urlencoded"}
        body = urlencode({**form, **self.csrf}) if form else None
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=300)) as connection:
            connection.request("POST" if form else "GET", path, body, headers)
            response = connection.getresponse()
            is_sent_away = response.getheader("Location", "").startswith("/sign-in")
            if response.status not in (200, 303) or is_sent_away:
                raise RuntimeError(f"{path} answered {response.status}")
            return response.read()


def run(
    sizes: Sequence[int] = SIZES, keep: Path | None = None, only: str = ""
) -> dict[int, dict[str, Timing]]:
    results = {}
    for students in sizes:
        with TemporaryDirectory() as name:
            folder = Path(name) / "site"
            arguments = built(keep / str(students) if keep else folder, students)
            if keep:  # a regrade and an import can be made only once
                shutil.copytree(keep / str(students), folder)
            results[students] = dict(_timings(folder, arguments, students, only))
    return results


def _timings(
    folder: Path, arguments: Arguments, students: int, only: str
) -> Iterator[tuple[str, Timing]]:
    site, serve = prepare(folder), ("serve", "--data", str(folder), "--port", "0", "--workers", "1")
    with closing(Database(site.url)) as db, running("quizapp", *serve) as server:
        app = create_app(db, site.secret)
        with db.read() as connection:
            theirs = select(t.account).filter_by(id=arguments["online"]["account_id"])
            accounts = account_named(db, "teacher"), account_from(connection.execute(theirs).one())
        teacher, student = (
            Visitor(app, server.port, arguments, *signed_in(app, each)) for each in accounts
        )
        title = f"{students} students, {_count(db, t.submission)} submissions"
        print(f"{title:44}{'CPU ms':>8}{'clock':>8}{'first':>8}")
        for job in (
            *_pages(teacher, student),
            *_exports(teacher, folder),
            *_commands(folder),
            *_regrade(teacher, db),
            *_roster(teacher, db, folder, students),
        ):
            if re.search(only, job.name):
                each = _time(job, server)
                print(f"{job.name:44}{each.cpu_ms:8.0f}{each.ms:8.0f}{each.first_ms:8.0f}")
                yield job.name, each


def _pages(teacher: Visitor, student: Visitor) -> Iterator[Job]:
    def page(who: Visitor, endpoint: str, kind: str, **query: str) -> Job:
        words = ["student" if who is student else "staff", endpoint, *query.values()]
        name = " ".join(words if kind == "online" else [*words, f"({kind})"])
        return Job(name, partial(who.send, endpoint, None, kind, **query), PAGE_RUNS)

    rules = teacher.app.url_map.iter_rules()
    for endpoint in sorted({rule.endpoint for rule in rules if "GET" in (rule.methods or ())}):
        names = {endpoint, endpoint.partition(".")[0]}
        if names & (_LEFT_OUT | _TIMED_APART):
            continue
        if names & (_FOR_STUDENTS | _FOR_BOTH):
            yield page(student, endpoint, "online")
        if not names & _FOR_STUDENTS:
            yield page(teacher, endpoint, "paper" if names & _ON_PAPER else "online")
    for kind in ("mastery", "paper"):
        yield from (page(who, "sets.show", kind) for who in (student, teacher))
    for format in LMS_FORMATS:
        yield page(teacher, "exports.choose", "online", format=format)


def _exports(teacher: Visitor, folder: Path) -> Iterator[Job]:
    for kind in FORMATS:
        runs = 1 if kind in TABLES else 2
        download = partial(teacher.send, "exports.download", format=kind)
        yield Job(f"export {kind}, page", download, runs)
        command = partial(_command, "grades", "SIM", "--data", str(folder), "--format", kind)
        yield Job(f"export {kind}, command", command)


def _commands(folder: Path) -> Iterator[Job]:
    data, beside = ("--data", str(folder)), folder.parent
    backup, restored = str(beside / "site.backup"), ("--data", str(beside / "restored"))
    for arguments in (
        ["--help"],
        ["problems"],
        ["solve", "t-test"],
        ["mark", "t-test"],
        ["check", "t-test"],
        ["pack", "t-test", "-o", str(beside / "questions.xml")],
        ["reset-password", "simulated0", *data],
        ["backup", backup, *data],
        ["restore", backup, *restored],
        ["export-student", "simulated0", *data],
        ["erase-student", "simulated0", "--confirm", "simulated0", *restored],
    ):
        yield Job(f"command {arguments[0]}", partial(_command, *arguments))


def _regrade(teacher: Visitor, db: Database) -> Iterator[Job]:
    """Marks may fall, so that every changed grade is written."""
    send = partial(teacher.send, "regrade.preview", kind="faulty")
    problem, shown = teacher.arguments["faulty"]["own_key"], []
    yield Job("regrade, preview", lambda: shown.append(send(problem=problem)))

    def apply() -> None:
        before = _count(db, t.grade)
        send(_hidden_fields(shown[0]) | {"reason": "The key had the wrong df", "lower": "yes"})
        assert _count(db, t.grade) > before

    yield Job("regrade, apply", apply)


def _roster(teacher: Visitor, db: Database, folder: Path, students: int) -> Iterator[Job]:
    """It holds the whole class, and newcomers for the rest."""
    total = max(ROSTER_ROWS, students)
    rows = (
        f"Simulated {n},{n:07},simulated{n}@example.edu,S{n % SECTIONS + 1}" for n in range(total)
    )
    text, file = "\n".join(["Name,Student ID,Email,Section", *rows]), folder / "roster.csv"
    file.write_text(text, encoding="utf-8")
    yield Job("roster, command", partial(_command, "roster", str(file)))

    shown: list[bytes] = []
    preview = partial(teacher.send, "roster_import.preview", {"text": text})
    yield Job("roster, preview", lambda: shown.append(preview()), runs=2)

    def apply() -> None:
        before = _count(db, t.membership)
        teacher.send("roster_import.confirm", _hidden_fields(shown[0]))
        assert _count(db, t.membership) == before + total - students

    yield Job("roster, apply", apply)


def _time(job: Job, server: Server) -> Timing:
    def spent() -> float:
        commands = resource.getrusage(resource.RUSAGE_CHILDREN)
        return server.cpu_seconds() + commands.ru_utime + commands.ru_stime

    cpu, clock = [], []
    for _ in range(job.runs):
        before, start = spent(), time.perf_counter()
        job.action()
        clock.append(1000 * (time.perf_counter() - start))
        cpu.append(1000 * (spent() - before))
    return Timing(mean(cpu[1:] or cpu), median(clock), clock[0])


def _hidden_fields(html: bytes) -> dict[str, str]:
    fields = BeautifulSoup(html, "html.parser").select("main input[type=hidden]")
    return {str(field["name"]): str(field["value"]) for field in fields}


def _command(*arguments: str) -> None:
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-m", "quizapp", *arguments]
    ended = subprocess.run(command, stdin=quiet, stdout=quiet, stderr=subprocess.PIPE)
    if ended.returncode:
        raise RuntimeError(f"{arguments[0]} failed: {ended.stderr.decode()}")


def _count(db: Database, table: Table) -> int:
    with db.read() as connection:
        return connection.execute(select(func.count()).select_from(table)).scalar_one()


@click.command()
@click.argument("sizes", nargs=-1, type=int)
@click.option("--keep", type=Path, help="A folder in which to build each site only once.")
@click.option("--only", default="", help="A regular expression for the names of what to time.")
def main(sizes: Sequence[int], keep: Path | None, only: str) -> None:
    """Time every page and command with each of SIZES students, which are multiples of ten."""
    os.environ.pop("QUIZAPP_DATABASE_URL", None)  # never load a real site's database
    run(sizes or SIZES, keep, only)


if __name__ == "__main__":
    main()
