"""Two servers with their own data folders behave as one site."""

from datetime import timedelta
from decimal import Decimal

from sqlalchemy import select, update

from quizapp.course import tables as t
from quizapp.course.people import sign_ins
from quizapp.course.problem_sets import sets
from quizapp.course.problem_sets.policy import Policy
from tests.course.classroom import DUE, NOW, race, right, wrong
from tests.deployment.deployed import eventually
from tests.exchange.campus import campus_of
from tests.web.visitor import boxes


def test_requests_alternate(site):
    browser = site.browser()
    for _ in range(4):
        browser.get("/forgotten-password")
    for log in ("0.log", "1.log"):
        assert site.read(log).count("GET /forgotten-password") == 2


def test_servers_that_started_together_print_one_link_that_works_once(site):
    (link,) = {site.read(f"{number}.txt").split()[-1] for number in (0, 1)}
    assert link.startswith(f"{site.url}/welcome/")
    browser = site.browser()
    browser.get(link)
    root = {"name": "Root", "username": "root", "password": "a long password"}
    assert "Accounts" in browser.post(link, root).text
    assert [browser.get(link).ok for _ in range(2)] == [False, False]


def test_a_sign_in_starts_and_ends_on_both(site):
    _, browser = site.student("Bo")
    assert all("Sign out" in reply.text for reply in site.on_each(browser, "/"))
    kept = browser.http.cookies.copy()
    browser.post("/sign-out")
    browser.http.cookies = kept
    assert all(reply.is_redirect for reply in site.on_each(browser, "/", allow_redirects=False))


def test_wrong_passwords_count_together(site):
    _, browser = site.student("Cy")
    browser.post("/sign-out")
    for _ in range(sign_ins.MAX_GUESSES):
        browser.post("/sign-in", {"username": "Cy", "password": "misremembered"})
    for _ in range(2):
        assert "Too many" in browser.post("/sign-in", {"username": "Cy", "password": "x"}).text


def test_tries_count_together_even_when_sent_at_once(site):
    student, browser = site.student("Di")
    page = f"/variants/{site.room.open(student=student).id}"
    assert all(reply.ok for reply in race(lambda _: browser.post(page, boxes(wrong())), 4))
    assert len(site.room.open(student=student).tries) == 1
    race(lambda number: browser.post(page, boxes(wrong(number + 1))), 6)
    assert len(site.room.open(student=student).tries) == site.room.set.policy.tries


def test_a_timed_attempt_has_one_clock_and_is_closed_once(site):
    room, (student, browser) = site.room, site.student("Eve")
    policy, points = Policy(due_at=DUE, minutes=30), {"wald-p-value": Decimal(6)}
    quiz = sets.save_set(site.db, room.course, "Quiz", policy, points)
    sets.publish(site.db, quiz, NOW)
    page = f"/courses/{room.course.id}/sets/{quiz.id}"
    assert browser.post(f"{page}/start").ok
    work = room.open(student=student, problem_set=quiz)
    assert browser.post(f"/variants/{work.id}/draft", boxes(right(work))).ok
    attempt = t.attempt.c.set_id == quiz.id

    def pass_minutes(minutes):
        earlier, variant = timedelta(minutes=minutes), t.variant.c.id == work.id
        with site.db.write() as connection:
            for time, row in (t.attempt.c.started_at, attempt), (t.variant.c.draft_at, variant):
                then = connection.scalar(select(time).where(row))
                connection.execute(update(time.table).where(row).values({time: then - earlier}))

    def closed():
        with site.db.read() as connection:
            return connection.scalar(select(t.attempt.c.timed_out).where(attempt))

    pass_minutes(20)
    assert all(0 < r.json()["seconds_left"] <= 600 for r in site.on_each(browser, f"{page}/clock"))
    pass_minutes(11)
    eventually(closed)
    for _ in range(2):
        assert browser.post(f"/variants/{work.id}", boxes(wrong())).status_code == 409
    (only,) = room.open(student=student, problem_set=quiz).tries
    assert only.marking.score == 1


def test_each_score_reaches_the_lms_once(site):
    people = [site.student(name) for name in ("Fay", "Gus")]
    with campus_of(site.room) as campus:
        for student, browser in people:
            work = site.room.open(student=campus.know(student))
            browser.post(f"/variants/{work.id}", boxes(right(work)))
        eventually(lambda: campus.lms.grade("Fay") == campus.lms.grade("Gus") == 6 / 16)
        assert campus.lms.calls == 2


def test_papers_made_on_one_are_served_by_both(site, teacher):
    exam = site.room.draft("Exam", {"wald-p-value": 6})
    papers = f"/courses/{site.room.course.id}/sets/{exam.id}/papers"
    progress = teacher.post(papers, {"count": "2", "size": "a4"}).url
    eventually(lambda: teacher.get(progress).url.endswith(papers))
    one, other = site.on_each(teacher, teacher.html.select_one("a[href$='.pdf']")["href"])
    assert one.content.startswith(b"%PDF") and one.content == other.content
