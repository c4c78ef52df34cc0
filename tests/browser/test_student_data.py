"""An administrator exports a student's data and erases them, on a phone."""

import json
import re
import sys

from tests.browser.steps import PHONE, download, follow, inspect, new_page, press
from tests.course.classroom import PASSWORD
from tests.course.lived_in import NAME, USERNAME
from tests.course.stored_site import lived_in_site
from tests.main_job import running


def test_a_student_is_exported_and_erased(browser, tmp_path):
    lived_in_site().put(tmp_path)
    errors = []
    page = new_page(browser, errors, viewport=PHONE)
    command = [sys.executable, "-m", "quizapp", "serve", "--data", tmp_path, "--port=0"]
    with running([*command, "--workers=1"], until="serving at") as (_, printed):
        page.goto(re.search(r"http://\S+", printed)[0] + "/admin?q=e")
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        inspect(page)
        assert page.get_by_role("link", name="Export or erase Dee Waiting").is_visible()
        follow(page, f"Export or erase {NAME}")
        inspect(page)
        exported = json.loads(download(page, "Download their data").read_bytes())
        assert exported["records"]["account"][0]["username"] == USERNAME
        assert errors == []

        page.get_by_label("To confirm").fill("yes")
        press(page, "Erase for good")
        assert "Nothing was erased" in page.inner_text("main")
        page.get_by_label("To confirm").fill(USERNAME)
        press(page, "Erase for good")
        assert f"{NAME} has been erased" in page.inner_text("body")
        page.get_by_label("Name or username").fill("zenobia")
        press(page, "Search")
        assert "Nobody’s name" in page.inner_text("main")
