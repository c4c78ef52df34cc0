"""A student's own progress in practice."""

from flask import Blueprint

from quizapp.course.practice.habits import Shared, Usual, usual_mistakes
from quizapp.course.practice.progress import history
from quizapp.course.practice.records import progress_of
from quizapp.course.practice.skills import problems_in
from quizapp.course.practice.topics import offered_topics
from quizapp.course.problem_sets.timings import check_may_practise
from quizapp.engine import bank, lessons
from quizapp.web.context import Reply, db, now, page, viewer

pages = Blueprint("progress", __name__)


@pages.get("/progress")
def mine() -> Reply:
    check_may_practise(db(), viewer().id, now())  # the usual mistakes would help in an exam
    topics = offered_topics(db(), viewer().id)
    return page(
        "progress/mine.html",
        topics=topics,
        problems=problems_in(topics),
        progress=progress_of(db(), viewer().id, now()),
        usual=usual_mistakes(db(), viewer().id, now()),
        recent=history(db(), viewer(), now()).entries[:5],
    )


@pages.app_template_filter()
def problem_title(problem_id: str) -> str:
    return bank.entries()[problem_id].title


@pages.app_template_filter()
def mistake_lesson(each: Usual | Shared) -> lessons.Lesson | None:
    return lessons.for_mistake(each.id, each.made_in)
