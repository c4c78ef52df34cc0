"""Typesets numbered exam papers, with their keys and solutions, as PDF."""

from quizapp.exchange.paper.papers import PageSize, Paper, PaperProblem, Pdfs, Progress, part_label
from quizapp.exchange.paper.press import require_typesetter, typeset

__all__ = [
    "PageSize",
    "Paper",
    "PaperProblem",
    "Pdfs",
    "Progress",
    "part_label",
    "require_typesetter",
    "typeset",
]
