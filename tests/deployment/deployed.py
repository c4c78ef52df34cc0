"""Two real servers on one PostgreSQL, behind the manual's nginx, which takes them in turn."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from urllib.parse import urljoin

import pytest
import requests
from bs4 import BeautifulSoup

from quizapp.course.database import Database, postgres_url
from tests.course.classroom import PASSWORD, Classroom
from tests.loopback import free_ports
from tests.test_docs import example


def program(name):
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    return found or pytest.skip(f"{name} is not installed")


def eventually(look):
    give_up = time.monotonic() + 120
    while time.monotonic() < give_up:
        with suppress(requests.ConnectionError):
            if found := look():
                return found
        time.sleep(0.1)
    pytest.fail("it never happened")


class Browser:
    def __init__(self, site):
        self.http, self.url, self.token = requests.Session(), site.url, None
        self.http.trust_env, self.http.verify = False, str(site.folder / "fullchain.pem")

    def send(self, method, url, **more):
        reply = self.http.request(method, urljoin(self.url, url), timeout=60, **more)
        if "html" in reply.headers.get("Content-Type", ""):
            self.html = BeautifulSoup(reply.text, "html.parser")
            if field := self.html.select_one("[name=csrf_token]"):
                self.token = field["value"]
        return reply

    def get(self, url, **more):
        return self.send("GET", url, **more)

    def post(self, url, fields=(), headers=None, **more):
        headers = {"Referer": f"{self.url}/"} if headers is None else headers
        data = {"csrf_token": self.token, **dict(fields)}
        return self.send("POST", url, data=data, headers=headers, **more)

    def sign_in(self, username, password=PASSWORD):
        self.get("/sign-in")
        return self.post("/sign-in", {"username": username, "password": password})


class Deployed:
    def __init__(self, folder):
        self.folder = folder
        self.plain_port, self.tls_port, *self.ports = free_ports(4)
        self.url = f"https://127.0.0.1:{self.tls_port}"

    def browser(self, username=None):
        browser = Browser(self)
        if username:
            assert "Sign out" in browser.sign_in(username).text
        return browser

    def student(self, name):
        return self.room.enrol(name, password=PASSWORD), self.browser(name)

    def on_each(self, browser, path, **more):
        """Each server's reply, with no proxy between."""
        cookies = browser.http.cookies.get_dict()
        urls = [f"http://127.0.0.1:{port}{path}" for port in self.ports]
        return [browser.get(url, cookies=cookies, **more) for url in urls]

    def run(self, statement):
        with self.db.write() as connection:
            connection.exec_driver_sql(statement)

    @contextmanager
    def without(self, table):
        """Makes whatever uses the table fail."""
        self.run(f"ALTER TABLE {table} RENAME TO hidden")
        try:
            yield
        finally:
            self.run(f"ALTER TABLE hidden RENAME TO {table}")

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def logs(self):
        return "".join(log.read_text(encoding="utf-8") for log in self.folder.glob("*.log"))

    def nginx_settings(self):
        """The manual's, with only its addresses and folders changed."""
        text = example("deploying.md", "nginx")
        for theirs, ours in {
            "server 127.0.0.1:8000;": "".join(f"server 127.0.0.1:{each};" for each in self.ports),
            "listen 80;": f"listen 127.0.0.1:{self.plain_port};",
            "listen 443 ": f"listen 127.0.0.1:{self.tls_port} ",
            "https://quiz.example.edu": self.url,
            "/etc/ssl/quizapp": str(self.folder),
            "/var/log/nginx": str(self.folder),
        }.items():
            assert theirs in text
            text = text.replace(theirs, ours)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        spools = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        user = "user root;" if os.geteuid() == 0 else ""  # or its worker could not use the folder
        return f"{user} daemon off; pid nginx.pid; events {{}} http {{ {spools}\n{text}}}"


@contextmanager
def started(command, **more):
    with subprocess.Popen(command, **more) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def deployed(folder, database_url):
    """Both start at once, on an empty database. Only the second trusts the proxy's headers."""
    site, nginx = Deployed(folder), program("nginx")
    certify = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -days 2"
    names = "-subj /CN=quizapp -addext subjectAltName=IP:127.0.0.1"
    command = [program("openssl"), *certify.split(), *names.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(site.nginx_settings())
    settings = {"DATABASE_URL": database_url, "SITE_URL": site.url, "ACCESS_LOG": "on"}

    with ExitStack() as stack:
        for number, port in enumerate(site.ports):
            settings["TRUSTED_PROXIES"] = "127.0.0.1" if number else ""
            options = ["--data", folder / f"data{number}", "--port", str(port), "--workers", "1"]
            server = started(
                [sys.executable, "-m", "quizapp", "serve", *options],
                env=os.environ | {f"QUIZAPP_{name}": settings[name] for name in settings},
                stdout=stack.enter_context((folder / f"{number}.txt").open("w")),
                stderr=stack.enter_context((folder / f"{number}.log").open("w")),
            )
            stack.enter_context(server)
        stack.enter_context(started([nginx, "-p", folder, "-c", "nginx.conf", "-e", "nginx.log"]))
        eventually(lambda: all(each.ok for each in site.on_each(site.browser(), "/healthz")))
        eventually(lambda: site.browser().get("/healthz").ok)

        site.db = stack.enter_context(closing(Database(postgres_url(database_url))))
        site.room = Classroom(site.db)
        yield site
