import csv

import pytest
from bs4 import BeautifulSoup

from quizapp.engine import data, prose
from quizapp.engine.display import statement_html, statement_text
from quizapp.engine.problem import ProblemError
from quizapp.engine.variant import draw, supply
from tests.engine.sketches import built_in


def page(text, **values):
    return BeautifulSoup(prose.html(text, values), "html.parser")


@pytest.mark.parametrize("seed", range(5))
def test_table_text_csv_r_and_python_hold_the_data_that_the_key_uses(seed):
    variant = draw(built_in("t-test"), seed)
    columns, x = data.columns(variant), variant.given_json()["x"]
    cells = [td.text for td in BeautifulSoup(statement_html(variant), "html.parser")("td")]

    assert list(map(float, cells)) == x
    assert ", ".join(cells) in statement_text(variant)
    assert [row["x"] for row in csv.DictReader(data.as_csv(columns).splitlines())] == cells
    assert data.as_r(columns) == f"x <- c({', '.join(cells)})"
    assert data.as_python(columns) == f"x = [{', '.join(cells)}]"


def test_data_are_padded_to_the_same_places():
    [column] = data.columns(supply(built_in("normal-mle"), {"x": [5, 5.1, -0.0, 5.25]}))
    assert column.values == ["5.00", "5.10", "0.00", "5.25"]


def test_values_are_typeset_inside_maths():
    assert [mn.text for mn in page(r"$\frac{{{a}}}{2}$", a=0.00003)("mn")] == ["0.00003", "2"]


def test_prices_are_not_maths():
    assert page("It costs $5 and $10, or ${{a}} each.", a=7.0).text.strip() == (
        "It costs $5 and $10, or $7 each."
    )


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        r"$\text{<script>alert(1)</script>}$",
        "{{'<script>' + 'alert(1)</script>'}}",
        "{{story}}",
        "[here](javascript:alert(1))",
        "![](//example.org/pixel.png)",
        """[a](/ "{{'\\x22 onclick=\\x22alert(1)'}}")""",
    ],
)
def test_an_authors_text_stays_text(text):
    html = page(text, story="<script>alert(1)</script>")
    assert not html.select("script, img, [onclick], [href^=javascript]")


def test_bad_latex_gets_a_message():
    with pytest.raises(ProblemError, match=r"cannot typeset `\\nonsense`"):
        page(r"$\nonsense$")


def test_a_large_data_set_is_previewed_on_the_page_and_whole_in_the_download():
    variant = supply(built_in("normal-mle"), {"x": list(range(200))})
    assert len(BeautifulSoup(statement_html(variant), "html.parser")("td")) == 10
    assert len(data.as_csv(data.columns(variant)).split()) == 201
