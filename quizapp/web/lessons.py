"""The lessons, each with a worked example."""

from functools import cache

from flask import Blueprint, request
from markupsafe import Markup

from quizapp.course.answering.lesson_examples import example_for
from quizapp.course.practice.topics import offered_topics
from quizapp.course.problem_sets.policy import Aid
from quizapp.course.problem_sets.timings import check_may_use
from quizapp.course.refusals import NotFound
from quizapp.engine import bank, lessons, prose
from quizapp.engine.labs import LABS
from quizapp.engine.variant import Variant
from quizapp.web.context import Reply, db, now, page, viewer
from quizapp.web.sheet import Sheet, data_download

pages = Blueprint("lessons", __name__, url_prefix="/lessons")


@pages.before_request
def require_open_book() -> None:
    check_may_use(db(), viewer().id, Aid.OPEN_BOOK, now())


@pages.get("")
def index() -> Reply:
    offered = offered_topics(db(), viewer().id)
    by_topic = {
        topic: [lesson for lesson in lessons.entries().values() if lesson.topic == topic]
        for topic in (*offered, *bank.topics())
    }
    return page("lessons/index.html", by_topic=by_topic, topics=bank.topics(), offered=offered)


@pages.get("/<lesson_id>")
def show(lesson_id: str) -> Reply:
    lesson = lessons.entries().get(lesson_id)
    if lesson is None:
        raise NotFound
    example = example_for(db(), viewer().id, lesson)
    if example and "csv" in request.args:
        return data_download(example.variant, example.seed)
    before, after = lessons.neighbours(lesson)
    return page(
        "lessons/show.html",
        lesson=lesson,
        topic=bank.topics()[lesson.topic],
        text=_html(lesson.text),
        traps=_html(lesson.traps),
        example=example,
        sheet=example and _sheet(example.variant),
        mistakes={id: bank.mistakes()[id] for id in lesson.mistakes},
        problems=[bank.entries()[id] for id in lesson.problems],
        labs=[LABS[id] for id in lesson.labs],
        before=before,
        after=after,
    )


@cache
def _html(markdown: str) -> Markup:
    """Lessons are siblings, so one's id is a relative link to it."""
    return Markup(prose.html(markdown, {}).replace('<a href="lesson:', '<a href="'))


@cache
def _sheet(variant: Variant) -> Sheet:
    return Sheet.of(variant)
