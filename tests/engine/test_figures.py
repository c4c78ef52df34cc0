import re
from xml.etree import ElementTree

import pytest

from quizapp.engine import figures
from quizapp.engine.display import statement_html, statement_text
from quizapp.engine.problem import ProblemError
from quizapp.engine.solution import work_out
from quizapp.engine.variant import draw
from tests.engine.sketches import sketch

SVG = "{http://www.w3.org/2000/svg}"


def variant_with(*layers, more=""):
    problem = sketch(f"""
        given = {{ x = "[1, 1.5, 2, 9]", a = 5 }}
        steps.y = {{ ask = "y", formula = "a + 2", places = 1 }}
        [figures.f]
        alt = "It has <b>{{{{a}}}}</b> & more."
        x_label = "<script>"
        y_label = "Height"
        x_range = [0, 10]
        y_range = [0, 10]
        layers = [{", ".join(layers)}]
        {more}
    """)
    return draw(problem, 0)


def plotted(layer):
    """The layer's points, read back from the SVG in the units of the axes."""
    variant = variant_with(layer)
    plot = ElementTree.fromstring(figures.svg(*variant.problem.figures, variant.shown))
    plot = plot.find(f"{SVG}svg")
    width, height = float(plot.get("width")), float(plot.get("height"))
    pairs = re.findall(r"(-?[\d.]+) (-?[\d.]+)", plot[0].get("d"))
    return [
        (round(10 * float(x) / width, 2), round(10 - 10 * float(y) / height, 2)) for x, y in pairs
    ]


@pytest.mark.parametrize(
    ("layer", "points"),
    [
        ("{ points = ['x', '10 - x'] }", [(1, 9), (1.5, 8.5), (2, 8), (9, 1)]),
        ("{ vertical = 'a' }", [(5, 0), (5, 10)]),
        ("{ horizontal = 3, start = 'a' }", [(5, 3), (10, 3)]),
        ("{ intervals = [[1, 2], [4, 6]] }", [(1, 1), (4, 1), (2, 2), (6, 2)]),
        ("{ bars = '2 * u', start = 3, end = 3 }", [(2.6, 0), (2.6, 6), (3.4, 6), (3.4, 0)]),
    ],
)
def test_a_layer_is_drawn_where_its_numbers_say(layer, points):
    assert plotted(layer) == points


def test_a_curve_follows_its_formula_and_skips_where_it_has_no_value():
    points = plotted("{ curve = 'sqrt(u - a)**2' }")
    assert min(points)[0] == pytest.approx(5, abs=0.1)
    assert all(y == pytest.approx(x - 5, abs=0.02) for x, y in points)


def test_an_area_is_closed_down_to_zero_between_its_ends():
    points = plotted("{ area = 'u', start = 2, end = 'a' }")
    assert (points[:2], points[-2:]) == ([(2, 0), (2, 2)], [(5, 5), (5, 0)])


def test_a_histogram_has_area_one():
    corners = plotted("{ histogram = 'x' }")
    bars = zip(corners[1::4], corners[2::4], strict=True)
    assert sum((right - left) * top for (left, top), (right, _) in bars) == pytest.approx(
        1, abs=0.05
    )


def test_labels_stay_text_and_the_alternative_is_everywhere():
    variant = variant_with("{ curve = 'u', label = '</svg>' }")
    svg = ElementTree.fromstring(figures.svg(*variant.problem.figures, variant.shown))
    assert svg.get("aria-label") == "It has <b>5</b> & more."
    assert {"<script>", "</svg>"} <= {text.text for text in svg.iter(f"{SVG}text")}
    assert "<b>" not in statement_html(variant)
    assert "Figure: It has <b>5</b>" in statement_text(variant)


def test_a_figure_in_the_statement_cannot_use_a_key():
    with pytest.raises(ProblemError, match=r"figures\.f: `y` is not known yet"):
        variant_with("{ vertical = 'y' }")


def test_a_figure_of_the_solution_is_not_in_the_statement():
    variant = variant_with("{ vertical = 'y' }", more="after = 'y'")
    assert "<svg" not in statement_html(variant)
    assert "<svg" in work_out(variant)[0].figures_html
