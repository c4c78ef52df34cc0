"""Typesets real PDFs, and reads them back with poppler."""

import io
import re
import shutil
import subprocess
import unicodedata
from collections import Counter
from functools import partial
from pathlib import Path

import pypdf
import pytest
import typst
from bs4 import BeautifulSoup

from quizapp.engine import bank, data, display, solution
from quizapp.engine.problem_file import parse
from quizapp.engine.variant import draw, supply
from quizapp.errors import QuizappError
from quizapp.exchange.paper import PageSize, Paper, PaperProblem, part_label, press, typeset

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")

MARGIN = 20 / 25.4 * 72


def poppler(pdf, *command):
    return subprocess.run(command, input=pdf, capture_output=True, check=True).stdout


def pages(pdf):
    text = poppler(pdf, "pdftotext", "-raw", "-", "-").decode()
    return [" ".join(unicodedata.normalize("NFKC", p).split()) for p in text.split("\f")[:-1]]


def by_paper(pdf):
    texts = {}
    for page in pages(pdf):
        number = int(re.search(r"(?:Paper|Key|Solutions) (\d+), page", page)[1])
        texts[number] = f"{texts.get(number, '')} {page}"
    return texts


def overhanging(pdf):
    """The words that stand outside the side margins."""
    boxes = poppler(pdf, "pdftotext", "-bbox", "-", "-").decode()
    right = float(re.search(r'<page width="([\d.]+)"', boxes)[1]) - MARGIN
    words = re.findall(r'xMin="(\S+)" \S+ xMax="(\S+)" \S+>(.*?)</word>', boxes)
    assert words
    return [word for a, b, word in words if float(a) < MARGIN - 4 or float(b) > right + 4]


def characters(text):
    """Letters, digits and signs, counted: a page's maths is not read out in order."""
    plain = unicodedata.normalize("NFKD", text)
    return Counter(c for c in plain if (c.isalnum() and c != "ˆ") or c in "+−=<>≤≥≠±×/")


def on_screen(html):
    page = BeautifulSoup(html, "html.parser")
    for figure in page.select("figure, table.data"):
        figure.decompose()
    return page.get_text()


def own(statement, rest=""):
    steps = '[steps.a]\nask = "A"\nformula = "1 + 1"\nplaces = 1'
    source = f"format = 1\ntitle = 'Own'\nstatement = '''{statement}'''\n{rest}\n{steps}"
    return draw(parse(source, "own"), 1)


def one(variant, title="Exam", **options):
    return typeset(title, [Paper(1, [PaperProblem(variant)])], **options)


@pytest.fixture(scope="module")
def whole_bank():
    """Five problems a paper, with only the fonts that come with typst."""
    variants = [draw(bank.load(id), 2) for id in bank.entries()]
    papers = [
        Paper(start + 1, [PaperProblem(variant, 2) for variant in variants[start : start + 5]])
        for start in range(0, len(variants), 5)
    ]
    progress = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typst, "Compiler", partial(typst.Compiler, ignore_system_fonts=True))
        pdfs = typeset("Midterm", papers, progress=lambda *call: progress.append(call))
    return papers, pdfs, progress


def test_every_bank_problem_is_whole_on_paper_and_in_the_solutions(whole_bank):
    papers, pdfs, _ = whole_bank
    exams, solutions = by_paper(pdfs.papers), by_paper(pdfs.solutions)
    for paper in papers:
        stated = asked = worked = ""
        for variant in (item.variant for item in paper.problems):
            stated += display.statement_html(variant)
            for question in display.questions(variant):
                asked += question.label_html + "".join(o.label_html for o in question.options)
            worked += "".join(x.why_html + x.working_html for x in solution.work_out(variant))
            values = Counter(v for column in data.columns(variant) for v in column.values)
            assert values <= Counter(exams[paper.number].replace("−", "-").split())

        for html, text in ((stated + asked, exams), (stated + worked, solutions)):
            missing = characters(on_screen(html)) - characters(text[paper.number])
            assert not missing, paper.number


def test_nothing_in_the_bank_runs_off_the_page(whole_bank):
    for pdf in vars(whole_bank[1]).values():
        assert overhanging(pdf) == []


@pytest.mark.parametrize("booklet", ["papers", "solutions"])
def test_each_paper_fills_whole_sheets_and_numbers_every_page(whole_bank, booklet):
    papers, pdfs, _ = whole_bank
    footers = [re.search(r"(\d+), page (\d+) of (\d+)", p) for p in pages(getattr(pdfs, booklet))]
    found = [tuple(map(int, footer.groups())) for footer in footers]
    counts = Counter(number for number, _, _ in found)

    assert all(count % 2 == 0 for count in counts.values())
    assert found == [
        (paper.number, page + 1, counts[paper.number])
        for paper in papers
        for page in range(counts[paper.number])
    ]


def test_each_paper_has_a_bookmark_at_its_first_page(whole_bank):
    papers, pdfs, _ = whole_bank
    reader, texts = pypdf.PdfReader(io.BytesIO(pdfs.papers)), pages(pdfs.papers)
    assert [mark.title for mark in reader.outline] == [f"Paper {p.number}" for p in papers]
    for mark in reader.outline:
        assert f"{mark.title}, page 1 of" in texts[reader.get_destination_page_number(mark)]


