"""Times submissions while 1,000 queued scores drain to an LMS on loopback, and while none do."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import harmonic_mean, median
from tempfile import TemporaryDirectory

from sqlalchemy import delete, insert, select

from benchmarks.load import Visit, per_second
from benchmarks.pages import simulated_class
from benchmarks.server import serving
from benchmarks.simulated_extras import link_course
from benchmarks.simulated_term import STUDENTS
from quizapp.course import tables as t
from quizapp.course.database import Database
from quizapp.course.grades import overrides
from quizapp.course.people.accounts import account_from
from quizapp.course.people.staff import Right, Staff, staff_with, their_students
from quizapp.course.problem_sets import sets
from quizapp.course.problem_sets.policy import Policy
from quizapp.course.site import prepare

ROUNDS = 2  # each drains the whole queue, between two spells with no link
TARGET = 0.8
PROBLEMS = ("normal-mle", "bernoulli-se", "z-cutoff", "wald-p-value", "t-test")

_received: list[str] = []  # the users whose queued scores have arrived


class _Lms(BaseHTTPRequestHandler):
    """Accepts everything at once, which makes the sender as busy as it can be."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/queued/scores":
            _received.append(json.loads(sent)["userId"])
        body = b'{"access_token": "token", "expires_in": 3600}'
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def run() -> dict[str, float]:
    with TemporaryDirectory() as name, _lms() as url:
        print(f"Enrolling {STUDENTS} simulated students, each with a score to send…")
        visits = simulated_class(Path(name), PROBLEMS, past_sets=1)
        size = len(visits.submit) // (2 * ROUNDS + 1)
        spells = (visits.submit[at : at + size] for at in range(0, len(visits.submit), size))
        with (
            closing(Database(prepare(Path(name)).url)) as db,
            serving("quizapp", "serve", "--data", name, "--port", "0") as port,
        ):
            staff, context_id, line_items = _prepare(db, url)
            per_second(port, visits.view[:500])  # warms both workers
            quiet, busy, drains = [per_second(port, next(spells))], [], []
            for _ in range(ROUNDS):
                link_id = _link(db, context_id, line_items)
                _wait_until(lambda: bool(_received))
                start = time.perf_counter()
                busy.append(per_second(port, next(spells)))
                _wait_until(lambda: len(_received) >= STUDENTS)
                drains.append(time.perf_counter() - start)
                path = f"/courses/{staff.course.id}/lms/scores/{link_id}"
                page = Visit(visits.teacher, path, b"Simulated 0")
                page_ms = median(1000 / per_second(port, [page]) for _ in range(5))
                with db.write() as connection:
                    connection.execute(delete(t.lti_link))
                time.sleep(5)  # for any batch that is under way
                assert len(_received) == len(set(_received)) == STUDENTS
                _received.clear()
                quiet.append(per_second(port, next(spells)))

    without, during = harmonic_mean(quiet), harmonic_mean(busy)
    ratio = during / without
    print(f"Submissions: {without:.0f}/s with no link, {during:.0f}/s while scores drain")
    print(f"Ratio {ratio:.2f}, target {TARGET}{'  MISSED' if ratio < TARGET else ''}")
    print(f"{STUDENTS} scores drained in {median(drains):.0f} s; their page took {page_ms:.0f} ms")
    return {
        "quiet_per_second": without,
        "draining_per_second": during,
        "ratio": ratio,
        "drain_seconds": median(drains),
        "page_ms": page_ms,
    }


@contextmanager
def _lms() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Lms) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _prepare(db: Database, url: str) -> tuple[Staff, int, dict[int, str]]:
    """The LMS course, and line items by set: for the one being answered, and one with scores."""
    now = datetime.now(UTC)
    with db.read() as connection:
        teacher = connection.execute(select(t.account).filter_by(username="teacher")).one()
        opened = select(*t.problem_set.c["course_id", "id"]).filter_by(title="Open 1")
        course_id, answered = connection.execute(opened).one()
    staff = staff_with(db, account_from(teacher), course_id, Right.MANAGE)
    marked = sets.save_set(db, staff.course, "Marked", Policy(), {"t-test": Decimal(10)})
    sets.publish(db, marked, now)
    students = their_students(db, staff)
    for student in students:
        overrides.override(db, staff, student, marked, None, "7", "On paper", now)

    context_id = link_course(db, course_id, url, [one.account_id for one in students])
    return staff, context_id, {marked.id: f"{url}/queued", answered: f"{url}/answered"}


def _link(db: Database, context_id: int, line_items: dict[int, str]) -> int:
    """Gives the first link's id."""
    add = insert(t.lti_link).values(context_id=context_id).returning(t.lti_link.c.id)
    rows = [{"lms_id": url, "set_id": id, "line_item_url": url} for id, url in line_items.items()]
    with db.write() as connection:
        ids: list[int] = [connection.execute(add, row).scalar_one() for row in rows]
    return ids[0]


def _wait_until(done: Callable[[], bool]) -> None:
    end = time.monotonic() + 300
    while not done():
        if time.monotonic() > end:
            raise RuntimeError(f"only {len(_received)} scores arrived")
        time.sleep(0.05)
