"""Times what staff do, over HTTP and by command, in a large course at the end of its term."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from bs4 import BeautifulSoup
from flask import Flask
from sqlalchemy import Table, func, select

from benchmarks import simulated_term
from benchmarks.server import serving, signed_in
from benchmarks.simulated_term import Term, simulate
from quizapp.cli.grades import FORMATS
from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.site import prepare
from quizapp.exchange.formats import LMS_FORMATS
from quizapp.exchange.submission_tables import TABLES
from quizapp.web.app import create_app

PAGE_MS, EXPORT_MS, REGRADE_MS, ROSTER_MS = 300, 2000, 5000, 2000
ROSTER_ROWS = 5000

# Every other GET route is timed as a staff page. Each is an endpoint or a whole blueprint.
_NOT_FOR_STAFF = {
    "assets",
    "calculator",
    "attempts",
    "flags.raise_flag",
    "links",
    "practice",
    "work",
}
_TIMED_APART = {"exports.download", "regrade.preview", "lms_scores.assignment"}


@dataclass(frozen=True)
class Timing:
    name: str
    ms: float  # the median of its runs
    slowest_ms: float
    target_ms: int


@dataclass(frozen=True)
class Instructor:
    """At a browser, with every response checked."""

    app: Flask
    port: int
    cookie: str
    csrf: Mapping[str, str]
    arguments: Mapping[str, object]  # for any route

    def send(self, endpoint: str, form: Mapping[str, str] | None = None, **query: object) -> bytes:
        needed = next(self.app.url_map.iter_rules(endpoint)).arguments
        values = {**{name: self.arguments[name] for name in needed}, **query}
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


def run() -> list[Timing]:
    with TemporaryDirectory() as name, closing(Database((site := prepare(Path(name))).url)) as db:
        folder, start = Path(name), time.perf_counter()
        term = simulate(db, datetime.now(UTC))
        print(
            f"{simulated_term.STUDENTS} simulated students, {simulated_term.SETS} sets and "
            f"{_count(db, t.submission)} submissions, made in {time.perf_counter() - start:.0f} s. "
            f"{simulated_term.ORIGINALS} students' tries were really marked; the rest are copies."
        )
        app = create_app(db, site.secret)
        cookie, csrf = signed_in(app, term.staff.account)
        with serving("quizapp", "serve", "--data", name, "--port", "0") as port:
            teacher = Instructor(app, port, cookie, csrf, _arguments(db, term))
            print(f"{'In milliseconds':40}{'median':>8}{'slowest':>8}{'target':>8}")
            return [
                *_pages(teacher),
                *_exports(teacher, folder),
                *_regrade(teacher, db, term),
                *_roster(teacher, db, folder),
            ]


def _pages(teacher: Instructor) -> Iterator[Timing]:
    rules = teacher.app.url_map.iter_rules()
    for endpoint in sorted({rule.endpoint for rule in rules if "GET" in (rule.methods or ())}):
        if not {endpoint, endpoint.partition(".")[0]} & (_NOT_FOR_STAFF | _TIMED_APART):
            yield _time(f"page {endpoint}", PAGE_MS, partial(teacher.send, endpoint), runs=7)
    for kind in LMS_FORMATS:
        notes = partial(teacher.send, "exports.choose", format=kind)
        yield _time(f"page exports.choose {kind}", PAGE_MS, notes, runs=7)


def _exports(teacher: Instructor, folder: Path) -> Iterator[Timing]:
    for kind in FORMATS:
        runs = 1 if kind in TABLES else 3
        download = partial(teacher.send, "exports.download", format=kind)
        yield _time(f"export {kind}, page", EXPORT_MS, download, runs)
        command = partial(_command, "grades", "SIM", "--data", str(folder), "--format", kind)
        yield _time(f"export {kind}, command", EXPORT_MS, command, runs)


def _regrade(teacher: Instructor, db: Database, term: Term) -> Iterator[Timing]:
    """Marks may fall, so that every changed grade is written."""
    send = partial(teacher.send, "regrade.preview", item_id=term.faulty.id)
    shown: list[bytes] = []
    yield _time(
        "regrade, preview", REGRADE_MS, lambda: shown.append(send(problem=term.faulty.problem))
    )
    form = _hidden_fields(shown[0]) | {"reason": "The key had the wrong df", "lower": "yes"}
    before = _count(db, t.grade)
    yield _time("regrade, apply", REGRADE_MS, partial(send, form))
    assert _count(db, t.grade) > before


def _roster(teacher: Instructor, db: Database, folder: Path) -> Iterator[Timing]:
    """It holds the whole class, and newcomers for the rest."""
    rows = (
        f"Simulated {n},{n:07},simulated{n}@example.edu,S{n % simulated_term.SECTIONS + 1}"
        for n in range(ROSTER_ROWS)
    )
    text, file = "\n".join(["Name,Student ID,Email,Section", *rows]), folder / "roster.csv"
    file.write_text(text, encoding="utf-8")
    yield _time("roster, command", ROSTER_MS, partial(_command, "roster", str(file)), runs=3)

    shown: list[bytes] = []
    preview = partial(teacher.send, "roster_import.preview", {"text": text})
    yield _time("roster, preview", ROSTER_MS, lambda: shown.append(preview()), runs=3)
    confirm = partial(teacher.send, "roster_import.confirm", _hidden_fields(shown[0]))
    before = _count(db, t.membership)
    yield _time("roster, apply", ROSTER_MS, confirm)
    assert _count(db, t.membership) == before + ROSTER_ROWS - simulated_term.STUDENTS


def _time(name: str, target_ms: int, action: Callable[[], object], runs: int = 1) -> Timing:
    """Nothing is warmed first, so the slowest run is usually one with empty caches."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - start))
    timing = Timing(name, median(times), max(times), target_ms)
    missed = "  MISSED" if timing.ms > target_ms else ""
    print(f"{name:40}{timing.ms:8.0f}{timing.slowest_ms:8.0f}{target_ms:8}{missed}", flush=True)
    return timing


def _arguments(db: Database, term: Term) -> dict[str, object]:
    """They name the last set, and in it the last answer that waits to be marked."""
    of_written = (
        select(t.submission.c.id, t.submission.c.variant_id, t.variant.c.account_id)
        .join_from(t.submission, t.variant)
        .where(t.variant.c.item_id == term.written.id)
        .order_by(t.submission.c.id.desc())
        .limit(1)
    )
    with db.read() as connection:
        submission_id, variant_id, account_id = connection.execute(of_written).one()
        flag_id = connection.scalar(select(func.max(t.flag.c.id)))
    return {
        "course_id": term.staff.course.id,
        "code": term.staff.course.join_code,
        "colleague_id": term.assistant.id,
        "set_id": term.last_set.id,
        "category_id": term.last_set.category_id,
        "item_id": term.written.id,
        "problem_id": "t-test",
        "own_key": term.faulty.problem,
        "revision_number": 1,
        "account_id": account_id,
        "variant_id": variant_id,
        "submission_id": submission_id,
        "step": "meaning",
        "flag_id": flag_id,
        "start": 1,
    }


def _hidden_fields(html: bytes) -> dict[str, str]:
    fields = BeautifulSoup(html, "html.parser").select("main input[type=hidden]")
    return {str(field["name"]): str(field["value"]) for field in fields}


def _command(*arguments: str) -> None:
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-m", "quizapp", *arguments]
    subprocess.run(command, check=True, stdout=quiet, stderr=quiet)


def _count(db: Database, table: Table) -> int:
    with db.read() as connection:
        return connection.execute(select(func.count()).select_from(table)).scalar_one()
