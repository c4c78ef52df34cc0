"""The database stops taking writes in the middle of an exam, and then comes back."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import browser  # noqa: F401
from tests.durability.hall import open_hall
from tests.durability.load import EXAM, Load
from tests.durability.replay import stored_tries
from tests.postgres import throw_away_cluster


@pytest.fixture(params=["sqlite", "postgresql"])
def outage(request, tmp_path):
    """A hall, a way to break its database, and a way to mend it."""
    if request.param == "sqlite":
        with open_hall(tmp_path, None) as hall:
            limit = hall.server.limit_files
            yield hall, lambda: limit(2000), lambda: limit(None)  # less than one page
    else:
        with throw_away_cluster() as cluster, open_hall(tmp_path, cluster.new_database()) as hall:
            yield hall, cluster.stop, cluster.start


def test_work_under_load_is_stored_or_refused_and_succeeds_on_retry(outage):
    hall, fail, mend = outage
    load = Load(hall)
    for _ in range(3):
        load.interrupt(fail)
        mend()
        load.check()
    load.finish()
    assert load.cut_short


@pytest.mark.browser
@pytest.mark.parametrize("script", [True, False])
def test_student_is_told_keeps_their_answers_and_retries(outage, browser, script):  # noqa: F811
    hall, fail, mend = outage

    @contextmanager
    def failing():
        fail()
        yield
        mend()

    student, exam = hall.student(), hall.publish(EXAM)
    variant_id, _ = hall.seat(student, exam)
    site = f"http://127.0.0.1:{hall.server.port}"
    page = browser.new_page(base_url=site, java_script_enabled=script)
    cookie = {"name": student.cookie.key, "value": student.cookie.value, "url": site}
    page.context.add_cookies([cookie])
    page.goto(f"/variants/{variant_id}")

    if script:
        with failing():
            page.locator("#answer-df").fill("4320")
            expect(page.locator("#save-trouble")).to_contain_text("Not saved", timeout=30_000)
            expect(page.locator("#answer-df")).to_have_value("4320")
        expect(page.locator("#saving")).to_have_text("Saved, not submitted", timeout=30_000)

    with failing():
        page.locator("#answer-df").fill("4321")
        page.locator("button[form=answers].primary").click()
        expect(page.get_by_role("alert")).to_contain_text("not saved", timeout=30_000)
        expect(page.get_by_role("alert")).to_contain_text("4321")
    page.get_by_role("button", name="these answers again").click()
    expect(page.locator("#answer-df")).to_have_value("4321", timeout=30_000)

    page.goto(f"{hall.path(exam)}/finish")
    with failing():
        page.get_by_role("button", name="Finish and hand in").click()
        expect(page.get_by_role("heading", name="Not saved")).to_be_visible(timeout=30_000)
    page.get_by_role("button", name="Hand in again").click()
    expect(page.get_by_text("Your answers are handed in.")).to_be_visible(timeout=30_000)
    assert [each.answers["df"] for each in stored_tries(hall)[variant_id]] == ["4321"]
