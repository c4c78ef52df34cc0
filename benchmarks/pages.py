"""Times the real `quizapp serve` over HTTP, against bare Flask routes in the same run."""

from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks import baseline
from benchmarks.load import Visit, per_second
from benchmarks.server import cookie_of, serving, signed_in
from quizapp.course.accounts import Rank, add_account, newcomer
from quizapp.course.courses import create_course
from quizapp.course.database import Database
from quizapp.course.policy import Policy
from quizapp.course.roster import join_as_newcomer
from quizapp.course.sets import publish, save_set
from quizapp.course.site import prepare
from quizapp.course.variants import open_item
from quizapp.course.work import own_work
from quizapp.engine.marking import mark
from quizapp.engine.simulated import careless, honest, mistaken
from quizapp.web.app import create_app

STUDENTS = 1000
PROBLEMS = ("normal-mle", "bernoulli-se", "z-cutoff", "wald-p-value", "t-test")


@dataclass(frozen=True)
class Visits:
    view: list[Visit]
    submit: list[Visit]
    new_variant: list[Visit]
    gradebook: list[Visit]


def run() -> dict[str, float]:
    with TemporaryDirectory() as folder:
        print(f"Enrolling {STUDENTS} simulated students…")
        visits = simulated_class(Path(folder) / "site")
        view, write = _baseline_rates(Path(folder) / "baseline.sqlite3")

        with serving("quizapp", "serve", "--data", f"{folder}/site", "--port", "0") as port:
            per_second(port, visits.view[:500])  # warms both workers
            rates = {
                "view": (per_second(port, visits.view), view),
                "submit": (per_second(port, visits.submit), write),
                "view_marked": (per_second(port, visits.view), view),
                "new_variant": (per_second(port, visits.new_variant), write),
            }
            gradebook_ms = min(1000 / per_second(port, [each]) for each in visits.gradebook)

    results = {"baseline_view": view, "baseline_write": write, "gradebook_ms": gradebook_ms}
    print(f"{'baseline':12}{view:6.0f} views/s, {write:.0f} writes/s")
    for name, (rate, yardstick) in rates.items():
        print(f"{name:12}{rate:6.0f}/s  {rate / yardstick:.2f} of the baseline")
        results |= {f"{name}_per_second": rate, f"{name}_ratio": rate / yardstick}
    print(f"{'gradebook':12}{gradebook_ms:6.0f} ms")
    return results


def simulated_class(folder: Path) -> Visits:
    site, now, rng = prepare(folder), datetime.now(UTC), Random()
    visits = Visits([], [], [], [])
    with closing(Database(site.url)) as db:
        app = create_app(db, site.secret)
        with db.write() as connection:
            teacher = add_account(connection, newcomer("T", "teacher", None), Rank.INSTRUCTOR, now)
        course = create_course(db, teacher, "Simulated", "SIM", "UTC", now)
        problem_set = save_set(db, course, "Set", Policy(), dict.fromkeys(PROBLEMS, Decimal(10)))
        publish(db, problem_set, now)
        grades = Visit(signed_in(app, teacher)[0], f"/courses/{course.id}/grades", b"Simulated 0")
        visits.gradebook.extend([grades] * 5)

        for number in range(STUDENTS):
            person = newcomer(f"Simulated {number}", f"simulated{number}", None)
            student = join_as_newcomer(db, course, person, "", now)
            cookie, form = signed_in(app, student)
            for problem in rng.sample(PROBLEMS, 2):
                visits.new_variant.append(Visit(cookie, f"/practice/{problem}", b"Submit", form))
            for item in problem_set.items:
                work = own_work(db, student, open_item(db, student, problem_set, item, now))
                answers = rng.choice([honest, honest, mistaken, careless])(work.variant, rng)
                reply = b"Not counted" if mark(work.variant, answers).unreadable else b"1 scored"
                fields = form | {f"answer-{name}": text for name, text in answers.items()}
                visits.view.append(Visit(cookie, f"/variants/{work.id}", b"<math"))
                visits.submit.append(Visit(cookie, f"/variants/{work.id}", reply, fields))

    for each in (visits.view, visits.submit, visits.new_variant):
        rng.shuffle(each)
    return visits


def _baseline_rates(file: Path) -> tuple[float, float]:
    app = baseline.create_app(file)
    cookies = [cookie_of(app, {"id": id}) for id in range(baseline.ROWS)]
    views = [Visit(cookie, "/", b"Question") for cookie in cookies]
    writes = [Visit(cookie, "/", b"Question", {"answer": "1.96"}) for cookie in cookies]
    with serving("benchmarks.baseline", str(file)) as port:
        per_second(port, views)
        return per_second(port, views * 15), per_second(port, writes * 5)
