"""Typing in the answers on students' papers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from flask import Blueprint, flash, g, request

from quizapp.course.grades.scores import scores
from quizapp.course.grades.totals import Scheme
from quizapp.course.paper import papers, script_entry, scripts
from quizapp.course.paper.papers import Paper
from quizapp.course.paper.transcription import Marked, Typed, carried_over, mark_typed
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Right, Staff, enrolled, their_student
from quizapp.course.problem_sets.sets import ProblemSet
from quizapp.course.refusals import Refused
from quizapp.exchange.paper import part_label
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, typed
from quizapp.web.papers import printable_set
from quizapp.web.sheet import Sheet

pages = Blueprint(
    "scripts", __name__, url_prefix="/courses/<id:course_id>/sets/<id:set_id>/scripts"
)

MAX_CANDIDATES = 20


@pages.route("", methods=["GET", "POST"])
def desk(course_id: int, set_id: int) -> Reply:
    by, problem_set = printable_set(course_id, set_id, Right.MARK)
    students, numbers = enrolled(db(), by), scripts.paper_numbers(db(), problem_set)
    candidates: Sequence[Student] = ()
    if request.method == "POST":
        with showing_refusal():
            found = scripts.matching(students, typed("student"))
            if not found:
                raise Refused("None of your students has that name, id or username.", "student")
            if len(found) == 1:
                who = found[0].account_id
                known = "" if typed("paper").strip() else str(numbers.get(who, ""))
                number = papers.numbered(db(), problem_set, known or typed("paper")).number
                return go(
                    ".entry", course_id=course_id, set_id=set_id, account_id=who, paper=number
                )
            if len(found) > MAX_CANDIDATES:
                raise Refused(f"{len(found)} students match. Type more of the name.", "student")
            candidates = found
    with db().read() as connection:
        book = scores(connection, by.course, Scheme([problem_set], [], now()))
    return page(
        "paper/desk.html",
        course=by.course,
        set=problem_set,
        waiting=[student for student in students if student.account_id not in numbers],
        done=[student for student in students if student.account_id in numbers],
        numbers=numbers,
        book=book,
        candidates=candidates,
    )


@pages.route("/<id:account_id>", methods=["GET", "POST"])
def entry(course_id: int, set_id: int, account_id: int) -> Reply:
    by, problem_set = printable_set(course_id, set_id, Right.MARK)
    student = their_student(db(), by, account_id)
    script = scripts.script_of(db(), problem_set, student)
    posted = request.method == "POST"
    boxes = _posted_boxes() if typed("shown") else script.typed
    version = typed("version") if typed("shown") else script.version

    paper, marked = None, []
    if (wanted := request.values.get("paper", str(script.number or ""))) or posted:
        with showing_refusal():
            paper = papers.numbered(db(), problem_set, wanted)
    if paper is None and typed("shown"):  # a mistyped number must not cost the answers
        paper = papers.numbered(db(), problem_set, typed("shown"))
    reordered = False
    if paper:
        typed_under = typed("shown") or str(script.number or paper.number)
        if typed_under != str(paper.number):
            with suppress(Refused):  # it may have been discarded since
                old = papers.numbered(db(), problem_set, typed_under)
                boxes = carried_over(boxes, old, paper)
                reordered = [p.item for p in old.problems] != [p.item for p in paper.problems]
        policy = problem_set.policy
        marked = [mark_typed(p, boxes.get(p.item.id, Typed()), policy) for p in paper.problems]

    renumbered = bool(paper and typed("shown") and typed("shown") != str(paper.number))
    if paper and typed("shown") and not renumbered and "refusal" not in g:
        try:
            return _save(by, problem_set, student, paper, marked, boxes, version)
        except Refused as refusal:
            g.refusal = refusal
            if isinstance(refusal, script_entry.Overtaken):
                script = scripts.script_of(db(), problem_set, student)
                version = script.version
    others = scripts.paper_numbers(db(), problem_set)
    return page(
        "paper/entry.html",
        course=by.course,
        set=problem_set,
        student=student,
        script=script,
        paper=paper,
        problems=[
            (m, Sheet.of(m.printed.variant), boxes.get(m.printed.item.id, Typed())) for m in marked
        ],
        version=version,
        renumbered=renumbered,
        reordered=reordered,
        sharing=sum(
            bool(paper and n == paper.number) for id, n in others.items() if id != account_id
        ),
        part_label=part_label,
    )


@pages.post("/<id:account_id>/withdraw")
def withdraw(course_id: int, set_id: int, account_id: int) -> Reply:
    by, problem_set = printable_set(course_id, set_id, Right.MARK)
    student = their_student(db(), by, account_id)
    script_entry.withdraw(db(), by, problem_set, student, now())
    flash(f"{student.name} has no paper typed in now. The log keeps what was there.")
    return go(".desk", course_id=course_id, set_id=set_id)


def _save(
    by: Staff,
    problem_set: ProblemSet,
    student: Student,
    paper: Paper,
    marked: Sequence[Marked],
    boxes: Mapping[int, Typed],
    version: str,
) -> Reply:
    for each in marked:
        confirmed = boxes.get(each.printed.item.id, Typed()).as_written
        if each.bad_credits or each.unreadable.keys() - set(confirmed):
            raise Refused("Not saved yet. Check the marked boxes against the paper.")
    if not (typed("empty") or any(any(each.answers.values()) for each in marked)):
        raise Refused("Every box is empty. Tick this if the paper is blank.", "empty")
    points = script_entry.enter(db(), by, problem_set, student, paper, marked, version, now())
    flash(f"Saved paper {paper.number} for {student.name}: {points}.")
    return go(".desk", course_id=by.course.id, set_id=problem_set.id)


def _posted_boxes() -> dict[int, Typed]:
    """From fields such as `answer-12-xbar`, which name the item and the step."""
    fields: dict[str, dict[str, dict[str, str]]] = {}
    for name, text in request.form.items():
        match name.split("-", 2):
            case [kind, item, step] if item.isdecimal() and len(item) < 10:
                fields.setdefault(item, {}).setdefault(kind, {})[step] = text
    return {
        int(item): Typed(each.get("answer", {}), each.get("credit", {}), each.get("written", {}))
        for item, each in fields.items()
    }
