"""A course's own problems: listing, duplicating, editing and downloading them."""

import re
from dataclasses import replace

from flask import Blueprint, flash, g, request
from flask_wtf.csrf import CSRFError
from sqlalchemy.exc import InterfaceError, OperationalError
from werkzeug.exceptions import HTTPException

from quizapp.course.people.staff import Right, Staff
from quizapp.course.problems import authoring
from quizapp.course.problems.authoring import Draft, Overtaken, OwnProblem
from quizapp.course.refusals import NotFound, Refused
from quizapp.engine import bank, population
from quizapp.engine.check import check
from quizapp.engine.problem import ProblemError
from quizapp.errors import QuizappError
from quizapp.exchange.data_sets import read_data_set
from quizapp.exchange.sheets import read_text
from quizapp.web import broken_problems, editor, failures
from quizapp.web.bank import shelves
from quizapp.web.context import Reply, attachment, db, go, now, page, showing_refusal, staff, typed

pages = Blueprint("authoring", __name__, url_prefix="/courses/<id:course_id>/problems")

CHECK_DRAWS = 50
CHECK_WORK = 40_000_000  # operations; fewer variants are checked if these take more


@pages.get("")
def problems(course_id: int) -> Reply:
    course = staff(course_id, Right.MANAGE).course
    own = authoring.own_problems(db(), course)
    return page("authoring/problems.html", course=course, own=own, starters=bank.starters())


@pages.get("/from-the-bank")
def choose(course_id: int) -> Reply:
    course = staff(course_id, Right.MANAGE).course
    return page("authoring/choose.html", course=course, shelves=shelves())


@pages.route("/<problem_id>/duplicate", methods=["GET", "POST"])
def duplicate(course_id: int, problem_id: str) -> Reply:
    teacher = staff(course_id, Right.MANAGE)
    entry = bank.entries().get(problem_id)
    original = entry or authoring.own_problem(db(), teacher.course, problem_id)
    if request.method == "GET":
        return page("authoring/duplicate.html", course=teacher.course, original=original)
    key = authoring.duplicate(db(), teacher, problem_id, now())
    flash("This is your course's own copy.")
    return go("authoring.edit", course_id=course_id, problem_id=key)


@pages.route("/new", methods=["GET", "POST"])
def create(course_id: int) -> Reply:
    teacher = staff(course_id, Right.MANAGE)
    if request.method == "POST":
        return _act(teacher, None)
    starter = bank.starters().get(request.args.get("template", "number"))
    if starter is None:
        raise NotFound
    return _editor(teacher, None, Draft.of(starter.source), 0)


@pages.route("/<problem_id>", methods=["GET", "POST"])
def edit(course_id: int, problem_id: str) -> Reply:
    teacher = staff(course_id, Right.MANAGE)
    if problem_id in bank.entries():
        return go("authoring.duplicate", course_id=course_id, problem_id=problem_id)
    own = authoring.own_problem(db(), teacher.course, problem_id)
    if request.method == "POST":
        return _act(teacher, own)
    opened = request.args.get("revision", own.newest.number, type=int)
    draft = authoring.draft_of(db(), own, min(max(opened, 0), own.newest.number + 1))
    return _editor(teacher, own, draft, own.newest.number, opened=opened)


@pages.post("/preview")
def preview(course_id: int) -> Reply:
    """The editor's right-hand side alone, which its script asks for as the text changes."""
    staff(course_id, Right.MANAGE)
    shown, fault = editor.tried(_typed_draft(), _seed())
    return page("authoring/preview.html", preview=shown, fault=fault, seed=_seed())


@pages.get("/<own_key>/revisions/<id:revision_number>.toml")
def download(course_id: int, own_key: str, revision_number: int) -> Reply:
    own = authoring.own_problem(db(), staff(course_id, Right.MANAGE).course, own_key)
    return _file(authoring.draft_of(db(), own, revision_number), f"{own.title} {revision_number}")


@pages.post("/<own_key>/retire")
def retire(course_id: int, own_key: str) -> Reply:
    own = authoring.own_problem(db(), staff(course_id, Right.MANAGE).course, own_key)
    retired = typed("retired") == "yes"
    authoring.retire(db(), own, retired)
    flash(f"{own.title} is {'no longer' if retired else 'again'} offered to sets.")
    return go("authoring.problems", course_id=course_id)


@pages.errorhandler(401)
def signed_out(error: HTTPException) -> Reply:
    if "source" not in request.form:
        return failures.signed_out(error)
    return _kept(401, "Your sign-in had ended.")


