"""Times the real `quizapp serve` over HTTP, against bare Flask routes in the same run.

`python -m benchmarks.pages STUDENTS PAST_SETS` runs it smaller.
"""

import compileall
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from sqlalchemy import select

import quizapp
from benchmarks import baseline
from benchmarks.load import Spell, Visit, per_second, timed
from benchmarks.server import Server, cookie_of, running, signed_in
from benchmarks.simulated_term import ITEMS, SETS, STUDENTS, simulate
from quizapp.course import tables as t
from quizapp.course.answering.variants import open_item
from quizapp.course.answering.work import Work, any_work
from quizapp.course.database import Database
from quizapp.course.people.accounts import ACCOUNTS, account_from
from quizapp.course.problem_sets.policy import Policy
from quizapp.course.problem_sets.sets import publish, save_set
from quizapp.course.site import prepare
from quizapp.engine import bank
from quizapp.engine.marking import mark
from quizapp.engine.simulated import careless, honest, mistaken
from quizapp.web.app import create_app
from quizapp.web.wording import percent

PROBLEMS = 20
ROUNDS = 5  # the site and the yardstick take turns, so that both meet the same machine
WARMING = 0.2  # the share of each action's visits that is not timed, while workers read the bank
TARGETS = {"view": 0.3, "submit": 0.5, "new_variant": 0.3}
MOST_MIB, MOST_START_SECONDS = 300, 2


@dataclass(frozen=True)
class Visits:
    teacher: str  # a cookie
    students: dict[int, tuple[str, dict[str, str]]] = field(default_factory=dict)
    view: list[Visit] = field(default_factory=list)
    submit: list[Visit] = field(default_factory=list)
    new_variant: list[Visit] = field(default_factory=list)


def run(students: int = STUDENTS, past_sets: int = SETS) -> dict[str, float]:
    with TemporaryDirectory() as name:
        print(f"Simulating {students} students, with {past_sets} sets behind them…")
        folder = Path(name)
        return measure(folder, simulated_class(folder, mix(), students, past_sets))


