"""What the servers' and nginx's logs say, and what they never say."""

import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from quizapp.course.people import links
from quizapp.web.request_log import SLOW_SECONDS
from tests.course.classroom import NOW, PASSWORD, wrong
from tests.deployment.deployed import eventually
from tests.main_job import Person, running
from tests.web.visitor import boxes

STAMP = r"(?m)^\d{4}-\d\d-\d\dT[\d:.]+\+00:00"


def test_faults_are_logged_without_secrets_or_answers(site):
    student, browser = site.student("Jo")
    token, code = links.invite_instructor(site.db, NOW), site.room.course.join_code
    link = f"/welcome/{token}"
    for path in link, f"{link}/", f"/sign-in?next={link}", f"/join/{code}":
        browser.get(path, headers={"Referer": site.url + link})
    with site.without("link"):
        assert browser.get(link).status_code == 500

    page, answers = f"/variants/{site.room.open(student=student).id}", wrong(4321)
    browser.post(f"{page}/draft", boxes(answers))
    site.run("ALTER TABLE submission ADD CONSTRAINT never CHECK (false) NOT VALID")
    try:  # PostgreSQL's message quotes the row that it refuses
        assert browser.post(page, boxes(answers)).status_code >= 500
    finally:
        site.run("ALTER TABLE submission DROP CONSTRAINT never")

    logs = site.logs()
    assert re.search(rf"{STAMP} ERROR \[\d+\] GET /welcome/<token> failed\nProgrammingError", logs)
    assert "in stored_link" in logs and "CheckViolation" in logs
    assert f"POST {page}/draft 200" in logs and "POST /sign-in 303" in logs
    first_link = site.read("0.txt").rpartition("/")[2].strip()
    cookies = browser.http.cookies.values()
    for private in token, first_link, code, PASSWORD, answers["w"], browser.token, *cookies:
        assert private not in logs


def test_a_slow_request_is_logged(site):
    waiting = "SELECT count(*) FROM pg_locks WHERE relation = 'link'::regclass AND NOT granted"
    with ThreadPoolExecutor() as pool, site.db.write() as connection:
        connection.exec_driver_sql("LOCK TABLE link")
        pool.submit(site.browser().get, "/welcome/slow")
        eventually(lambda: connection.exec_driver_sql(waiting).scalar())
        time.sleep(SLOW_SECONDS)
    assert re.search(rf"{STAMP} WARNING \[\d+\] Slow: \S+ GET /welcome/<token> 404", site.logs())


def test_by_default_a_quiet_server_logs_its_start_and_stop(tmp_path, capfd):
    serve = [sys.executable, "-m", "quizapp", "serve", "--data", tmp_path, "--port", "0"]
    with running([*serve, "--workers", "1"], until="/welcome/") as (_, printed):
        Person().open(printed.split()[-1])
    told = re.findall(rf"{STAMP} INFO \[\d+\] (\w+)", capfd.readouterr().err)
    assert told == ["Started", "Stopped"]
