"""A course on a real server, and people who use it over HTTP."""

import itertools
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from http.client import HTTPConnection
from urllib.parse import urlencode

from quizapp.course.database import Database
from quizapp.course.problem_sets import sets
from quizapp.course.problems import library
from quizapp.course.site import prepare
from quizapp.web.app import create_app
from tests.course.classroom import NOW, Classroom
from tests.course.faulty import SOURCE
from tests.durability.server import Server
from tests.web.visitor import Visitor, boxes

POINTS = 10  # for each problem


@dataclass(frozen=True)
class Reply:
    status: int
    location: str | None
    text: str


class Person:
    """Signed in. Each request has a connection of its own, so any worker may take it."""

    def __init__(self, hall, account):
        self.server, self.account = hall.server, account
        visitor = Visitor(hall.app, account)
        self.cookie = visitor.client.get_cookie(hall.app.config["SESSION_COOKIE_NAME"])
        self.token = visitor.token

    def get(self, path):
        return self._request("GET", path, None)

    def post(self, path, **fields):
        return self._request("POST", path, urlencode({"csrf_token": self.token, **fields}))

    def open(self, item_path):
        """The id of their variant."""
        reply = self.get(item_path)
        assert reply.status == 303 and "/variants/" in reply.location, reply
        return int(reply.location.rpartition("/")[2])

    def submit(self, variant_id, answers):
        return self.post(f"/variants/{variant_id}", **boxes(answers))

    def save(self, variant_id, answers):
        return self.post(f"/variants/{variant_id}/draft", **boxes(answers))

    def _request(self, method, path, body):
        headers = {
            "Cookie": f"{self.cookie.key}={self.cookie.value}",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        with closing(HTTPConnection("127.0.0.1", self.server.port, timeout=60)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Reply(response.status, response.getheader("Location"), response.read().decode())


class Hall:
    """Its two problems ask for n and for 2, so that a test can mark them for itself."""

    def __init__(self, db, secret, server):
        self.db, self.server, self.app = db, server, create_app(db, secret)
        self.room = Classroom(db)
        self.course = self.room.course
        self._numbers = itertools.count(1)
        with db.write() as connection:
            self.problems = [
                library.key_of(library.add_problem(connection, self.course)) for _ in "ab"
            ]
        for key in self.problems:
            self.revise(key, SOURCE)

    def revise(self, key, source):
        by = self.room.teacher.id
        saving = library.Saving(next(self._numbers), key, source, None, "", 1, by, NOW)
        with self.db.write() as connection:
            return library.add_revision(connection, library.own_id_of(key), saving)

    def publish(self, policy):
        points = dict.fromkeys(self.problems, Decimal(POINTS))
        made = sets.save_set(self.db, self.course, f"Set {next(self._numbers)}", policy, points)
        sets.publish(self.db, made, NOW)
        return self.current(made)

    def current(self, problem_set):
        return sets.get_set(self.db, self.course, problem_set.id, drafts=False)

    def student(self):
        return Person(self, self.room.enrol(f"student{next(self._numbers)}"))

    def path(self, problem_set, item=None):
        path = f"/courses/{self.course.id}/sets/{problem_set.id}"
        return f"{path}/items/{item.id}" if item else path

    def seat(self, student, problem_set):
        """Starts the set, and gives the ids of their variants."""
        assert student.post(f"{self.path(problem_set)}/start").status == 303
        return [student.open(self.path(problem_set, item)) for item in problem_set.items]

    def rows(self, query):
        with self.db.read() as connection:
            return connection.execute(query).all()


@contextmanager
def open_hall(folder, database_url):
    site, server = prepare(folder, database_url), Server(folder, database_url)
    with closing(Database(site.url)) as db:
        hall = Hall(db, site.secret, server)
        try:
            server.start()
            yield hall
        finally:
            server.kill()


def now():
    return datetime.now(UTC)


def eventually(check):
    """Marks may follow a hand-in by two minutes, so `check` has that long to stop failing."""
    give_up = time.monotonic() + 120
    while True:
        try:
            return check()
        except AssertionError:
            if time.monotonic() > give_up:
                raise
            time.sleep(0.1)
