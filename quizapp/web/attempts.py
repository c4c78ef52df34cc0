"""A set as a student meets it: starting, its problems, the clock and finishing."""

from flask import Blueprint, jsonify, request

from quizapp.course.answering import attempts, handing_in
from quizapp.course.answering.dealing import progress
from quizapp.course.answering.variants import NotStarted, open_item, read_ahead
from quizapp.course.grades.reports import SetReport, report
from quizapp.course.people.courses import Course, Role, course_as
from quizapp.course.problem_sets.deadlines import Timing
from quizapp.course.problem_sets.sets import ProblemSet, get_set
from quizapp.course.problem_sets.timings import own_timing, timing_on
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, typed, viewer
from quizapp.web.traffic import is_busy

pages = Blueprint("attempts", __name__, url_prefix="/courses/<id:course_id>/sets/<id:set_id>")


def student_page(course: Course, problem_set: ProblemSet) -> Reply:
    timing = timing_on(db(), problem_set.id, viewer().id)
    if timing.needs_start or not timing.has_opened(now()):
        read_ahead(db(), problem_set)
        return _page(
            "sets/start.html", course, problem_set, timing, report=_report(course, problem_set)
        )

    if not is_busy(request.environ) and handing_in.mark_if_ended(db(), timing, now()):
        timing = timing_on(db(), problem_set.id, viewer().id)
    problems = progress(db(), problem_set, viewer().id, now())
    scored = timing.shows_verdicts(now()) and not timing.being_marked(now())
    mine = _report(course, problem_set) if scored else None
    return _page("sets/studying.html", course, problem_set, timing, problems=problems, report=mine)


@pages.post("/start")
def start(course_id: int, set_id: int) -> Reply:
    course, problem_set = _studied(course_id, set_id)
    with showing_refusal():
        if items := attempts.start(db(), viewer(), problem_set, typed("code"), now()):
            return go(
                "work.show", variant_id=open_item(db(), viewer(), problem_set, items[0], now())
            )
        return go("sets.show", course_id=course_id, set_id=set_id)
    return student_page(course, problem_set)


@pages.get("/items/<id:item_id>")
def open_problem(course_id: int, set_id: int, item_id: int) -> Reply:
    _, problem_set = _studied(course_id, set_id)
    try:
        variant_id = open_item(db(), viewer(), problem_set, problem_set.item(item_id), now())
    except NotStarted:
        return go("sets.show", course_id=course_id, set_id=set_id)
    return go("work.show", variant_id=variant_id)


@pages.get("/clock")
def clock(course_id: int, set_id: int) -> Reply:
    """Asked by the timer now and then, since staff may add time."""
    timing = own_timing(db(), viewer(), course_id, set_id)
    return jsonify(seconds_left=timing.seconds_left(now()) or 0)


@pages.route("/finish", methods=["GET", "POST"])
def finish(course_id: int, set_id: int) -> Reply:
    timing = own_timing(db(), viewer(), course_id, set_id)
    if request.method == "POST":
        handing_in.hand_in(db(), timing, now())  # the set's page marks it, or else a job does
    elif timing.may_finish(now()):
        course, problem_set = _studied(course_id, set_id)
        empty = attempts.empty_boxes(db(), timing)
        problems = progress(db(), problem_set, viewer().id, now())
        return _page(
            "sets/finish.html", course, problem_set, timing, problems=problems, empty=empty
        )
    return go("sets.show", course_id=course_id, set_id=set_id)


def _studied(course_id: int, set_id: int) -> tuple[Course, ProblemSet]:
    course = course_as(db(), viewer(), course_id, Role.STUDENT)
    return course, get_set(db(), course, set_id, drafts=False)


def _report(course: Course, problem_set: ProblemSet) -> SetReport:
    return report(db(), course, viewer().id, [problem_set], now()).on(problem_set.id)


def _page(
    template: str, course: Course, problem_set: ProblemSet, timing: Timing, **more: object
) -> Reply:
    return page(template, course=course, set=problem_set, timing=timing, now=now(), **more)
