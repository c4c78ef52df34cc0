"""What a person does in a browser, by the labels that they see."""

from axe_playwright_python.sync_playwright import Axe

PHONE = {"width": 360, "height": 740}
_AXE = {"resultTypes": ["violations"], "rules": {"target-size": {"enabled": True}}}  # WCAG 2.2


def new_page(browser, errors, **options):
    """A person's own browser. Console errors, which include the CSP's, are added to `errors`."""
    page = browser.new_context(**options).new_page()
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    return page


def inspect(page, themes=("dark", "light")):
    """Accessible in each theme, and no wider than the screen."""
    page.wait_for_load_state()
    for theme in themes:
        page.emulate_media(color_scheme=theme)
        results = Axe().run(page, options=_AXE)
        assert results.violations_count == 0, f"{page.url}\n{results.generate_report()}"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def download(page, name):
    """The path of the file that a link or button gives."""
    with page.expect_download() as started:
        page.get_by_text(name, exact=True).click()
    return started.value.path()


def sign_up(page, name, button):
    page.get_by_label("Full name").fill(name)
    page.get_by_label("Username").fill(name.split()[0])
    page.get_by_label("Password").fill("correct horse")
    press(page, button)


def data_shown(page):
    page.wait_for_load_state()
    return [float(cell) for cell in page.locator(".data td").all_inner_texts()]
