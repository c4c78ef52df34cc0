"""Practice, guided or on any problem in the bank, and one's past work."""

from flask import Blueprint, flash, request, session

from quizapp.course.answering import variants
from quizapp.course.practice import progress
from quizapp.course.practice.guiding import next_practice
from quizapp.course.practice.records import progress_of
from quizapp.course.practice.topics import offered_topics
from quizapp.course.problem_sets.timings import check_may_practise
from quizapp.course.refusals import NotFound
from quizapp.engine import bank
from quizapp.web.bank import shelves
from quizapp.web.context import Reply, db, go, now, page, typed, viewer

pages = Blueprint("practice", __name__)


@pages.get("/practice")
def choose() -> Reply:
    check_may_practise(db(), viewer().id, now())
    offered = offered_topics(db(), viewer().id)
    return page(
        "problems/practice.html",
        shelves=sorted(shelves(), key=lambda shelf: shelf.topic not in offered),
        progress=progress_of(db(), viewer().id, now()),
    )


@pages.post("/practice/next", endpoint="next")
def guided() -> Reply:
    """`topic` lists topics with commas between, or is empty for all that they are offered.

    Without that field, they stay in the topics that they last chose until those are mastered.
    """
    if "topic" in request.form:
        topics = sorted(set(typed("topic").split(",")) - {""})
        if not bank.topics().keys() >= set(topics):
            raise NotFound
    else:
        owner, chosen = session.get("practising", (None, ()))
        topics = [topic for topic in chosen if topic in bank.topics() and owner == viewer().id]
        standing = progress_of(db(), viewer().id, now()).topics(topics)
        if standing and all(topic.is_mastered and not topic.due for topic in standing):
            del session["practising"]
            flash(f"You have mastered {' and '.join(topic.title for topic in standing)}.")
            return go("progress.mine")
    session["practising"] = (viewer().id, topics)
    return go("work.show", variant_id=next_practice(db(), viewer(), topics, now()))


@pages.get("/practice/<problem_id>")
def resume(problem_id: str) -> Reply:
    return go("work.show", variant_id=variants.resume_practice(db(), viewer(), problem_id, now()))


@pages.post("/practice/<problem_id>")
def another(problem_id: str) -> Reply:
    return go("work.show", variant_id=variants.new_practice(db(), viewer(), problem_id, now()))


@pages.get("/history")
@pages.get("/history/<id:start>")
def history(start: int | None = None) -> Reply:
    return page("problems/history.html", history=progress.history(db(), viewer(), now(), start))
