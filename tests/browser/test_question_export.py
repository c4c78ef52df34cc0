"""Exporting a problem from the bank, on a phone."""

from tests.browser.steps import PHONE, download, follow, inspect, new_page, sign_up
from tests.exchange.platforms import read_canvas


def test_a_problem_is_downloaded_for_canvas(browser, first_link):
    errors = []
    page = new_page(browser, errors, viewport=PHONE)
    page.goto(first_link)
    sign_up(page, "Tess Teacher", "Create account")
    page.goto(first_link.split("/welcome/")[0] + "/bank/z-cutoff")
    follow(page, "Export questions")
    follow(page, "Export for Canvas instead")
    inspect(page)

    page.get_by_label("Variants of each problem").fill("3")
    _, groups = read_canvas(download(page, "Download for Canvas").read_bytes())
    assert [len(group.items) for group in groups] == [3, 3]
    assert errors == []
