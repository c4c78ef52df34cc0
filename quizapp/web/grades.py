"""Staff's view of students' work: the gradebook, one student, one variant."""

from flask import Blueprint, flash, request, url_for

from quizapp.course.answering.judging import judge
from quizapp.course.answering.submissions import answers_to
from quizapp.course.answering.work import Work, work_in_course
from quizapp.course.grades import overrides
from quizapp.course.grades.grade_history import grade_history
from quizapp.course.grades.gradebook import gradebook
from quizapp.course.grades.reports import report
from quizapp.course.lms.roster_sync import sources
from quizapp.course.people.roster import Student
from quizapp.course.people.staff import Right, Staff, their_student
from quizapp.course.problem_sets.sets import Item, ProblemSet, get_set, list_sets
from quizapp.course.problem_sets.timings import count_being_marked
from quizapp.course.refusals import Refused
from quizapp.engine.solution import work_out
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, staff, typed
from quizapp.web.paging import paged
from quizapp.web.sheet import Sheet, data_download, typed_answers

pages = Blueprint("grades", __name__, url_prefix="/courses/<id:course_id>")


@pages.get("/grades")
def book(course_id: int) -> Reply:
    member = staff(course_id, Right.MARK)
    theirs = gradebook(db(), member.course, now()).limited_to(member)
    search, section = request.args.get("q", "").strip(), request.args.get("section", "")
    found = theirs.matching(search, section)
    return page(
        "grades/book.html",
        course=member.course,
        book=theirs,
        found=found,
        lines=paged(found.lines),
        search=search,
        section=section,
        being_marked=count_being_marked(db(), course_id, now()),
        linked=bool(sources(db(), member.course)),
    )


@pages.get("/students/<id:account_id>")
def student(course_id: int, account_id: int) -> Reply:
    member = staff(course_id, Right.MARK)
    return _student_page(member, their_student(db(), member, account_id))


@pages.post("/students/<id:account_id>/sets/<id:set_id>/override")
def override(course_id: int, account_id: int, set_id: int) -> Reply:
    member, who, problem_set = _to_adjust(course_id, account_id, set_id)
    with showing_refusal():
        item, points, reason = _chosen_item(problem_set), typed("points"), typed("reason")
        overrides.override(db(), member, who, problem_set, item, points, reason, now())
        return _done(course_id, who, f"The override on “{problem_set.title}” is saved.")
    return _student_page(member, who)


@pages.post("/students/<id:account_id>/sets/<id:set_id>/excuse")
def excuse(course_id: int, account_id: int, set_id: int) -> Reply:
    member, who, problem_set = _to_adjust(course_id, account_id, set_id)
    with showing_refusal():
        overrides.excuse(db(), member, who, problem_set, typed("reason"), now())
        return _done(course_id, who, f"{who.name} is excused from “{problem_set.title}”.")
    return _student_page(member, who)


@pages.post("/students/<id:account_id>/sets/<id:set_id>/restore")
def restore(course_id: int, account_id: int, set_id: int) -> Reply:
    member, who, problem_set = _to_adjust(course_id, account_id, set_id)
    overrides.remove_adjustment(db(), member, who, problem_set, _chosen_item(problem_set), now())
    return _done(course_id, who, f"Removed. Their own marks on “{problem_set.title}” count again.")


@pages.route("/variants/<id:variant_id>", methods=["GET", "POST"])
def review(course_id: int, variant_id: int) -> Reply:
    """A post marks staff's own answers on the student's numbers, and records nothing."""
    member, who, work = _to_review(course_id, variant_id)
    assert work.assignment
    problem_set = get_set(db(), member.course, work.assignment.set_id, drafts=True)
    theirs = report(db(), member.course, who.account_id, [problem_set], now(), for_staff=True)
    (whole,) = theirs.sets
    standing = whole.holding(variant_id)
    answers, marking = answers_to(work.variant, typed_answers()), None
    if request.method == "POST":
        marking = judge(work.variant, answers, problem_set.policy, standing.item.voided, ())
    return page(
        "grades/review.html",
        course=member.course,
        student=who,
        work=work,
        whole=whole,
        standing=standing,
        grades=grade_history(db(), variant_id),
        sheet=Sheet.of(work.variant),
        answers=answers,
        marking=marking,
        solution=work_out(work.variant),
        data_url=url_for(".data", course_id=course_id, variant_id=variant_id),
    )


@pages.get("/variants/<id:variant_id>/data.csv")
def data(course_id: int, variant_id: int) -> Reply:
    _, _, work = _to_review(course_id, variant_id)
    return data_download(work.variant, variant_id)


def _student_page(member: Staff, who: Student) -> Reply:
    course = member.course
    sets = list_sets(db(), course, drafts=False)
    return page(
        "grades/student.html",
        course=course,
        student=who,
        report=report(db(), course, who.account_id, sets, now(), for_staff=True),
        seen=report(db(), course, who.account_id, sets, now()),
    )


def _to_adjust(course_id: int, account_id: int, set_id: int) -> tuple[Staff, Student, ProblemSet]:
    member = staff(course_id, Right.ADJUST)
    who = their_student(db(), member, account_id)
    return member, who, get_set(db(), member.course, set_id, drafts=False)


def _to_review(course_id: int, variant_id: int) -> tuple[Staff, Student, Work]:
    member = staff(course_id, Right.MARK)
    work = work_in_course(db(), member.course, variant_id)
    return member, their_student(db(), member, work.account_id), work


def _chosen_item(problem_set: ProblemSet) -> Item | None:
    items = {"": None, **{str(item.id): item for item in problem_set.items}}
    if typed("item") not in items:
        raise Refused("That problem is no longer in the set.", "item")
    return items[typed("item")]


def _done(course_id: int, who: Student, message: str) -> Reply:
    flash(message)
    return go(".student", course_id=course_id, account_id=who.account_id)
