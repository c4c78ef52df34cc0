import csv
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.error import HTTPError

import pytest

from quizapp.web.server import free_address
from tests.main_job import Person, main_job, running

QUIZAPP = shutil.which("quizapp", path=sysconfig.get_path("scripts"))
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


def serving(folder, port=0):
    return running([QUIZAPP, "serve", "--data", folder, "--port", str(port)], until="/welcome/")


def port_of(printed):
    return int(re.search(r"127\.0\.0\.1:(\d+)", printed)[1])


def complaint(*arguments):
    result = subprocess.run([QUIZAPP, *arguments], capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (1, "")
    assert len(result.stderr.splitlines()) <= 2, result.stderr
    return result.stderr


@pytest.fixture
def folder(tmp_path, database_url, monkeypatch):
    if database_url:
        monkeypatch.setenv("QUIZAPP_DATABASE_URL", database_url)
    return str(tmp_path / "data")


def test_main_job(folder, database_url):
    main_job(QUIZAPP, folder)
    assert Path(folder, "quizapp.sqlite3").exists() is (database_url is None)


@posix_only
def test_port_is_refused_while_served_and_free_after_a_clean_stop(tmp_path):
    with serving(tmp_path / "one") as (server, printed):
        port = port_of(printed)
        assert "in use" in complaint("serve", "--data", tmp_path / "two", "--port", str(port))
        assert not (tmp_path / "two").exists()
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0

    with serving(tmp_path / "one", port) as (server, again):
        assert again == printed
    assert server.returncode == 0


@posix_only
def test_workers_do_not_outlive_a_killed_server(tmp_path):
    with serving(tmp_path) as (server, printed):
        server.kill()
        server.communicate(timeout=30)  # returns when the last worker lets go of the pipe
    assert free_address("127.0.0.1", port_of(printed))


def test_sender_of_an_oversized_form_gets_an_answer(tmp_path):
    with serving(tmp_path) as (_, printed):
        person = Person()
        person.open(printed.split()[-1])
        with pytest.raises(HTTPError, match="413"):
            person.send({"name": "x" * 20_000_000})


def test_unusable_data_folder_gets_one_message(tmp_path):
    (tmp_path / "file").touch()
    assert "data folder" in complaint("serve", "--data", tmp_path / "file" / "x", "--port", "0")
    (tmp_path / "quizapp.sqlite3").write_text("not a database " * 100)
    assert "not a database" in complaint("serve", "--data", tmp_path, "--port", "0")


def test_grades_creates_no_site(folder):
    assert "no site" in complaint("grades", "1", "--data", folder)
    assert not Path(folder).exists()


def test_grades_of_an_unknown_course_lists_the_courses(room, folder):
    assert "STAT 201 Inference" in complaint("grades", "biology", "--data", folder)


def test_grades_writes_a_file_without_importing_numpy(room, folder, tmp_path):
    file = tmp_path / "grades.csv"
    arguments = ["grades", "INFERENCE", "--data", folder, "--format", "csv", "-o"]
    command = [sys.executable, "-X", "importtime", "-m", "quizapp", *arguments, file]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "Ada,ada" in file.read_text(encoding="utf-8")
    assert "sqlalchemy" in imports and " numpy" not in imports
    assert "cannot write" in complaint(*arguments, tmp_path / "missing" / "grades.csv")


@posix_only
def test_demo_serves_a_simulated_class_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("QUIZAPP_DATABASE_URL", "to be ignored")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with running([QUIZAPP, "demo", "--port", "0"], until="username: student") as (_, printed):
        for username, password in re.findall(r"username: (\w+) +password: (\w+)", printed)[::-1]:
            person = Person()
            person.open(f"http://127.0.0.1:{port_of(printed)}/")
            person.send({"username": username, "password": password})
            person.follow(r"Statistical Inference \(simulated class\)")
        exported = person.fetch(f"{person.url}/grades.csv").decode("utf-8-sig")
        rows = list(csv.DictReader(exported.splitlines()))
        assert len(rows) == 30
        assert len({row["Percent"] for row in rows}) > 5
    assert list(tmp_path.glob("quizapp-*")) == []
