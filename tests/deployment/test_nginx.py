"""The site behind the manual's nginx, with an https address."""

import csv
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests

from quizapp.course import tables
from quizapp.course.lms import platforms
from quizapp.exchange.lti import setup
from tests.browser.conftest import browser as browser
from tests.course.classroom import PASSWORD, wrong
from tests.deployment.deployed import eventually
from tests.loopback import serving
from tests.web.lms import INSTRUCTOR, Lms
from tests.web.visitor import boxes


def test_plain_http_leads_to_https_and_cookies_stay_there(site):
    reply = site.browser().get(f"http://127.0.0.1:{site.plain_port}/sign-in?next=/account")
    assert reply.url == f"{site.url}/sign-in?next=/account"
    assert {"Secure", "HttpOnly", "SameSite=Lax"} <= set(reply.headers["Set-Cookie"].split("; "))
    assert reply.headers["Strict-Transport-Security"] == "max-age=31536000"


def test_links_start_with_the_sites_address_whatever_the_headers_say(site, teacher):
    page, other = f"/courses/{site.room.course.id}", {"X-Forwarded-Host": "other.invalid"}
    for reply in teacher.get(page), *site.on_each(teacher, page, headers=other):
        assert f'id="join-link">{site.url}/join/' in reply.text


def test_a_form_must_come_from_the_site(site):
    student, browser = site.student("Hal")
    page = f"/variants/{site.room.open(student=student).id}"
    for headers in {"Referer": "https://other.invalid/"}, {"Origin": "null"}, {}:
        reply = browser.post(page, boxes(wrong()), headers)
        assert reply.status_code == 400 and wrong()["w"] in reply.text
    assert not site.room.open(student=student).tries
    for number, name in enumerate(("Referer", "Origin")):
        assert browser.post(page, boxes(wrong(number)), {name: site.url}).ok


@pytest.mark.browser
def test_chromium_signs_in_and_out(site, browser):
    site.room.enrol("Kim", password=PASSWORD)
    page = browser.new_page(ignore_https_errors=True)  # the certificate is self-signed
    page.goto(site.url)
    page.fill("[name=username]", "Kim")
    page.fill("[name=password]", PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url(f"{site.url}/sign-in*")
    assert [cookie["secure"] for cookie in page.context.cookies()] == [True]


def test_only_a_trusted_proxy_names_the_client(site):
    site.on_each(site.browser(), "/healthz", headers={"X-Forwarded-For": "192.0.2.1, 192.0.2.7"})
    assert "192.0.2." not in site.read("0.log")
    assert "192.0.2.7 GET /healthz 200" in site.read("1.log")


def test_large_uploads_reach_the_site_and_a_long_export_arrives_whole(site, teacher):
    course = f"/courses/{site.room.course.id}"
    rows = [f"Student {n},s{n}@example.edu,{'note ' * 800}" for n in range(400)]
    roster = "\n".join(["Name,Email,Notes", *rows])
    assert len(roster) > 1 << 20  # nginx's own limit
    assert teacher.post(f"{course}/roster", files={"file": ("roster.csv", roster)}).ok
    carried = {name: teacher.html.find(attrs={"name": name}) for name in ("entries", "plan")}
    fields = {name: field["value"] for name, field in carried.items()}
    assert "Added 400" in teacher.post(f"{course}/roster/confirm", fields).text

    refused = teacher.post(f"{course}/roster", files={"file": ("roster.csv", roster * 4)})
    assert refused.status_code == 413 and "Nothing was saved" in refused.text

    grades = teacher.get(f"{course}/grades.csv").content.decode("utf-8-sig")
    assert sum(row[0].startswith("Student ") for row in csv.reader(grades.splitlines())) == 400


@pytest.fixture
def export(site):
    site.room.submit(wrong(), student=site.room.enrol(f"Ivy{site.room.count(tables.account)}"))
    return f"/courses/{site.room.course.id}/grades.csv?format=submissions"


def test_a_streamed_export_arrives_as_it_was_sent(site, teacher, export):
    reply = teacher.get(export)
    assert reply.headers["Transfer-Encoding"] == "chunked" and wrong()["w"] in reply.text
    assert reply.content == site.on_each(teacher, export)[0].content


def test_an_export_that_fails_part_way_is_not_taken_for_whole(site, teacher, export):
    with site.without("grade"), pytest.raises(requests.RequestException):
        teacher.get(export)
    assert "grades.csv failed part-way" in site.logs()
    eventually(lambda: all(teacher.get("/healthz").ok for _ in range(2)))


def test_an_lms_may_frame_its_launch_and_nobody_else_may_frame_anything(site):
    browser, lms = site.browser(), Lms()
    assert "frame-ancestors 'none'" in browser.get("/sign-in").headers["Content-Security-Policy"]
    with serving(lms.app) as server:
        lms.meet(f"http://127.0.0.1:{server.port}", site.url)
        platforms.register(site.db, lms.form | setup.usual_addresses("moodle", lms.url))
        login = browser.get(lms.login_url(lms.visit("t", INSTRUCTOR)), allow_redirects=False)
        assert all(cookie.secure for cookie in login.cookies)
        for name in browser.http.cookies.keys():  # noqa: SIM118
            if "_framed" not in name:  # which a browser withholds from a frame on another site
                del browser.http.cookies[name]
        asked = browser.get(login.headers["Location"], allow_redirects=False)
        cookie = set(asked.headers["Set-Cookie"].split("; "))
        assert {"Secure", "SameSite=None", "Partitioned"} <= cookie
        fields = lms.answer(dict(parse_qsl(urlsplit(asked.headers["Location"]).query)))
        landed = browser.post("/lti/launch", fields, {"Referer": lms.url})

    assert landed.ok and "X-Frame-Options" not in landed.headers
    assert landed.headers["Content-Security-Policy"].endswith(f"frame-ancestors {lms.url}")
    assert not any(fields[name] in site.logs() for name in ("state", "id_token"))
