"""Typesets numbered exam papers, with their keys and solutions, as PDF."""

from quizapp.exchange.paper.papers import PageSize, Paper, PaperProblem, Pdfs, Progress, part_label

__all__ = ["PageSize", "Paper", "PaperProblem", "Pdfs", "Progress", "part_label"]
