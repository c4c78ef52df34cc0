"""The code under a solution, on a phone."""

from tests.browser.steps import PHONE, inspect, new_page, press, sign_up


def test_the_code_unfolds_by_keyboard_and_is_copied_whole(browser, first_link):
    errors = []
    page = new_page(
        browser, errors, viewport=PHONE, permissions=["clipboard-read", "clipboard-write"]
    )
    page.goto(first_link)
    sign_up(page, "Tess Teacher", "Create account")
    page.goto(first_link.split("/welcome/")[0] + "/bank/t-test")

    for language in ("R", "Python"):
        page.get_by_text(f"Do it in {language}").press("Enter")
    inspect(page)

    press(page, "Copy the R code")
    page.get_by_text("Copied").wait_for()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("x <- c(")
    assert copied.endswith("reject <- p <= alpha\n\nprint(data.frame(xbar, s, t, p, reject))")
    assert errors == []