@pages.errorhandler(CSRFError)
def stale_form(error: CSRFError) -> Reply:
    if "source" not in request.form:
        return failures.stale_form(error)
    return _kept(400, "This page was opened before you last signed in or out.")


@pages.errorhandler(OperationalError)
@pages.errorhandler(InterfaceError)
def database_failed(error: Exception) -> Reply:
    if "source" not in request.form:
        return failures.database_failed(error)
    return _kept(503, "The site cannot use its database just now.")


@pages.errorhandler(ProblemError)
def not_shown(error: ProblemError) -> Reply:
    if "source" not in request.form:
        return broken_problems.broken(error)
    return _kept(422, f"The feedback on those answers cannot be shown: {error}.")


def _kept(status: int, reason: str) -> Reply:
    """Hands back what was typed, in a form that leads to the editor again."""
    return page("authoring/kept.html", status, reason=reason)


def _act(teacher: Staff, own: OwnProblem | None) -> Reply:
    """Does what the editor's button says. Unless it saves, the text comes back in the editor."""
    draft, action = _typed_draft(), typed("do")
    base = request.form.get("base", 0, type=int) if own else 0
    shown: dict[str, object] = {}
    with showing_refusal():
        if content := _upload("file"):
            replaced, draft = draft.text, Draft.of(read_text(content)[0], draft.data)
            shown["replaced"], action = replaced if replaced.strip() else "", "preview"
        if content := _upload("data"):
            uploaded = read_data_set(content)
            draft = replace(draft, data=population.as_toml(uploaded.columns))
            shown["notes"] = uploaded.notes
        elif action == "drop-data":
            draft = replace(draft, data="")
        elif action == "upload" and not shown:
            raise Refused("Choose a file first. An empty one cannot be used.")

        try:
            if action == "download":
                return _file(draft, own.title if own else "problem")
            if action == "check":
                report = shown["report"] = check(draft.problem(), CHECK_DRAWS, CHECK_WORK)
                shown["findings"] = [
                    (editor.fault_in(draft, f), e) for f, e in report.faults.items()
                ]
            if action == "save":
                return _save(teacher, own, draft, base)
        except Overtaken as refusal:
            assert own
            own = authoring.own_problem(db(), teacher.course, own.key)
            older = authoring.draft_of(db(), own, min(max(base, 1), own.newest.number))
            base, g.refusal = own.newest.number, refusal
            shown["theirs"] = editor.changes(older, authoring.draft_of(db(), own, base))
        except QuizappError as error:
            shown["fault"] = editor.fault_in(draft, authoring.explained(error))
            undone = "saved" if action == "save" else "checked"
            raise Refused(f"Not {undone}: mend the fault first. Your text is kept below.") from None
    return _editor(teacher, own, draft, base, seed=_seed() + (action == "another"), **shown)


def _save(teacher: Staff, own: OwnProblem | None, draft: Draft, base: int) -> Reply:
    key = authoring.save(db(), teacher, draft, now(), own, base)
    number = authoring.own_problem(db(), teacher.course, key).newest.number
    if own is None:
        flash("Saved. You can now add it to a set.")
    elif number == own.newest.number:
        flash(f"This is the same as revision {number}, so there was nothing to save.")
    else:
        flash(f"Saved as revision {number}.")
    return go("authoring.edit", course_id=teacher.course.id, problem_id=key)


def _editor(
    teacher: Staff, own: OwnProblem | None, draft: Draft, base: int, seed: int = 1, **shown: object
) -> Reply:
    result, fault = editor.tried(draft, seed)
    try:
        data_set = authoring.keep_data(db(), draft.data)
    except QuizappError:  # a data set that cannot be read stays in the text, to be mended
        draft, data_set = Draft(draft.file), None
    values = {"preview": result, "fault": fault, "seed": seed, **shown}
    return page(
        "authoring/editor.html",
        course=teacher.course,
        own=own,
        text=draft.text,
        base=base,
        data_set=data_set or "",
        columns=editor.columns(draft),
        **values,
    )


def _typed_draft() -> Draft:
    return Draft.of(typed("source"), authoring.kept_data(db(), typed("data_set")))


def _seed() -> int:
    return request.form.get("seed", 1, type=int) % 10**9


def _upload(field: str) -> bytes:
    return request.files[field].read() if field in request.files else b""


def _file(draft: Draft, title: str) -> Reply:
    name = "-".join(re.findall(r"[a-z0-9]+", title.lower())) or "problem"
    return attachment(draft.file, f"{name}.toml", "application/toml")
