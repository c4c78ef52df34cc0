"""The main job over plain HTTP, against an installed command. Needs only the standard library.

Usage: python main_job.py PATH_TO_QUIZAPP
"""

import csv
import html
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

PASSWORD = "correct horse"


@contextmanager
def running(command, until):
    """Starts a server, and gives it with what it printed up to the line that holds `until`."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        try:
            printed = ""
            while until not in printed:
                line = process.stdout.readline()
                assert line, f"the server stopped after printing {printed!r}"
                printed += line
            watchdog.cancel()
            yield process, printed
        finally:
            watchdog.cancel()
            process.terminate()


class Person:
    def __init__(self):
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self.url = self.page = ""

    def fetch(self, url):
        with self.opener.open(urljoin(self.url, url), timeout=30) as response:
            return response.read()

    def open(self, url, data=None):
        with self.opener.open(urljoin(self.url, url), data, timeout=30) as response:
            self.url, self.page = response.url, response.read().decode()

    def find(self, pattern):
        found = re.search(pattern, self.page)
        assert found, f"{self.url} lacks {pattern}:\n{self.page}"
        return html.unescape(found[found.lastindex or 0])

    def follow(self, text):
        self.open(self.find(f'href="([^"]+)"[^>]*>{text}<'))

    def send(self, fields=(), to=""):
        token = self.find('name="csrf_token" value="([^"]+)"')
        self.open(to, urlencode({"csrf_token": token, **dict(fields)}).encode())

    def sign_up(self, link, name, **more):
        self.open(link)
        self.send({"name": name, "username": name.split()[0], "password": PASSWORD, **more})


def main_job(quizapp, folder):
    serve = [quizapp, "serve", "--data", folder, "--port", "0"]
    with running(serve, until="/welcome/") as (_, printed):
        administrator, teacher, student = Person(), Person(), Person()
        administrator.sign_up(printed.split()[-1], "Root")
        administrator.follow("Accounts")
        administrator.send(to="/admin/invitations")

        teacher.sign_up(administrator.find('id="link">([^<]+)'), "Tess Teacher")
        teacher.follow("Create a course")
        teacher.send({"title": "Inference", "code": "STAT 201", "zone": "America/New_York"})
        course, join_link = teacher.url, teacher.find('id="join-link">([^<]+)')
        teacher.follow("New problem set")
        policy = {"tries": "2", "due_date": "2099-01-15", "solutions": "after_due"}
        teacher.send({"title": "Week 1", "problems": "t-test", "points-t-test": "10", **policy})
        teacher.send(to=f"{teacher.url}/publish")

        Person().sign_up(join_link, "Zed Idle")
        student.sign_up(join_link, "Inés Muñoz", student_id="004217")
        student.follow("Week 1")
        student.follow("Start")
        student.find("<math")
        data = student.fetch(student.find('href="([^"]+)">Download as CSV')).split()[1:]
        x = [float(value) for value in data]
        mean, sd = f"{statistics.mean(x):.4f}", f"{statistics.stdev(x):.4f}"
        student.send({"answer-xbar": mean, "answer-s": "no idea"})
        student.find("no try was used")
        student.send({"answer-xbar": mean, "answer-s": sd})
        student.find("Try 1 scored 40%")

        stylesheet = student.find('rel="stylesheet" href="([^"]+)"')
        font = re.search(r'url\("([^"]+)"', student.fetch(stylesheet).decode())[1]
        assert b"MATH" in student.fetch(urljoin(stylesheet, font))[:500]
        assert student.fetch(student.find('<script src="([^"]+)"'))
        assert student.fetch("/healthz") == b"ok\n"

        exported = teacher.fetch(f"{course}/grades.csv")
        assert [row[:6] for row in csv.reader(exported.decode("utf-8-sig").splitlines())][1:] == [
            ["Inés Muñoz", "inés", "004217", "4", "4", "40.0"],
            ["Zed Idle", "zed", "", "", "", ""],
        ], exported
        grades = [quizapp, "grades", "stat 201", "--data", folder]
        assert subprocess.check_output(grades) == exported


if __name__ == "__main__":
    if len(sys.argv) != 2 or not (command := shutil.which(sys.argv[1])):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main_job(command, str(Path(scratch, "data")))
    print("The main job works.")
