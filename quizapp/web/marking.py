"""The queue of what waits for staff, and the marking of written answers one at a time."""

from flask import Blueprint, flash, request

from quizapp.course.answering.work import work_in_course
from quizapp.course.grades import marking_queue, written
from quizapp.course.grades.flags import their_flags
from quizapp.course.people.staff import Right, Staff, their_student, their_students
from quizapp.course.problem_sets.sets import Item, ProblemSet
from quizapp.engine.display import statement_html
from quizapp.engine.solution import work_out
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, staff, typed
from quizapp.web.flags import MAX_LISTED
from quizapp.web.sets import staffed_set

pages = Blueprint("marking", __name__, url_prefix="/courses/<id:course_id>")

_ANSWERS = "/sets/<id:set_id>/items/<id:item_id>/written"


@pages.get("/marking")
def queue(course_id: int) -> Reply:
    marker = staff(course_id, Right.MARK)
    return page(
        "marking/queue.html",
        course=marker.course,
        piles=marking_queue.piles(db(), marker),
        flags=their_flags(db(), marker, resolved=False),
        most=MAX_LISTED,
    )


@pages.get(_ANSWERS)
def answers(course_id: int, set_id: int, item_id: int) -> Reply:
    marker, problem_set, item = _place(course_id, set_id, item_id)
    return page(
        "marking/answers.html",
        course=marker.course,
        set=problem_set,
        item=item,
        answers=marking_queue.their_answers(db(), marker, item),
        students={student.account_id: student for student in their_students(db(), marker)},
    )


@pages.get(f"{_ANSWERS}/next")
def start(course_id: int, set_id: int, item_id: int) -> Reply:
    marker, _, item = _place(course_id, set_id, item_id)
    return _go_to_next(marker, item)


@pages.route("/written/<id:submission_id>/<step>", methods=["GET", "POST"])
def answer(course_id: int, submission_id: int, step: str) -> Reply:
    marker = staff(course_id, Right.MARK)
    problem_set, item = marking_queue.place_of(db(), marker, submission_id)
    if request.method == "POST":
        this = marking_queue.their_answer(db(), marker, item, submission_id, step)
        with showing_refusal():
            percent = written.read_credit(typed("credit"))
            given = written.Judgement(percent, typed("comment"), typed("replaces"))
            written.mark_answer(db(), marker, problem_set, item, this, given, now())
            flash(f"Saved {percent}% for {their_student(db(), marker, this.account_id).name}.")
            return _go_to_next(marker, item, this)

    this = marking_queue.their_answer(db(), marker, item, submission_id, step)
    theirs = marking_queue.their_answers(db(), marker, item)
    work = work_in_course(db(), marker.course, this.variant_id)
    variant = work.variant
    return page(
        "marking/answer.html",
        course=marker.course,
        set=problem_set,
        item=item,
        answer=this,
        work=work,
        student=their_student(db(), marker, this.account_id),
        statement_html=statement_html(variant),
        line=next(line for line in work_out(variant) if line.name == step),
        worth=written.worth(item, variant.problem, step),
        waiting=sum(each.mark is None for each in theirs),
        following=marking_queue.next_waiting(marker, theirs, this),
    )


def _place(course_id: int, set_id: int, item_id: int) -> tuple[Staff, ProblemSet, Item]:
    marker, problem_set = staffed_set(course_id, set_id, Right.MARK)
    return marker, problem_set, problem_set.item(item_id)


def _go_to_next(marker: Staff, item: Item, after: written.Answer | None = None) -> Reply:
    found = marking_queue.next_waiting(
        marker, marking_queue.their_answers(db(), marker, item), after
    )
    if found is None:
        flash(f"No answer to {item.title} is left to mark.")
        return go(".queue", course_id=marker.course.id)
    return go(
        ".answer", course_id=marker.course.id, submission_id=found.submission_id, step=found.step
    )
