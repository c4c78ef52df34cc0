"""Making a set's numbered papers, and downloading them."""

from flask import Blueprint, flash, request
from werkzeug.utils import secure_filename

from quizapp.course.paper import batches, scripts
from quizapp.course.paper.batches import Batch
from quizapp.course.people.staff import Right, Staff, enrolled
from quizapp.course.problem_sets import sets
from quizapp.course.problem_sets.policy_form import read_whole
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.problems.revisions import problem_of
from quizapp.course.refusals import NotFound, Refused
from quizapp.errors import QuizappError
from quizapp.exchange.paper import PageSize, needs, require_typesetter
from quizapp.web.context import Reply, attachment, db, go, now, page, showing_refusal, typed
from quizapp.web.sets import staffed_set

pages = Blueprint("papers", __name__, url_prefix="/courses/<id:course_id>/sets/<id:set_id>/papers")

REFRESH_SECONDS = 2
_SIZES = {PageSize.A4: "A4", PageSize.LETTER: "US Letter"}


def printable_set(course_id: int, set_id: int, right: Right) -> tuple[Staff, ProblemSet]:
    by, problem_set = staffed_set(course_id, set_id, right)
    if problem_set.is_mastery:
        raise NotFound
    return by, problem_set


@pages.get("")
def overview(course_id: int, set_id: int) -> Reply:
    return _overview(*printable_set(course_id, set_id, Right.MARK))


@pages.post("")
def make(course_id: int, set_id: int) -> Reply:
    by, problem_set = printable_set(course_id, set_id, Right.MANAGE)
    with showing_refusal():
        count = read_whole(typed("count"), "count", 1, batches.MAX_PAPERS, "papers")
        if typed("size") not in _SIZES:
            raise Refused("Choose a size from the list.", "size")
        _check_typesetter()
        if typed("offline"):
            batches.keep_offline(db(), by, problem_set, now())
        return _start(course_id, batches.order(db(), by, problem_set, count, typed("size"), now()))
    return _overview(by, problem_set)


@pages.get("/<id:batch_id>")
def progress(course_id: int, set_id: int, batch_id: int) -> Reply:
    by, problem_set = printable_set(course_id, set_id, Right.MARK)
    batch = batches.get_batch(db(), problem_set, batch_id)
    if not batch.is_running(now()):
        return go(".overview", course_id=course_id, set_id=set_id)
    reply = page("paper/progress.html", course=by.course, set=problem_set, batch=batch)
    reply.headers["Refresh"] = str(REFRESH_SECONDS)
    return reply


@pages.post("/<id:batch_id>/again")
def again(course_id: int, set_id: int, batch_id: int) -> Reply:
    by, problem_set = printable_set(course_id, set_id, Right.MANAGE)
    batch = batches.get_batch(db(), problem_set, batch_id)
    with showing_refusal():
        _check_typesetter()
        return _start(course_id, batches.rerun(db(), by, batch, now()))
    return _overview(by, problem_set)


@pages.post("/<id:batch_id>/discard")
def discard(course_id: int, set_id: int, batch_id: int) -> Reply:
    by, problem_set = printable_set(course_id, set_id, Right.MANAGE)
    batch = batches.get_batch(db(), problem_set, batch_id)
    with showing_refusal():
        if not typed("sure"):
            raise Refused("Tick the box to confirm that nobody will sit these papers.")
        batches.discard(db(), by, problem_set, batch, now())
        flash(f"Discarded {batch.name}.")
        return go(".overview", course_id=course_id, set_id=set_id)
    return _overview(by, problem_set)


@pages.get("/<id:batch_id>/<document>.pdf")
def download(course_id: int, set_id: int, batch_id: int, document: str) -> Reply:
    by, problem_set = printable_set(course_id, set_id, Right.MARK)
    batch = batches.get_batch(db(), problem_set, batch_id)
    name = secure_filename(f"{problem_set.title} {document} {batch.first}-{batch.last}.pdf")
    return attachment(batches.file_of(db(), by, batch, document), name, "application/pdf")


def _start(course_id: int, batch: Batch) -> Reply:
    from quizapp.exchange import printing  # a worker that prints nothing never loads it

    printing.start(db(), batch)
    return go(".progress", course_id=course_id, set_id=batch.set_id, batch_id=batch.id)


def _lacking() -> str | None:
    try:
        require_typesetter()
    except QuizappError as error:
        return str(error)
    return None


def _check_typesetter() -> None:
    if lacking := _lacking():
        raise Refused(lacking)


def _overview(by: Staff, problem_set: ProblemSet) -> Reply:
    students, numbers = enrolled(db(), by), scripts.paper_numbers(db(), problem_set)
    with db().read() as connection:
        opened_online = sets.was_opened_online(connection, problem_set)
    problems = [(problem_of(db(), item.revision), item.pinned) for item in problem_set.items]
    made = batches.list_batches(db(), problem_set)
    return page(
        "paper/overview.html",
        course=by.course,
        set=problem_set,
        batches=made,
        withheld={batch.id: batches.withheld_from(db(), by, batch) for batch in made},
        missing=batches.missing_items(db(), problem_set),
        obstacles=needs.obstacles(problems),
        uses_tables=any(needs.uses_tables(problem) for problem, _ in problems),
        students=len(students),
        typed_in=sum(student.account_id in numbers for student in students),
        opened_online=opened_online,
        offline=bool(typed("offline")) if request.endpoint == "papers.make" else None,
        sizes=_SIZES.items(),
        most=batches.MAX_PAPERS,
        lacking=_lacking(),
        now=now(),
    )
