import pytest
from playwright.sync_api import expect

from tests.browser.test_main_job import PHONE, follow, inspect, new_page, press, sign_up

pytestmark = pytest.mark.browser

CSV = "Name;Before;After\n" + "".join(
    f"P{n};{50 + n % 17},5;{55 + n * n % 23}\n" for n in range(60)
)


def test_the_preview_follows_the_text_and_a_fault_leads_to_its_line(browser, first_link):
    errors = []
    page = new_page(browser, errors, viewport={"width": 1100, "height": 900})
    page.goto(first_link)
    sign_up(page, "Tess Teacher", "Create account")
    follow(page, "Create a course")
    page.get_by_label("Title").fill("Inference")
    press(page, "Create course")
    follow(page, "Problems")
    follow(page, "Sample from your data set")

    source, preview = page.locator("#source"), page.locator("#preview")
    text = source.input_value().replace("large class", "large school")
    source.fill(text.replace("s / sqrt(n)", "s / sqrt(m)"))
    expect(preview).to_contain_text("there is no m")
    preview.get_by_role("link", name="Line").click()
    selected = source.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)")
    assert selected == 'formula = "s / sqrt(m)"'
    source.fill(text)
    expect(preview).to_contain_text("large school")

    preview.get_by_label("Mean change (after").fill("1234.5")
    press(page, "Mark these answers")
    expect(preview).to_contain_text("Incorrect")

    upload = {"name": "class.csv", "mimeType": "text/csv", "buffer": CSV.encode()}
    page.locator("#data").set_input_files(upload)
    press(page, "Upload the data")
    expect(page.locator("main")).to_contain_text("Read 60 rows of 2 columns")
    press(page, "Save")
    expect(page.locator("main")).to_contain_text("You can now add it to a set")
    assert source.input_value() == text
    page.set_viewport_size(PHONE)
    page.reload()
    inspect(page)
    follow(page, "Problems")
    inspect(page)
    assert errors == []