def test_progress_rises_from_nothing_to_all(whole_bank):
    done, totals = zip(*whole_bank[2], strict=True)
    assert len(done) > 5
    assert list(done) == sorted(set(done))
    assert done[0] == 0
    assert set(totals) == {done[-1]}


def test_answers_are_on_the_key_and_solutions_but_not_the_paper():
    pdfs = one(supply(bank.load("bernoulli-se"), {"n": 80, "k": 30}))
    exam, key, worked = (by_paper(pdf)[1] for pdf in (pdfs.papers, pdfs.keys, pdfs.solutions))

    for answer in ("0.375", "0.0541"):  # 30/80, and √(0.375 × 0.625 / 80)
        assert answer in key and answer in worked and answer not in exam
    assert "0.0029 Variance instead of standard error" in key
    assert "Name" in exam and "4 decimal places" in exam
    assert bank.load("bernoulli-se").title not in exam


def test_users_text_stays_text():
    title = '#panic("title") *1* $x$ \\'
    variant = draw(bank.load(str(Path(__file__).with_name("wording.toml"))), 1)
    pdfs = one(variant, title + "\x00", subtitle="= #read(0)\r\n<b>")
    exam = by_paper(pdfs.papers)[1]

    for text in (
        title,
        "= #read(0) <b>",
        '#read("code")',
        '#panic("text") @preview <label> // not a comment',
        '#import "@preview/example:0.1.0": *',
        "link (https://example.org/a?b=1&c=2), $5 and $10",
        "First #panic()",
        "3. third 4. fourth",
    ):
        assert text in exam
    assert "The model answer." in by_paper(pdfs.keys)[1]
    assert "The model answer." not in exam
    assert overhanging(pdfs.papers) == []


def test_paired_data_stay_in_their_rows():
    given = '[given]\nx = "round(uniform(1, 9, 150), 3)"\ny = "x + 10"\n[data]\nx = "X"\ny = "Y"'
    variant = own("Each row is a pair.", given)
    exam = by_paper(one(variant).papers)[1]
    for x, y in zip(*(column.values for column in data.columns(variant)), strict=True):
        assert f"{x} {y}" in exam


def test_a_wide_table_shrinks_to_fit():
    cells = [f"{1000 + n}.12345" for n in range(14)]
    row = f"|{'|'.join(cells)}|\n"
    pdf = one(own(f"{row}{'|-' * 14}|\n{row}")).papers
    assert " ".join(cells) in by_paper(pdf)[1]
    assert overhanging(pdf) == []


def test_a_lone_dot_in_a_figure_is_drawn():
    figure = '[figures.f]\nalt = "A dot"\nx_range = ["0", "2"]\ny_range = ["0", "2"]\n'
    figure += 'x_label = "x"\ny_label = "y"\nlayers = [{ points = ["1", "1"] }]'
    image = poppler(one(own("A dot.", figure)).papers, "pdftoppm", "-r", "72", "-l", "1", "-")
    assert bytes.fromhex("2f7fd1") in image


@pytest.mark.parametrize(("size", "points"), [(PageSize.A4, (595, 842)), ("letter", (612, 792))])
def test_page_size(size, points):
    for pdf in vars(one(own("Text."), size=size)).values():
        box = pypdf.PdfReader(io.BytesIO(pdf)).pages[0].mediabox
        assert (round(box.width), round(box.height)) == points


def test_deep_maths_is_set_up_to_the_limit_and_refused_past_it():
    def nested(depth):
        return own("$" + r"\sqrt{" * depth + "7" + "}" * depth + "$")

    assert "7" in by_paper(one(nested(26)).papers)[1]
    with pytest.raises(QuizappError, match=r"Paper 1, Own: .* nested too deeply"):
        one(nested(27))


def test_a_character_that_no_font_has_is_named(monkeypatch):
    monkeypatch.setattr(typst, "Compiler", partial(typst.Compiler, ignore_system_fonts=True))
    with pytest.raises(QuizappError, match=r"No font .* “统”"):
        one(own("Text 统."))


def test_no_problems_is_refused():
    for papers in ([], [Paper(1, [])]):
        with pytest.raises(QuizappError, match="nothing to typeset"):
            typeset("Exam", papers)


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(press, "find_spec", lambda name: None)
    with pytest.raises(QuizappError, match=r"\.\[pdf\]"):
        one(own("Text."))


def test_parts_are_lettered_past_z():
    assert [part_label(index) for index in (0, 25, 26, 27, 52)] == ["a", "z", "aa", "ab", "ba"]


@pytest.mark.parametrize("size", PageSize)
def test_each_statistical_table_fills_one_page(size):
    paper = Paper(1, [PaperProblem(draw(bank.load("z-cutoff"), 1))])
    pdf = typeset("Exam", [paper], size=size).tables
    normal, t, chi_square = pages(pdf)
    assert "1.9 0.9713 0.9719 0.9726" in normal
    assert "10 1.372 1.812 2.228" in t
    assert "2.706 3.841 5.024 6.635" in chi_square
    assert not overhanging(pdf)
