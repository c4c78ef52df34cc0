"""An LMS at localhost frames the site at 127.0.0.1, which to a browser is another site."""

import pytest
from playwright.sync_api import expect

from quizapp.course.lms import platforms
from quizapp.course.people.accounts import Rank
from quizapp.course.people.courses import course_named, create_course
from quizapp.exchange.lti import setup
from quizapp.web.app import create_app
from tests.browser.steps import PHONE, follow, inspect, new_page, press
from tests.course.classroom import NOW, PASSWORD
from tests.loopback import serving
from tests.web.lms import INSTRUCTOR, Lms

pytestmark = pytest.mark.browser


@pytest.fixture
def database_url():
    return None


@pytest.fixture
def campus(db, monkeypatch):
    lms = Lms()
    with serving(None) as tool, serving(lms.app) as platform:
        site = f"http://127.0.0.1:{tool.port}"
        monkeypatch.setenv("QUIZAPP_SITE_URL", site)
        tool.app = create_app(db, "a secret for tests")
        lms.meet(f"http://localhost:{platform.port}", site)
        yield lms, site, tool


def sign_in(page, username):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")


def open_frame(page, lms, *who, **details):
    page.goto(f"{lms.url}/course/{lms.visit(*who, **details)}")
    return page.frame_locator("iframe")


def without_cookies_in_frames(app):
    """As in a browser that refuses even partitioned ones, which Chromium cannot be set to do."""

    def serve(environ, start_response):
        if environ.get("HTTP_SEC_FETCH_DEST") == "iframe":
            environ.pop("HTTP_COOKIE", None)
        return app(environ, start_response)

    return serve


def test_from_registration_to_a_marked_answer(campus, room, browser):
    (lms, site, tool), errors = campus, []
    root = room.account("root", Rank.ADMINISTRATOR, PASSWORD)

    room.course = create_course(room.db, root, "Statistics", "", "UTC", NOW)
    room.publish("Week 2", {"wald-p-value": 6})

    admin = new_page(browser, errors, viewport=PHONE)
    admin.goto(f"{site}/admin")
    sign_in(admin, "root")
    follow(admin, "Learning management systems")
    inspect(admin)
    follow(admin, "Register Moodle")
    admin.get_by_label("Address").fill(lms.url)
    admin.get_by_label("Client ID").fill("client-1")
    admin.get_by_label("Deployment IDs").fill("1:a")
    press(admin, "Register")
    expect(admin.get_by_text("its keys were fetched")).to_be_visible()

    frame = open_frame(admin, lms, "t", INSTRUCTOR, deep=True)
    press(frame, "Sign in to my account")
    sign_in(frame, "root")
    press(frame, "Continue as root (root)")
    frame.get_by_label("Statistics").check()
    press(frame, "Link the course")
    frame.get_by_label("Week 2").check()
    press(frame, "Use this set")
    expect(frame.get_by_text("The LMS has the link.")).to_be_visible()
    custom = lms.items[0]["custom"]

    student = new_page(browser, errors, viewport=PHONE)
    blocking = {"enableThirdPartyCookieRestriction": True}
    blocking |= {"disableThirdPartyCookieMetadata": True, "disableThirdPartyCookieHeuristics": True}
    student.context.new_cdp_session(student).send("Network.setCookieControls", blocking)
    frame = open_frame(student, lms, "s", name="Bo Li", custom=custom)
    expect(frame.get_by_role("heading", name="Week 2")).to_be_visible()
    follow(frame, "Wald")
    frame.locator("[name=answer-w]").fill("98765.43")
    frame.get_by_role("button", name="Submit").first.click()
    expect(frame.locator("#result")).to_be_visible()
    assert all("_framed" in cookie["name"] for cookie in student.context.cookies())

    tool.app = without_cookies_in_frames(tool.app)
    student = new_page(browser, errors, viewport=PHONE)
    frame = open_frame(student, lms, "s", custom=custom)
    with student.context.expect_page() as opened:
        follow(frame, "Open in a new window")
    expect(opened.value.get_by_role("heading", name="Week 2")).to_be_visible()
    expect(opened.value.get_by_role("link", name="Bo Li")).to_be_visible()
    assert errors == []


def test_a_launchs_own_pages_are_accessible_and_need_no_script(campus, room, browser):
    lms, _, _ = campus
    platforms.register(room.db, lms.form | setup.usual_addresses("moodle", lms.url))
    room.account("grace", Rank.INSTRUCTOR, PASSWORD)
    page = new_page(browser, [], viewport=PHONE)
    page.route("**/*lti*.js*", lambda route: route.abort())
    page.goto(lms.login_url(lms.visit("t", INSTRUCTOR, deep=True)))
    page.get_by_text("Signing in does not work").click()
    inspect(page)
    press(page, "Sign in to my account")
    sign_in(page, "grace")
    press(page, "Continue as grace (grace)")
    page.get_by_label("A new course, with").check()
    inspect(page)
    press(page, "Link the course")
    expect(page.get_by_text("No problem sets yet")).to_be_visible()
    room.course = course_named(room.db, "ST2")
    room.draft("Week 2", {"t-test": 1})
    page.reload()
    page.get_by_label("Week 2").check()
    inspect(page)
    press(page, "Use this set")
    press(page, "Return to Moodle")
    expect(page.get_by_text("The LMS has the link.")).to_be_visible()
