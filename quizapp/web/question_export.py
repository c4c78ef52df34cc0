"""Downloads a set's problems, or one from the bank, as questions for Moodle or Canvas."""

import secrets
from collections.abc import Iterable, Sequence
from io import BytesIO

from flask import Blueprint, request, send_file
from werkzeug.utils import secure_filename

from quizapp.course.people.staff import Right
from quizapp.course.problem_sets.policy_form import read_whole
from quizapp.course.problems.revisions import file_of, problem_of
from quizapp.course.refusals import NotFound
from quizapp.engine import bank
from quizapp.exchange.questions import FORMATS, Source
from quizapp.exchange.questions.apart import File, export_apart
from quizapp.web.bank import require_instructor
from quizapp.web.context import Reply, db, page, showing_refusal, typed
from quizapp.web.sets import staffed_set

pages = Blueprint("question_export", __name__)

MAX_QUESTIONS = 1000  # problems times variants, in one download
USUAL_VARIANTS = 30


@pages.route("/courses/<id:course_id>/sets/<id:set_id>/questions", methods=["GET", "POST"])
def of_set(course_id: int, set_id: int) -> Reply:
    by, problem_set = staffed_set(course_id, set_id, Right.MANAGE)
    if problem_set.is_mastery:
        raise NotFound
    sources = [
        Source(problem_of(db(), item.revision), float(item.points), item.pinned, item.voided)
        for item in problem_set.items
    ]
    files = (file_of(db(), item.revision) for item in problem_set.items)
    return _export(problem_set.title, sources, files, course=by.course, set=problem_set)


@pages.route("/bank/<problem_id>/questions", methods=["GET", "POST"])
def of_problem(problem_id: str) -> Reply:
    require_instructor()
    if problem_id not in bank.entries():
        raise NotFound
    problem = bank.load(problem_id)
    source = Source.alone(problem)
    return _export(problem.title, [source], [(problem.source, problem.id)], problem=problem)


def _export(
    title: str, sources: Sequence[Source], files: Iterable[File], **values: object
) -> Reply:
    chosen = request.args.get("format", "moodle")
    if chosen not in FORMATS:
        raise NotFound
    format, most = FORMATS[chosen], MAX_QUESTIONS // max(len(sources), 1)
    if request.method == "POST":
        with showing_refusal():
            variants = read_whole(typed("variants"), "variants", 1, most, "variants")
            seed = secrets.randbits(32)
            content = export_apart(chosen, title, sources, [*files], variants, seed)
            name = (secure_filename(title) or "questions") + format.suffix
            return send_file(BytesIO(content), format.media_type, True, name)
    return page(
        "questions/export.html",
        title=title,
        problems=len(sources),
        formats=FORMATS,
        chosen=chosen,
        losses=list(format.losses(sources)),
        usual=min(USUAL_VARIANTS, most),
        most=most,
        **values,
    )
