"""Draws and typesets a batch of papers in a child process, so that no page waits for it."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from dataclasses import asdict
from datetime import UTC, datetime

from sqlalchemy import make_url
from sqlalchemy.exc import SQLAlchemyError

from quizapp.course.database import Database
from quizapp.course.paper import batches, papers
from quizapp.course.paper.batches import Batch, Superseded
from quizapp.course.problem_sets import sets
from quizapp.course.refusals import Refused
from quizapp.errors import QuizappError
from quizapp.exchange.child import child_command, child_environment
from quizapp.exchange.paper import PageSize, Paper, PaperProblem, typeset

MAX_MINUTES = 30
PULSE_SECONDS = 5  # between the signs of life that the child's parent gives for it
DRAWING_PERCENT = 15  # of the progress bar


def start(db: Database, batch: Batch) -> threading.Thread:
    watcher = threading.Thread(target=_watch, args=(db, batch), daemon=True)
    watcher.start()
    return watcher


def make(db: Database, batch_id: int, run: int) -> None:
    """The child's work. Papers are stored before any PDF of them is."""
    batch, problem_set, course = batches.job(db, batch_id, run)
    bar = _Bar(db, batch)
    try:
        drawn = papers.stored(db, problem_set, batch.numbers) or _draw(db, problem_set, bar)
        pdfs = typeset(
            problem_set.title,
            [_for_print(paper, problem_set) for paper in drawn],
            subtitle=course,
            size=PageSize(batch.size),
            progress=lambda done, total: bar.show(DRAWING_PERCENT, 99, done / total),
        )
    except QuizappError as error:
        _fail(db, batch, str(error))
    else:
        batches.finish(db, problem_set, batch, asdict(pdfs))


class _Bar:
    """Stores the progress, at most once a second."""

    def __init__(self, db: Database, batch: Batch) -> None:
        self.db, self.batch, self._due = db, batch, 0.0

    def show(self, low: int, high: int, share: float) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + 1
            _pulse(self.db, self.batch, percent=round(low + (high - low) * share))


def _draw(db: Database, problem_set: sets.ProblemSet, bar: _Bar) -> list[papers.Paper]:
    drawn, numbers = [], bar.batch.numbers
    for paper in papers.draw_papers(db, problem_set, numbers):
        drawn.append(paper)
        bar.show(0, DRAWING_PERCENT, len(drawn) / len(numbers))
    with db.write() as connection:
        batches.report(connection, bar.batch, datetime.now(UTC))
        current = sets.load_set(connection, problem_set.id)
        if (current.items, current.pools) != (problem_set.items, problem_set.pools):
            raise Refused("The set was changed while its papers were being drawn.")
        papers.store(connection, problem_set, drawn)
    return drawn


def _for_print(paper: papers.Paper, problem_set: sets.ProblemSet) -> Paper:
    """A problem that has left the set keeps its place, so that the others keep their numbers."""
    problems = [
        PaperProblem(each.variant, float(each.item.points) if each.item in problem_set.items else 0)
        for each in paper.problems
    ]
    return Paper(paper.number, problems)


def _watch(db: Database, batch: Batch) -> None:
    with suppress(Superseded):
        try:
            _fail(db, batch, _run_child(db, batch))  # changes nothing if the child had its say
        except OSError as error:
            _fail(db, batch, f"The typesetter could not be started: {error.strerror}.")


def _run_child(db: Database, batch: Batch) -> str:
    """Waits for it to end, and gives what to tell staff if it ended without a word."""
    command, environment = child_command(__name__), child_environment()
    # On standard input, since anybody can read a command line and the URL may hold a password.
    orders = [db.url.render_as_string(hide_password=False), batch.id, batch.run]
    unsent: bytes | None = json.dumps(orders).encode()
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as child:
        try:
            for _ in range(MAX_MINUTES * 60 // PULSE_SECONDS):
                with suppress(subprocess.TimeoutExpired):
                    child.communicate(unsent, PULSE_SECONDS)
                    return f"The typesetter stopped with status {child.returncode}."
                unsent = None
                with suppress(SQLAlchemyError):  # one missed pulse does no harm
                    _pulse(db, batch)
            return f"It took more than {MAX_MINUTES} minutes. Make fewer papers at a time."
        finally:
            child.kill()


def _pulse(db: Database, batch: Batch, **news: object) -> None:
    with db.write() as connection:
        batches.report(connection, batch, datetime.now(UTC), **news)


def _fail(db: Database, batch: Batch, why: str) -> None:
    with db.write() as connection:
        batches.report(connection, batch, None, failure=why)


def _main() -> None:
    if sys.platform != "win32":
        os.nice(10)
    url, batch_id, run = json.load(sys.stdin)
    with closing(Database(make_url(url))) as db, suppress(Superseded):
        make(db, batch_id, run)


if __name__ == "__main__":
    _main()
