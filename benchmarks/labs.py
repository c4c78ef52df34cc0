"""Times a slider's change in Chromium, from the key press to the frame after the new figures."""

import shutil
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.server import serving, signed_in
from quizapp.course.database import Database
from quizapp.course.people.accounts import Rank, add_account, newcomer
from quizapp.course.site import prepare
from quizapp.engine.labs import LABS
from quizapp.engine.labs.lab import Lab
from quizapp.web.app import create_app

CHANGES = 40

# A task queued from an animation frame runs once that frame has been painted.
_WATCH = """() => {
  window.shown = new Promise((resolve) => addEventListener("keydown", (key) => {
    const painted = () => resolve(performance.now() - key.timeStamp);
    new MutationObserver((_, observer) => {
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(painted));
    }).observe(document.getElementById("outcome"), { childList: true });
  }, { once: true }));
}"""


def run() -> dict[str, dict[str, float]]:
    results = {}
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        name, _, value = _cookie(Path(folder)).partition("=")
        with serving("quizapp", "serve", "--data", folder, "--port", "0") as port:
            url = f"http://127.0.0.1:{port}"
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(base_url=url)
            page.context.add_cookies([{"name": name, "value": value, "url": url}])
            for lab in LABS.values():
                times = _changes(page, lab)
                results[lab.id] = {"median_ms": median(times), "worst_ms": max(times)}
                print(f"{lab.id:18}{median(times):5.0f} ms, at worst {max(times):.0f} ms")
            browser.close()
    return results


def _cookie(folder: Path) -> str:
    site, person = prepare(folder), newcomer("Simulated", "simulated", None)
    with closing(Database(site.url)) as db:
        with db.write() as connection:
            account = add_account(connection, person, Rank.STUDENT, datetime.now(UTC))
        return signed_in(create_app(db, site.secret), account)[0]


def _changes(page: Page, lab: Lab) -> list[float]:
    """At the largest n, where a lab does the most work."""
    largest = next(slider.high for slider in lab.sliders if slider.name == "n")
    page.goto(f"/labs/{lab.id}?n={largest}")
    page.locator("#n").focus()
    times = []
    for key in ("ArrowLeft", "ArrowRight") * (CHANGES // 2):
        page.evaluate(_WATCH)
        page.keyboard.press(key)
        times.append(page.evaluate("window.shown"))
    return times
