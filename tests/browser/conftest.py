import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.main_job import running


@pytest.fixture
def browser():
    with sync_playwright() as playwright:
        names = ("chromium", "chromium-browser", "google-chrome")
        found = next(filter(None, map(shutil.which, names)), playwright.chromium.executable_path)
        if not Path(found).exists():
            pytest.skip("Chromium is not installed; try `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def first_link(tmp_path):
    """Runs `quizapp serve`, and gives the link that makes its administrator."""
    command = [sys.executable, "-m", "quizapp", "serve", "--data", tmp_path, "--port=0"]
    with running(command, until="/welcome/") as (_, printed):
        yield printed.split()[-1]
