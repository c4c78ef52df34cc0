"""Gives templates the R and Python that reproduce a solution. It has no route."""

from flask import Blueprint

from quizapp.engine.code import scripts

pages = Blueprint("code", __name__)
pages.add_app_template_global(scripts)
