"""The site's HTML, made to stand in an LMS: no stylesheet, no download, figures as files."""

import hashlib
import re
from html import escape

from quizapp.engine import chart, data, display, prose
from quizapp.engine.solution import Line
from quizapp.engine.variant import Variant

_FIGURE = re.compile(
    r'<figure class="plot">(<svg .*?</svg>)<details><summary>.*?</summary>(.*?)</details></figure>',
    re.DOTALL,
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CELL = 'style="padding:2px 10px;text-align:right"'


def latex(maths: str, display: bool) -> str:
    """Between the delimiters that the MathJax of Moodle and of Canvas looks for."""
    prose.mathml(maths, display)  # so that an LMS gets only the commands that the site allows
    text = escape(maths, quote=False)
    return rf"<p>\[{text}\]</p>" if display else rf"\({text}\)"


def statement(variant: Variant) -> str:
    """With all of its data, even where the site would offer a download."""
    html, columns = display.statement_html(variant), data.columns(variant)
    if data.is_previewed(columns):
        lists = (f"<p><b>{escape(c.heading)}:</b> {', '.join(c.values)}</p>" for c in columns)
        html = html.replace(data.as_html(columns), "".join(lists))
    html = html.replace("<caption>", '<caption style="caption-side:top;white-space:nowrap">')
    return re.sub(r"<(t[dh])\b", rf"<\1 {_CELL}", html)


def solution(line: Line) -> str:
    answer = line.answer and f"<p>Answer: {escape(line.answer)}</p>"
    title = line.title_html and f"<p><b>{line.title_html}</b></p>"
    working = line.working_html.replace('<div class="working">', '<div style="margin-bottom:1em">')
    return f"{title}{line.why_html}{working}{answer}{line.figures_html}"


def with_files(html: str, folder: str, files: dict[str, bytes]) -> str:
    """The HTML with an image from `folder` for each figure, whose file is added to `files`."""

    def image(figure: re.Match[str]) -> str:
        drawing = xml_safe(figure[1]).encode()
        name = f"figure-{hashlib.sha256(drawing).hexdigest()[:16]}.svg"
        files[name] = drawing
        return (
            f'<p><img src="{folder}/{name}" alt="{figure[2]}" width="{chart.WIDTH}" '
            'style="max-width:100%;background:white"></p>'
        )

    return _FIGURE.sub(image, html)


def xml_safe(text: str) -> str:
    """Without the control characters that XML has no way to hold."""
    return _NOT_XML.sub("", text)
