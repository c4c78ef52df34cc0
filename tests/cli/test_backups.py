"""The commands for backups and for a student's data, and a backup of a site under load."""

import json
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from click.testing import CliRunner
from sqlalchemy import func, select

from quizapp.cli import quizapp
from quizapp.course import tables as t
from quizapp.course.answering.variants import new_practice
from quizapp.course.site import existing_database
from tests.course.classroom import NOW, PASSWORD
from tests.course.lived_in import NAME, USERNAME
from tests.course.stored_site import contents, lived_in_site
from tests.main_job import Person, running

QUIZAPP = [sys.executable, "-m", "quizapp"]


def run(*arguments, typing=None):
    return CliRunner().invoke(quizapp, list(map(str, arguments)), input=typing)


def keep_answering(address, username, variants, acknowledged, stop):
    person = Person()
    person.open(address)
    person.send({"username": username, "password": PASSWORD})
    for variant_id in variants:
        person.open(f"/variants/{variant_id}")
        for number in range(90):
            if stop.wait(0.02):
                return
            person.send({"answer-w": f"{9000 + number}.5"})
            acknowledged.append((variant_id, f"{9000 + number}.5"))


def test_backup_under_load_restores_whole_into_the_other_database(
    tmp_path, database_url, new_postgres_database, monkeypatch
):
    folder, file = tmp_path / "data", tmp_path / "site.backup"
    lived_in_site().put(folder, database_url)
    with closing(existing_database(folder, database_url)) as db:
        bo = lived_in_site().room(db).bo
        variants = [new_practice(db, bo, "wald-p-value", NOW) for _ in range(15)]
    monkeypatch.setenv("QUIZAPP_DATABASE_URL", database_url or "")
    acknowledged, stop = [], threading.Event()
    serve = [*QUIZAPP, "serve", "--data", folder, "--port=0", "--workers=1"]
    with running(serve, until="serving at") as (_, printed), ThreadPoolExecutor() as pool:
        address = re.search(r"http://\S+", printed)[0]
        students = [
            pool.submit(keep_answering, address, "bo", variants[n::3], acknowledged, stop)
            for n in range(3)
        ]
        try:
            while len(acknowledged) < 10 and not any(each.done() for each in students):
                stop.wait(0.05)
            before = set(acknowledged)
            command = [sys.executable, "-X", "importtime", *QUIZAPP[1:], "backup", file]
            made = subprocess.run([*command, "--data", folder], capture_output=True, text=True)
        finally:
            stop.set()
        assert [each.result() for each in students] == [None] * 3
    assert made.returncode == 0 and " numpy" not in made.stderr
    assert len(acknowledged) > len(before) >= 10

    other = None if database_url else new_postgres_database()
    monkeypatch.setenv("QUIZAPP_DATABASE_URL", other or "")
    assert "Restored" in run("restore", file, "--data", tmp_path / "copy").output
    with closing(existing_database(tmp_path / "copy", other)) as db, db.read() as connection:
        sent = connection.execute(select(*t.submission.c["variant_id", "answers"]))
        assert before <= {(id, answers.get("w")) for id, answers in sent}
        tries = select(func.count()).where(t.submission.c.variant_id == t.variant.c.id)
        uneven = select(t.variant.c.id).where(t.variant.c.tries_used != tries.scalar_subquery())
        assert connection.scalars(uneven.filter_by(item_id=None)).all() == []
        unmarked = t.submission.c.id.not_in(select(t.grade.c.submission_id))
        assert connection.scalars(select(t.submission.c.id).where(unmarked)).all() == []
        for uploads in ("data_set", "batch_file"):
            assert contents(db)[uploads] == lived_in_site().contents[uploads]


def test_check_restores_nothing_and_backup_makes_no_site(tmp_path):
    data = ("--data", tmp_path / "data")
    assert "whole backup" in run("restore", lived_in_site().backup, "--check", *data).output
    assert "no site" in str(run("backup", tmp_path / "file", *data).exception)
    assert "cannot read" in str(run("restore", tmp_path / "file", *data).exception)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("confirming", [[], ["--confirm", USERNAME]])
def test_student_is_exported_and_then_erased(tmp_path, confirming):
    lived_in_site().put(tmp_path)
    student = (USERNAME, "--data", tmp_path)
    assert "Nothing was erased" in str(run("erase-student", *student, typing="y\n").exception)
    printed = json.loads(run("export-student", *student).output)
    run("export-student", *student, "-o", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_bytes())["records"] == printed["records"]
    assert printed["records"]["account"][0]["name"] == NAME

    erased = run("erase-student", *student, *confirming, typing=f"{USERNAME}\n")
    assert f"Erased {NAME}" in erased.output
    assert "nobody has" in str(run("export-student", *student).exception)