def mix() -> list[str]:
    """Problems at even steps through the bank, so that every topic has its share."""
    ids = [*bank.entries()]
    return [ids[number * len(ids) // PROBLEMS] for number in range(PROBLEMS)]


def measure(folder: Path, visits: Visits) -> dict[str, float]:
    compileall.compile_dir(Path(quizapp.__file__).parent, quiet=1)  # as installing it does
    file = folder / "baseline.sqlite3"
    app = baseline.create_app(file)
    cookies = [cookie_of(app, {"id": id}) for id in range(baseline.ROWS)]
    views = [Visit(cookie, "/", b"Question") for cookie in cookies] * 2
    writes = [Visit(cookie, "/", b"Question", {"answer": "1.96"}) for cookie in cookies]

    with running("benchmarks.baseline", str(file)) as bare:
        per_second(bare.port, views + writes[:100])
        with running("quizapp", "serve", "--data", str(folder), "--port", "0") as site:
            results = _start(site, visits.view[0])
            for action, ours, theirs in (
                ("view", visits.view, views),
                ("submit", visits.submit, writes),
                ("view_marked", visits.view, views),
                ("new_variant", visits.new_variant, writes),
            ):
                results |= _compare(action, site, ours, bare, theirs)
            practice = [*_practice_answers(folder, visits)]
            results |= _compare("practice_submit", site, practice, bare, writes)
            results["memory_mib"] = site.memory_mib()
    print(f"Memory: {results['memory_mib']:.0f} MiB (PSS), target {MOST_MIB}")
    return results


def simulated_class(
    folder: Path, problems: Sequence[str], students: int = STUDENTS, past_sets: int = SETS
) -> Visits:
    """After a term's work, each student has opened one new set. The sets share the problems out."""
    site, now, rng = prepare(folder), datetime.now(UTC), Random(1)
    with closing(Database(site.url)) as db:
        app, staff = create_app(db, site.secret), simulate(db, now, students, past_sets).staff
        visits, sets = Visits(signed_in(app, staff.account)[0]), []
        count = len(problems) // ITEMS
        for number in range(count):
            points = dict.fromkeys(problems[number::count], Decimal(10))
            policy = Policy(due_at=now + timedelta(days=7))
            sets.append(save_set(db, staff.course, f"Open {number + 1}", policy, points))
            publish(db, sets[-1], now)

        with db.read() as connection:
            named = t.account.c.username.startswith("simulated")
            rows = connection.execute(ACCOUNTS.where(named)).all()
        for student in map(account_from, rows):
            cookie, form = visits.students[student.id] = signed_in(app, student)
            for problem in rng.sample(problems, 3):
                visits.new_variant.append(Visit(cookie, f"/practice/{problem}", b"Submit", form))
            problem_set = sets[student.id % count]
            for item in problem_set.items:
                work = any_work(db, open_item(db, student, problem_set, item, now))
                visits.view.append(Visit(cookie, f"/variants/{work.id}", b'class="statement"'))
                visits.submit.append(_answering(work, visits, rng))

    for each in (visits.view, visits.submit, visits.new_variant):
        rng.shuffle(each)
    return visits


def _answering(work: Work, visits: Visits, rng: Random) -> Visit:
    """Half are right, a quarter make a named mistake and a quarter make a slip."""
    cookie, form = visits.students[work.account_id]
    answers = rng.choice([honest, honest, mistaken, careless])(work.variant, rng)
    marking = mark(work.variant, answers)
    reply = "Not counted" if marking.unreadable else f"1 scored {percent(marking.score)}"
    fields = form | {f"answer-{name}": text for name, text in answers.items()}
    return Visit(cookie, f"/variants/{work.id}", reply.encode(), fields)


def _practice_answers(folder: Path, visits: Visits) -> Iterator[Visit]:
    rng = Random(2)
    with closing(Database(prepare(folder).url)) as db:
        with db.read() as connection:
            ids = connection.scalars(select(t.variant.c.id).filter_by(item_id=None)).all()
        for variant_id in ids:
            yield _answering(any_work(db, variant_id), visits, rng)


def _start(site: Server, problem: Visit) -> dict[str, float]:
    """The seconds from launching the command until it has answered."""
    results = {}
    for name, visit in ("start", Visit("", "/healthz", b"ok")), ("first_problem", problem):
        per_second(site.port, [visit])
        results[f"{name}_seconds"] = time.perf_counter() - site.launched
    print(
        f"First answer after {results['start_seconds']:.2f} s, target {MOST_START_SECONDS}; "
        f"first problem after {results['first_problem_seconds']:.2f} s"
    )
    return results


def _compare(
    action: str, site: Server, visits: Sequence[Visit], bare: Server, bare_visits: Sequence[Visit]
) -> dict[str, float]:
    warming = int(len(visits) * WARMING)
    per_second(site.port, visits[:warming])
    ours = theirs = Spell()
    cpu_before = site.cpu_seconds()
    for turn in range(ROUNDS):
        share = visits[warming + turn :: ROUNDS]
        ours += timed(site.port, share)
        theirs += timed(bare.port, bare_visits[: 3 * len(share)])
    cpu_ms = (site.cpu_seconds() - cpu_before) / ours.visits * 1000

    ratio, target = ours.per_second / theirs.per_second, TARGETS.get(action)
    verdict = f", target {target}{' MISSED' if ratio < target else ''}" if target else ""
    print(
        f"{action:16}{ours.per_second:5.0f}/s, {cpu_ms:.2f} ms of CPU each: {ratio:.2f} of "
        f"{theirs.per_second:.0f}/s{verdict}. "
        f"The generator was busy {ours.busy:.0%} of the time, and {theirs.busy:.0%} on the baseline"
    )
    return {
        f"{action}_ratio": ratio,
        f"{action}_per_second": ours.per_second,
        f"{action}_baseline_per_second": theirs.per_second,
        f"{action}_cpu_ms": cpu_ms,
        f"{action}_generator_busy": max(ours.busy, theirs.busy),
    }


if __name__ == "__main__":
    run(*map(int, sys.argv[1:]))
