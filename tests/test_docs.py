"""The manual's examples work, and its generated page is current."""

import re
import textwrap
from pathlib import Path

from quizapp.engine import reference
from quizapp.engine.check import check
from quizapp.engine.problem_file import parse

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]


def example(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return textwrap.dedent(re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1])


def test_the_quick_start_problem_is_sound():
    assert check(parse(example("problems.md", "toml"), "margin"), draws=30).faults == {}


def test_the_python_example_prints_what_it_says(capsys):
    exec(example("commands.md", "python"), {})
    assert "0.5 variance_for_se" in capsys.readouterr().out


def test_the_function_reference_is_current():
    assert (ROOT / "docs/functions.md").read_text(encoding="utf-8") == reference.markdown()


def test_every_setting_is_in_the_table():
    source = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("quizapp/**/*.py"))
    manual = (ROOT / "docs/running.md").read_text(encoding="utf-8")
    table = manual.partition("## Settings")[2].partition("\n## ")[0]
    assert {name for name in re.findall(r"QUIZAPP_\w+", source) if name not in table} == set()


def test_every_code_block_is_closed():
    for page in PAGES:
        fences = re.findall(r"^ *```", page.read_text(encoding="utf-8"), re.MULTILINE)
        assert len(fences) % 2 == 0, page.name


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_between_pages_leads_to_a_file_and_heading():
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {name}#{anchor}"
