"""Every page that has an address: accessible in both themes, narrow enough, and self-contained."""

import pytest

from quizapp.web.app import create_app
from tests.browser.steps import PHONE, inspect, new_page, press
from tests.course.classroom import wrong
from tests.loopback import serving
from tests.web.routes import ROUTES, account_for, url, url_values
from tests.web.visitor import Visitor

pytestmark = pytest.mark.browser

ROLES = ["anonymous", "owner", "teacher", "administrator"]


@pytest.fixture
def database_url():
    return None


@pytest.fixture
def site(db):
    app = create_app(db, "a secret for tests")
    with serving(app) as server:
        yield app, f"http://127.0.0.1:{server.port}"


def phone_of(account, site, browser, errors):
    app, address = site
    name = app.config["SESSION_COOKIE_NAME"]
    cookie = Visitor(app, account).client.get_cookie(name).value
    page = new_page(browser, errors, viewport=PHONE)
    page.context.add_cookies([{"name": name, "value": cookie, "url": address}])
    return page


def endpoints_for(role):
    """Each page is seen by the least of its roles. Students and staff both see shared ones."""
    for method, endpoint, roles in ROUTES:
        least = next((each for each in ROLES if each in roles), None)
        shared = role == "teacher" and role in roles and "outsider" not in roles
        if method == "GET" and (least == role or shared):
            yield endpoint


def test_no_page_is_left_out():
    seen = {endpoint for role in ROLES for endpoint in endpoints_for(role)}
    assert seen == {endpoint for method, endpoint, _ in ROUTES if method == "GET"}


@pytest.mark.parametrize("role", ROLES)
def test_each_page_passes_axe_and_fits_a_phone(site, room, browser, role):
    (app, address), ids, fetched = site, url_values(room), []
    room.submit(wrong())
    page = phone_of(account_for(room, role), site, browser, [])
    page.on("request", lambda request: fetched.append(request.url))
    for endpoint in endpoints_for(role):
        target = address + url(app, endpoint, ids)
        if page.request.get(target).body().lstrip().startswith(b"<!doctype html>"):
            page.goto(target)
            inspect(page)
    assert len(fetched) > 3 and all(each.startswith(address) for each in fetched)


def test_the_calculator_finds_an_area_and_a_quantile(site, room, browser):
    errors = []
    page = phone_of(room.student, site, browser, errors)
    page.goto(f"{site[1]}/calculator/t")
    page.get_by_label("Degrees of freedom").fill("4")
    page.get_by_label("Region", exact=True).select_option("Both tails")
    page.locator("#number").fill("1.414")
    press(page, "Calculate")
    assert "= 0.2302" in page.get_by_role("status").inner_text()
    inspect(page)

    page.get_by_label("Find").select_option("A value (quantile)")
    assert page.get_by_label("Other end").is_hidden()
    page.get_by_role("textbox", name="Probability in the region").fill("5%")
    page.keyboard.press("Enter")
    page.get_by_text("T ≥ 2.77645) = 0.05").wait_for()
    assert errors == []
